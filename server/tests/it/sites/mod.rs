//! Uploaded, imported and live websites.

mod browsing;
mod imports;
mod paint;
mod timing;
mod typing;
mod uploads;
mod visit;

use anyhow::{Context, Result};
use reqwest::Method;
use tacit_protocol::stimulus::{SiteAddress, Stimulus};
use tacit_protocol::study::Study;
use tacit_tests::Api;

fn address(url: &str) -> SiteAddress {
    SiteAddress { url: url.to_owned() }
}

async fn import(api: &Api, study: &Study, url: &str) -> Result<Stimulus> {
    let path = format!("/studies/{}/site-imports", study.summary.id);
    api.prepared(api.post::<Stimulus>(&path, &address(url)).await?.id).await
}

fn root(site: &Stimulus) -> Result<&str> {
    Ok(&site.media.as_ref().context("the site has no address")?.url)
}

/// A hosted file's status and text, as a participant gets them.
async fn fetch(api: &Api, site: &Stimulus, path: &str) -> Result<(u16, String)> {
    let path = format!("{}{path}", root(site)?);
    let response = Api::new(&api.url).raw(Method::GET, &path).send().await?;
    Ok((response.status().as_u16(), response.text().await?))
}
