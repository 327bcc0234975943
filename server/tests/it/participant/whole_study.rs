//! Whole studies, taken by people who arrive from Prolific.

use std::ops::Range;

use anyhow::Result;
use axum::Router;
use axum::routing::get;
use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::session::Subject;
use tacit_protocol::study::{
    Design, Exit, Outcome, Platform, Recruitment, SiteSource, Step, StepKind, Text,
};
use tacit_tests::Server;
use tacit_tests::browser::{Browser, Engine, Options};
use tacit_tests::loopback::Loopback;
use tacit_tests::shop::{self, Shop};

use super::{Lab, Stored, screen};
use crate::dashboard::{Dashboard, builder};

const FROM_PROLIFIC: [(&str, &str); 3] =
    [("PROLIFIC_PID", "5f3a"), ("STUDY_ID", "s1"), ("SESSION_ID", "x9")];
const REDIRECT: &str = "/done?cc={code}&id={PROLIFIC_PID}";
/// It lies some 3,000 pixels down the shop's first page, between others like it.
const PRODUCT: &str = "#product-11";
const LOOK_MS: u64 = 2_500;

#[tokio::test]
async fn a_study_built_in_the_dashboard_is_taken_and_gaze_finds_its_element_at_two_zooms()
-> Result<()> {
    let options = Options { size: (1360, 768), pixel_ratio: 1.25, ..Options::default() };
    let (browser, shop) = (Browser::start(&options).await?, Shop::start().await?);
    let server = Server::start(&["--no-sample", "--allow-private-site", &shop.server.host])?;
    let ((account, api), prolific) = (server.administrator().await?, prolific().await?);
    let page = Dashboard::with(browser, &server)?;
    page.sign_in(&account.email).await?;
    let (study, link) =
        builder::build_everything(&page, &api, &shop, &prolific.url(REDIRECT)).await?;

    page.delete_all_cookies().await?;
    let lab = Lab { browser: page.browser, screen: screen(&options), api, study };
    let fill = |link: String, (name, value)| link.replace(&format!("{{{{%{name}%}}}}"), value);
    arrive(&lab, &FROM_PROLIFIC.into_iter().fold(link, fill)).await?;
    let looks = take_everything(&lab).await?;

    let stored = depart(&lab, &prolific).await?;
    for look in looks {
        expect_on_product(&stored, look);
    }
    let (timeline, home) = (&stored.timeline, shop.server.url("/"));
    assert_eq!(timeline.answers[0].values, ["Green", "Herbal"]);
    assert_eq!(timeline.calibration_targets.len(), 9);
    assert!(timeline.validation_targets.len() > 24, "the moving target is a series of short ones");
    assert!(timeline.pages.iter().any(|span| span.url == home));
    let pressed = timeline.presses.iter().filter_map(|press| {
        let span = timeline.page_at(press.time_ms)?;
        Some(
            tacit_pipeline::page::elements_at(&span.view, timeline.layout(span), press.point)
                .first()?
                .label
                .as_str(),
        )
    });
    assert_eq!(pressed.collect::<Vec<_>>(), ["Accept", "Add to cart"]);

    let page = Dashboard::with(lab.browser, &server)?;
    page.sign_in(&account.email).await?;
    page.visit(&format!("/studies/{}", lab.study.summary.id)).await?;
    page.push("Gaze").await?;
    page.push("tall: /").await?;
    page.draws_near(StimulusPoint::new(0.5, 0.92)).await?;
    page.evaluate::<()>("void document.querySelector('.stimulus').scrollTo(0, 1e4)").await?;
    page.evaluate::<()>("void document.querySelector('.stimulus').scrollIntoView()").await?;
    page.shoot("dashboard-tall-screenshot").await.map(drop)
}

