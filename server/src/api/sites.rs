//! Importing a site, and checking a live one.

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use tacit_protocol::stimulus::{SiteAddress, SiteCheck, Stimulus, StimulusKind};
use url::Url;
use utoipa_axum::routes;
use uuid::Uuid;

use crate::access::Owner;
use crate::http::origin::{is_secure, text};
use crate::http::{Created, Input, Routes, created};
use crate::sites::fetch::{self, Fetcher, refuse};
use crate::stimuli::{self, NewStimulus};
use crate::{App, Error, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(import_site)).routes(routes!(check_site))
}

/// Import a site as a frozen copy
///
/// A job fetches it; follow the stimulus's `state` and `progress`, then read its `warnings`.
#[utoipa::path(post, path = "/studies/{id}/site-imports", request_body = SiteAddress, responses((status = 201, body = Stimulus)))]
async fn import_site(
    State(app): State<App>,
    access: Owner,
    Input(SiteAddress { url: address }): Input<SiteAddress>,
) -> Result<Created<Stimulus>> {
    let url = fetch::parse(&address).map_err(refuse(&address))?;
    Fetcher::new(&app.config.allow_private_site).client(&url).await.map_err(refuse(&address))?;
    // Files are kept by their original's hash, and each import is a copy of its own.
    let original = app.files.scratch_file()?;
    tokio::fs::write(original.path(), format!("# {}\r\n{url}\r\n", Uuid::new_v4())).await?;
    let new = NewStimulus {
        study: access.study.id,
        name: url.host_str().unwrap_or_default(),
        kind: StimulusKind::Site,
        media_type: "text/uri-list",
        source_url: Some(url.as_str()),
        file: original.path(),
    };
    Ok(created(stimuli::add(&app, new).await?.stimulus))
}

/// Check that a live site can be framed and has Tacit's script
#[utoipa::path(post, path = "/studies/{id}/site-checks", request_body = SiteAddress, responses((status = 200, body = SiteCheck)))]
async fn check_site(
    State(app): State<App>,
    _: Owner,
    request: HeaderMap,
    Input(SiteAddress { url: address }): Input<SiteAddress>,
) -> Result<Json<SiteCheck>> {
    let url = fetch::parse(&address).map_err(refuse(&address))?;
    let page = Fetcher::new(&app.config.allow_private_site).get(&url).await;
    Ok(Json(crate::sites::check::check(
        &page.map_err(refuse(&address))?,
        &own_address(&app, &request)?,
    )))
}

fn own_address(app: &App, request: &HeaderMap) -> Result<Url> {
    let scheme = if is_secure(app, request) { "https" } else { "http" };
    let host = text(request, "x-forwarded-host").or(text(request, "host"));
    let as_asked = || Url::parse(&format!("{scheme}://{}", host?)).ok();
    let unknown = || Error::conflict("Tacit does not know its own address. Set --public-url.");
    app.config.public_url.clone().or_else(as_asked).ok_or_else(unknown)
}
