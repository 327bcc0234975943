//! A press, and the gaze before it, meet the layout that was on the screen.

use anyhow::{Context, Result};
use tacit_protocol::site_message::{SiteMessage, SiteReport};
use tacit_tests::Server;
use tacit_tests::browser::Browser;

use super::visit::{SANDBOX, Showing, Visit, host};

const HIDE: &str =
    "body > main > article.card:nth-child(2 of article.card) > div.body > div > button";

#[tokio::test]
async fn a_large_and_restless_page_is_up_to_date_at_each_press() -> Result<()> {
    let server = Server::shared()?;
    let root = host(server, &[("index.html", include_str!("pages/large.html"))]).await?;
    let browser = Browser::chromium().await?;
    let visit = Visit::open(&browser, server, &root, SANDBOX).await?;
    visit.element("#banner").await?;
    browser.click("#accept").await?;
    browser.click(HIDE).await?;
    visit.layout_with(HIDE, false).await?;

    let (reports, window) = (visit.reports().await?, visit.window().await?);
    let messages = || reports.iter().map(|report| report.message.clone());
    let mut pressed = Vec::new();
    for (index, message) in messages().enumerate() {
        if let SiteMessage::Press { x, y } = message {
            let showing = Showing::after(messages().take(index), window).context("no page")?;
            pressed.push(showing.seen_at(x, y)[0].to_owned());
        }
    }
    assert_eq!(pressed, ["#accept", HIDE]);

    let is_without_banner = |report: &&SiteReport| match &report.message {
        SiteMessage::Layout { elements, .. } => {
            elements.len() > 100 && elements.iter().all(|each| each.selector != "#banner")
        }
        _ => false,
    };
    let gone_ms: f64 = browser.evaluate("goneMs").await?;
    let mut since = reports.iter().filter(|report| report.unix_ms > gone_ms - 5.0);
    let late_ms = since.find(is_without_banner).context("no layout")?.unix_ms - gone_ms;
    // In its turn, the layout would come two seconds after the one before.
    assert!(late_ms < 500.0, "gaze stayed on the banner for {late_ms} ms");
    Ok(())
}
