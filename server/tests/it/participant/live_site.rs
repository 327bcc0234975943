//! What is stored of a live site: only the words and addresses that a preview saw too.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use axum::Router;
use axum::response::Html;
use axum::routing::get;
use tacit_protocol::study::{SiteSource, Step, StepKind, Text};
use tacit_protocol::timeline::Timeline;
use tacit_tests::browser::Browser;
use tacit_tests::loopback::Loopback;

use super::{Lab, unmeasured};

/// Every address gives this page. Its search goes into the address in Base64.
fn page(tacit: &str, name: &str) -> Html<String> {
    let search = "location = '/find?for=' + btoa(this.value).replaceAll('=', '')";
    Html(format!(
        "<!doctype html><script src={tacit}/app/site/observer.js></script>
         <h1 id=title>Teas</h1><p id=user-{name} class={name}>Hello, {name}</p>
         <a id=sencha href=/tea?name=sencha>Sencha</a> <a id=me href=/people/{name}?token={name}>Me</a>
         <p id=help hidden>Ask us</p><input id=search onchange=\"{search}\"><address></address>
         <script>document.querySelector('address').append('At ' + location.pathname + location.search + '.')</script>"
    ))
}

async fn enter_site(browser: &Browser) -> Result<()> {
    browser.begin_study().await?;
    browser.choose(Text::Start).await?;
    browser.wait_for("iframe").await?.enter_frame().await?;
    arrive(browser, "/").await
}

/// Presses the title, which has the page reported.
async fn arrive(browser: &Browser, address: &str) -> Result<()> {
    browser.wait_for_text(&format!("At {address}.")).await?;
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    browser.click("#title").await
}

async fn finish(browser: &Browser) -> Result<()> {
    browser.enter_default_frame().await?;
    browser.choose(Text::TaskDone).await?;
    browser.read(Text::CompletedTitle).await
}

#[tokio::test]
async fn a_participants_name_and_search_stay_in_the_browser() -> Result<()> {
    let mut lab = Lab::new().await?;
    let (tacit, is_owner) = (lab.api.url.clone(), Arc::new(AtomicBool::new(true)));
    let signed_in = Arc::clone(&is_owner);
    let name = move || if signed_in.load(Ordering::Relaxed) { "Tester" } else { "Zanzibar" };
    let site =
        Loopback::start(Router::new().fallback(get(async move || page(&tacit, name())))).await?;
    let (source, task) = (SiteSource::Live { url: site.url("/") }, "Find a tea.".to_owned());
    let step = StepKind::Website { source, task, time_limit_ms: 600_000, page_width: None };
    lab.publish(unmeasured(vec![Step::new("shop", step)])).await?;

    let browser = &lab.browser;
    browser
        .visit_with_face(&format!("{}{}", lab.api.url, lab.study.preview_link), lab.screen)
        .await?;
    enter_site(browser).await?;
    finish(browser).await?;

    is_owner.store(false, Ordering::Relaxed);
    lab.visit("").await?;
    enter_site(browser).await?;
    for (link, address) in
        [("#sencha", "/tea?name=sencha"), ("#me", "/people/Zanzibar?token=Zanzibar")]
    {
        browser.click(link).await?;
        arrive(browser, address).await?;
    }
    for address in ["/tea?name=7", "/tea?name=8", "/cart"] {
        browser.evaluate::<()>(&format!("void setTimeout(() => location = '{address}')")).await?;
        arrive(browser, address).await?;
    }
    browser.evaluate::<()>("void (help.hidden = false)").await?;
    browser.click("#help").await?;
    browser.fill("#search", "Quetzal\n").await?;
    arrive(browser, "/find?for=UXVldHphbA").await?;
    finish(browser).await?;

    let session = lab.sessions().await?.pop().context("there is no session")?;
    let timeline: Timeline = lab.api.get(&format!("/sessions/{}/timeline", session.id)).await?;
    let all = format!("{timeline:?}").to_lowercase();
    for secret in ["zanzibar", "quetzal", "uxvldhphba", "hello"] {
        assert!(!all.contains(secret), "{secret} is in {all}");
    }

    let home = site.url("/");
    let mut pages: Vec<_> =
        timeline.pages.iter().filter_map(|span| span.url.strip_prefix(&home)).collect();
    pages.dedup();
    let without_codes = |page: &&str| {
        let mut pieces = page.split('~');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |plain, piece| plain + "~" + &piece[4..])
    };
    assert_eq!(
        pages.iter().map(without_codes).collect::<Vec<_>>(),
        ["", "tea?name=sencha", "people/~?token=~", "tea?name=~", "tea?name=~", "~", "~?_=_"],
        "{pages:?}"
    );

    let named = |selector: &str| {
        let mut elements = timeline.layouts.iter().flat_map(|layout| &layout.elements);
        elements.find(|each| each.selector == selector).map(|each| each.label.as_str())
    };
    assert_eq!(
        ["#title", "#sencha", "body > p", "#help"].map(named),
        ["Teas", "Sencha", "", ""].map(Some)
    );
    Ok(())
}
