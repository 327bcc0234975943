use anyhow::Result;
use tacit_protocol::stimulus::Stimulus;
use tacit_protocol::study::{SiteSource, StepKind, Study};
use tacit_tests::Server;
use tacit_tests::shop::{self, Shop};

use super::Dashboard;

#[tokio::test]
async fn a_website_step_takes_each_of_its_sources() -> Result<()> {
    let shop = Shop::start().await?;
    let server = Server::start(&["--no-sample", "--allow-private-site", &shop.server.host])?;
    let (page, api) = Dashboard::signed_in(&server).await?;
    let (path, address) =
        (format!("/studies/{}", api.create_study("Shops").await?.summary.id), shop.server.url("/"));
    page.visit(&format!("{path}/design")).await?;

    page.push("Website").await?;
    page.upload("Upload a zip, page or screenshot", "shop.zip", &shop::archive()?).await?;
    page.enter("Task", "Buy a green tea.").await?;
    page.enter("Page width in pixels", "1200").await?;
    page.wait_for_text("Open the site").await?;

    page.push("Website").await?;
    page.push("Import from an address").await?;
    page.enter("Address", &address).await?;
    page.confirm("Import").await?;
    page.wait_for_text("Open the site").await?;

    page.push("Website").await?;
    page.push("Live site").await?;
    page.enter("Address", &address).await?;
    page.push("Check the site").await?;
    page.wait_for(".item [role=alert]").await?;
    shop.add_script(&server.url);
    page.push("Check the site").await?;
    page.wait_for_text("its script answers").await?;
    page.save().await?;

    let design = api.get::<Study>(&path).await?.design;
    let [uploaded, imported, live] = [1, 2, 3].map(|index| &design.steps[index]);
    assert!(matches!(uploaded.kind, StepKind::Website { page_width: Some(1_200), .. }));
    let mut origins = Vec::new();
    for stimulus in [uploaded, imported].into_iter().filter_map(|step| step.stimulus()) {
        origins.push(api.get::<Stimulus>(&format!("/stimuli/{stimulus}")).await?.source_url);
    }
    assert_eq!(origins, [None, Some(address.clone())]);
    let wanted = SiteSource::Live { url: address };
    assert!(matches!(&live.kind, StepKind::Website { source, .. } if *source == wanted));
    page.finish().await
}