/// From the first step to the redirect. Gives the times of the looks at the product.
async fn take_everything(lab: &Lab) -> Result<[Range<f64>; 3]> {
    let browser = &lab.browser;
    browser.wait_for_text("Welcome").await?;
    browser.choose(Text::Continue).await?;

    open_site(browser).await?;
    browser.click("#accept").await?;
    browser.click("#product-2 button").await?;
    browser.wait_for_text("Cart (1)").await?;
    let unzoomed = look_at_product(lab).await?;
    browser.shoot("participant-website").await?;
    browser.choose(Text::TaskDone).await?;

    // Only the screenshot's foot is looked at.
    browser.show_face(false).await?;
    browser.read(Text::FaceLost).await?;
    browser.choose(Text::Start).await?;
    browser.wait_for("iframe").await?.enter_frame().await?;
    let scrolled = browser.until("the screenshot's foot", || async {
        anyhow::ensure!(browser.evaluate::<bool>("scrollTo(0, 1e4), scrollY > 4000").await?);
        Ok(())
    });
    scrolled.await?;
    browser.enter_default_frame().await?;
    browser.show_face(true).await?;
    let found = browser.until("the face", || async {
        anyhow::ensure!(!browser.text().await?.contains(Text::FaceLost.english()));
        Ok(())
    });
    found.await?;
    look_at(lab, StimulusPoint::new(0.5, 0.5)).await?;
    browser.choose(Text::TaskDone).await?;

    zoom(lab, 1.5).await?;
    open_site(browser).await?;
    let shrunk = look_at_product(lab).await?;
    browser.choose(Text::TaskDone).await?;
    open_site(browser).await?;
    let zoomed = look_at_product(lab).await?;
    browser.choose(Text::TaskDone).await?;

    for option in ["Herbal", "Green"] {
        browser.press(option).await?;
    }
    browser.shoot("participant-question").await?;
    browser.choose(Text::Continue).await?;
    for instruction in [Text::TargetsBody, Text::MovingTargetBody] {
        browser.read(instruction).await?;
        browser.choose(Text::Start).await?;
    }
    browser.wait_for_text("It was about tea.").await?;
    browser.choose(Text::Continue).await?;
    browser.choose(Text::Return).await?;
    Ok([unzoomed, shrunk, zoomed])
}

#[tokio::test]
async fn firefox_runs_a_study_on_a_larger_screen() -> Result<()> {
    let options = Options { engine: Engine::Firefox, size: (1600, 900), ..Options::default() };
    let mut lab = Lab::on(Server::shared()?, &options).await?;
    let steps = vec![
        Step::new("warm-up", StepKind::Warmup),
        Step::new("video", lab.video(2).await?),
        Step::new("picture", lab.picture(500).await?),
        Step::new("uploaded", uploaded_shop(&lab).await?),
    ];
    let prolific = prolific().await?;
    let exit = Exit { code: Some("C1X9".into()), redirect: Some(prolific.url(REDIRECT)) };
    let exits = [(Outcome::Completed, exit)].into();
    let recruitment = Recruitment { exits, ..Recruitment::preset(Platform::Prolific) };
    lab.publish(Design { steps, recruitment, ..Design::default() }).await?;
    let query = FROM_PROLIFIC.map(|(name, value)| format!("{name}={value}")).join("&");
    arrive(&lab, &lab.link(&format!("?{query}"))).await?;
    open_site(&lab.browser).await?;
    lab.browser.evaluate::<()>("void location.assign('/?q=mint')").await?;
    lab.browser.wait_for_text("Results for mint").await?;
    let look = look_at_product(&lab).await?;
    lab.browser.shoot("participant-firefox").await?;
    lab.browser.choose(Text::TaskDone).await?;

    // Nobody presses a button, so the countdown takes them back.
    let stored = depart(&lab, &prolific).await?;
    expect_on_product(&stored, look);
    assert!(stored.timeline.showings.iter().any(|span| span.step == "video"));
    Ok(())
}

async fn uploaded_shop(lab: &Lab) -> Result<StepKind> {
    let stimulus = lab.api.upload_site(&lab.study, "shop.zip", shop::archive()?).await?.id;
    let (source, task) = (SiteSource::Hosted { stimulus }, "Find a tea.".to_owned());
    Ok(StepKind::Website { source, task, time_limit_ms: 600_000, page_width: None })
}

/// The server that stands in for Prolific.
async fn prolific() -> Result<Loopback> {
    Loopback::start(Router::new().route("/done", get("Submission recorded"))).await
}

/// Goes to the first step.
async fn arrive(lab: &Lab, link: &str) -> Result<()> {
    lab.browser.visit_with_face(&format!("{link}&utm_source=mail"), lab.screen).await?;
    lab.browser.begin_study().await?;
    lab.match_card().await
}

