//! Gaze on a real page goes to what is painted on top.

use anyhow::{Context, Result, ensure};
use tacit_tests::Server;
use tacit_tests::browser::{Browser, Engine, Options};

use super::visit::{SANDBOX, Showing, Visit, host};

const MAIN: &str = "body > main";
const WORDS: [&str; 3] = ["#words", "#card", MAIN];

async fn expect_seen(visit: &Visit<'_>, (x, y): (f64, f64), expected: &[&str]) -> Result<()> {
    let is_seen = |showing: &Showing| {
        let seen = showing.seen_at(x, y);
        ensure!(seen == expected, "at {x}, {y} it is {seen:?}");
        Ok(())
    };
    visit.until(&format!("{expected:?}"), is_seen).await.map(drop)
}

#[tokio::test]
async fn gaze_goes_to_what_is_seen_in_chromium() -> Result<()> {
    gaze_goes_to_what_is_seen(Engine::Chromium).await
}

#[tokio::test]
async fn gaze_goes_to_what_is_seen_in_firefox() -> Result<()> {
    gaze_goes_to_what_is_seen(Engine::Firefox).await
}

async fn gaze_goes_to_what_is_seen(engine: Engine) -> Result<()> {
    let server = Server::shared()?;
    let pages = [
        ("index.html", include_str!("pages/layers.html")),
        ("stacks.html", include_str!("pages/stacks.html")),
    ];
    let root = host(server, &pages).await?;
    let browser = Browser::start(&Options { engine, ..Options::default() }).await?;
    let visit = Visit::open(&browser, server, &root, SANDBOX).await?;
    backdrops_and_clear_overlays_take_nothing(&visit).await?;
    browser.shoot("site-layers").await?;
    dialogs_and_menus_cover_the_page(&visit).await?;
    panes_carousels_and_components_show_one_part(&visit).await?;
    for seed in 1..=5 {
        let address = format!("{root}stacks.html?{}", seed * 7_919);
        the_browser_finds_the_same_box(&Visit::open(&browser, server, &address, SANDBOX).await?)
            .await?;
    }
    Ok(())
}

async fn backdrops_and_clear_overlays_take_nothing(visit: &Visit<'_>) -> Result<()> {
    expect_seen(visit, (50.0, 50.0), &WORDS).await?;
    expect_seen(visit, (500.0, 150.0), &["#card", MAIN]).await?;
    expect_seen(visit, (850.0, 175.0), &["#card", MAIN, "#blob"]).await?;
    expect_seen(visit, (1_100.0, 150.0), &[]).await?;
    visit.run("document.querySelector('#far').scrollIntoView()").await?;
    expect_seen(visit, (50.0, 50.0), &["#far-words", "#far", MAIN]).await?;
    visit.run("scrollTo(0, 0)").await?;
    expect_seen(visit, (50.0, 350.0), &["#picture", "#beside", MAIN]).await
}

async fn dialogs_and_menus_cover_the_page(visit: &Visit<'_>) -> Result<()> {
    // It is not clipped by its parent, which is not positioned.
    visit.run("dropdown.hidden = false").await?;
    expect_seen(visit, (700.0, 50.0), &["#dropdown", MAIN]).await?;
    visit.run("shade.hidden = false").await?;
    expect_seen(visit, (50.0, 50.0), &["#shade > div", "#shade"]).await?;
    expect_seen(visit, (150.0, 50.0), &["#shade"]).await?;
    visit.run("dialog.showModal()").await?;
    expect_seen(visit, (50.0, 50.0), &["#question", "#dialog"]).await?;
    expect_seen(visit, (500.0, 150.0), &["#dialog::backdrop"]).await?;
    visit.run("dialog.close(), shade.hidden = true").await?;
    expect_seen(visit, (50.0, 50.0), &WORDS).await
}

async fn panes_carousels_and_components_show_one_part(visit: &Visit<'_>) -> Result<()> {
    expect_seen(visit, (50.0, 450.0), &["#row-1", "#pane", MAIN]).await?;
    expect_seen(visit, (50.0, 550.0), &[MAIN]).await?;
    visit.run("pane.scrollTo(0, 100)").await?;
    expect_seen(visit, (50.0, 450.0), &["#row-2", "#pane", MAIN]).await?;

    expect_seen(visit, (350.0, 450.0), &["#slide-1", "#track", "#carousel", MAIN]).await?;
    expect_seen(visit, (550.0, 450.0), &[MAIN]).await?;
    visit.run("track.style.transform = 'translateX(-200px)'").await?;
    expect_seen(visit, (350.0, 450.0), &["#slide-2", "#track", "#carousel", MAIN]).await?;

    expect_seen(visit, (650.0, 450.0), &["#slotted", "#box-1", MAIN]).await?;
    expect_seen(visit, (650.0, 550.0), &["#box-2::shadow > div > button", "#box-2", MAIN]).await?;
    visit.run("document.querySelector('#box-1').shadowRoot.firstChild.scrollTo(0, 100)").await?;
    expect_seen(visit, (650.0, 450.0), &["#box-1::shadow > div > button", "#box-1", MAIN]).await
}

async fn the_browser_finds_the_same_box(visit: &Visit<'_>) -> Result<()> {
    let is_drawn = |showing: &Showing| showing.layout.elements.first().map(drop).context("no box");
    let showing = visit.until("the boxes", is_drawn).await?;
    // Points at an edge, or on a sliver that is too thin to be reported, are left out.
    let probes = "Array.from({ length: 1200 }, (_, n) => [10.5 + 27 * (n % 40), 10.5 + 19 * Math.floor(n / 40)])
        .map(([x, y]) => [x, y, new Set([-4, 0, 4].map(by => document.elementFromPoint(x + by, y + by)?.id))])
        .filter(([, , ids]) => ids.size === 1 && [...ids][0])
        .map(([x, y, [id]]) => [x, y, `#${id}`])";
    let probes: Vec<(f64, f64, String)> = visit.0.evaluate(probes).await?;
    assert!(probes.len() > 200, "{}", probes.len());
    for (x, y, topmost) in &probes {
        assert_eq!(
            showing.seen_at(*x, *y).first(),
            Some(&&**topmost),
            "{} at {x}, {y}",
            showing.url
        );
    }
    Ok(())
}