async fn depart(lab: &Lab, prolific: &Loopback) -> Result<Stored> {
    lab.browser.wait_for_text("Submission recorded").await?;
    assert_eq!(lab.browser.current_url().await?.as_str(), prolific.url("/done?cc=C1X9&id=5f3a"));
    let stored = lab.stored().await?;
    assert!((stored.timeline.screen.width_mm / lab.screen.width_mm - 1.0).abs() < 0.005);
    let done = stored.timeline.steps.iter().filter(|span| span.completed).map(|span| &span.step);
    assert!(done.eq(&stored.session.steps));
    let subject: Subject = lab.api.get(&format!("/subjects/{}", stored.session.subject_id)).await?;
    assert_eq!(subject.external_id.as_deref(), Some("5f3a"));
    assert_eq!(subject.parameters.get("SESSION_ID").map(String::as_str), Some("x9"));
    assert!(!subject.parameters.contains_key("utm_source"));
    Ok(stored)
}

/// Sets Chromium's own zoom, from another tab, which pauses the study.
async fn zoom(lab: &Lab, factor: f64) -> Result<()> {
    let browser = &lab.browser;
    let study_tab = browser.window().await?;
    browser.switch_to_window(browser.new_tab().await?).await?;
    browser.goto("chrome://settings").await?;
    browser
        .execute(format!("return chrome.settingsPrivate.setDefaultZoom({factor})"), vec![])
        .await?;
    browser.switch_to_window(study_tab).await?;
    browser.choose(Text::BackToFullScreen).await?;
    let zoomed = browser.until("the zoom", || async {
        let width: f64 = browser.evaluate("innerWidth").await?;
        anyhow::ensure!((width * factor - lab.screen.width_px).abs() < 2.0, "the width is {width}");
        Ok(())
    });
    zoomed.await
}

/// Starts the task, and leaves the browser inside the site's frame.
async fn open_site(browser: &Browser) -> Result<()> {
    browser.choose(Text::Start).await?;
    browser.wait_for("iframe").await?.enter_frame().await?;
    browser.wait_for(PRODUCT).await.map(drop)
}

/// Scrolls to the product and looks at where the browser says that it is. Gives the time of the
/// look, and leaves the site's frame.
async fn look_at_product(lab: &Lab) -> Result<Range<f64>> {
    let browser = &lab.browser;
    let product = format!("document.querySelector('{PRODUCT}')");
    browser
        .evaluate::<()>(&format!("void {product}.scrollIntoView({{ block: 'center' }})"))
        .await?;
    let inside = centre(browser, &product).await?;
    browser.enter_default_frame().await?;
    let frame = "document.querySelector('iframe')";
    let [left, top, width, height] = bounds(browser, frame).await?;
    look_at(lab, StimulusPoint::new(left + inside.x * width, top + inside.y * height)).await
}

async fn look_at(lab: &Lab, point: StimulusPoint) -> Result<Range<f64>> {
    lab.browser.look_at(point).await?;
    let start_ms = lab.now_ms().await?;
    tokio::time::sleep(std::time::Duration::from_millis(LOOK_MS)).await;
    Ok(start_ms..lab.now_ms().await?)
}

/// An element's left, top, width and height, in fractions of its window.
async fn bounds(browser: &Browser, element: &str) -> Result<[f64; 4]> {
    let shares =
        "[b.x / innerWidth, b.y / innerHeight, b.width / innerWidth, b.height / innerHeight]";
    browser.evaluate(&format!("(b => {shares})({element}.getBoundingClientRect())")).await
}

async fn centre(browser: &Browser, element: &str) -> Result<StimulusPoint> {
    let [left, top, width, height] = bounds(browser, element).await?;
    Ok(StimulusPoint::new(left + width / 2.0, top + height / 2.0))
}

fn expect_on_product(Stored { timeline, gaze, .. }: &Stored, look: Range<f64>) {
    let samples = gaze.points.iter().filter(|sample| look.contains(&sample.time_ms));
    let credited: Vec<_> = (samples.filter_map(|sample| Some((sample.time_ms, sample.point?))))
        .map(|(time_ms, point)| {
            let span = timeline.page_at(time_ms).expect("a page was showing");
            let elements =
                tacit_pipeline::page::elements_at(&span.view, timeline.layout(span), point);
            let is_on_product = elements.iter().any(|element| element.selector == PRODUCT);
            (is_on_product, span.view.page_from_screen(point).y.round())
        })
        .collect();
    let hits = credited.iter().filter(|(is_on_product, y)| *is_on_product && *y > 3_000.0).count();
    println!("{hits} of {} samples are on the product", credited.len());
    assert!(hits * 2 > credited.len(), "{credited:?}");
}
