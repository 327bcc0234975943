//! Whole studies, taken by people who arrive from Prolific.

use std::ops::Range;

use anyhow::Result;
use axum::Router;
use axum::routing::get;
use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::session::Subject;
use tacit_protocol::stimulus::{SiteAddress, Stimulus};
use tacit_protocol::study::{
    AnswerFormat, Design, Exit, Outcome, Platform, Recruitment, SiteSource, Step, StepKind,
    TargetPattern, Text,
};
use tacit_tests::Server;
use tacit_tests::browser::{Browser, Engine, Options};
use tacit_tests::loopback::Loopback;
use tacit_tests::shop::{self, Shop};

use super::{Lab, Stored, page, question};

const FROM_PROLIFIC: &str = "?PROLIFIC_PID=5f3a&STUDY_ID=s1&SESSION_ID=x9&utm_source=mail";
/// It lies some 3,000 pixels down the shop's first page, between others like it.
const PRODUCT: &str = "#product-11";
const LOOK_MS: u64 = 2_500;

#[tokio::test]
async fn every_kind_of_step_runs_and_gaze_finds_its_element_at_two_zooms() -> Result<()> {
    let options = Options { size: (1366, 768), ..Options::default() };
    let (browser, shop) = (Browser::start(&options).await?, Shop::start().await?);
    let server = Server::start(&["--no-sample", "--allow-private-site", &shop.server.host])?;
    let mut lab = Lab::with(browser, &server, &options).await?;
    let (home, imports) =
        (shop.server.url("/"), format!("/studies/{}/site-imports", lab.study.summary.id));
    let import: Stimulus = lab.api.post(&imports, &SiteAddress { url: home.clone() }).await?;
    let imported = SiteSource::Hosted { stimulus: lab.api.prepared(import.id).await?.id };
    shop.add_script(&server.url);
    let options = ["Green", "Black", "Herbal"].map(String::from).into();
    let debrief = StepKind::Debrief { title: "What it was about".into(), text: "Tea.".into() };
    let steps = vec![
        Step::new("instructions", page("Welcome")),
        Step::new("warm-up", StepKind::Warmup),
        Step::new("video", lab.video(1).await?),
        Step::new("picture", lab.picture(500).await?),
        Step::new("uploaded", website(uploaded(&lab).await?, None)),
        Step::new("imported", website(imported, Some(1_200))),
        Step::new("live", website(SiteSource::Live { url: home.clone() }, None)),
        Step::new(
            "question",
            question("Which teas?", AnswerFormat::Choice { options, multiple: true }),
        ),
        Step::new("calibration", StepKind::Calibration { pattern: TargetPattern::Nine }),
        Step::new("validation", StepKind::Validation { pattern: TargetPattern::Moving }),
        Step::new("debrief", debrief),
    ];
    let prolific = arrive(&mut lab, steps).await?;
    let browser = &lab.browser;
    browser.wait_for_text("Welcome").await?;
    browser.choose(Text::Continue).await?;

    open_site(browser).await?;
    browser.click("#accept").await?;
    browser.click("#product-2 button").await?;
    browser.wait_for_text("Cart (1)").await?;
    let unzoomed = look_at_product(&lab).await?;
    browser.shoot("participant-website").await?;
    browser.choose(Text::TaskDone).await?;

    zoom(&lab, 1.5).await?;
    open_site(browser).await?;
    let shrunk = look_at_product(&lab).await?;
    browser.choose(Text::TaskDone).await?;
    open_site(browser).await?;
    let zoomed = look_at_product(&lab).await?;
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
    browser.wait_for_text("What it was about").await?;
    browser.choose(Text::Continue).await?;
    browser.choose(Text::Return).await?;

    let stored = depart(&lab, &prolific).await?;
    for look in [unzoomed, shrunk, zoomed] {
        expect_on_product(&stored, look);
    }
    let timeline = &stored.timeline;
    assert_eq!(timeline.answers[0].values, ["Green", "Herbal"]);
    assert_eq!(timeline.calibration_targets.len(), 9);
    assert!(timeline.validation_targets.len() > 24, "the moving target is a series of short ones");
    assert!(timeline.pages.iter().any(|span| span.step == "live" && span.url == home));
    let pressed = timeline.presses.iter().filter_map(|press| {
        let span = timeline.page_at(press.time_ms)?;
        Some(span.view.elements_at(timeline.elements(span), press.point).first()?.label.as_str())
    });
    assert_eq!(pressed.collect::<Vec<_>>(), ["Accept", "Add to cart"]);
    Ok(())
}

#[tokio::test]
async fn firefox_runs_a_study_on_a_larger_screen() -> Result<()> {
    let options = Options { engine: Engine::Firefox, size: (1600, 900), ..Options::default() };
    let mut lab = Lab::on(Server::shared()?, &options).await?;
    let steps = vec![
        Step::new("warm-up", StepKind::Warmup),
        Step::new("video", lab.video(2).await?),
        Step::new("picture", lab.picture(500).await?),
        Step::new("uploaded", website(uploaded(&lab).await?, None)),
    ];
    let prolific = arrive(&mut lab, steps).await?;
    open_site(&lab.browser).await?;
    let look = look_at_product(&lab).await?;
    lab.browser.shoot("participant-firefox").await?;
    lab.browser.choose(Text::TaskDone).await?;

    // Nobody presses a button, so the countdown takes them back.
    let stored = depart(&lab, &prolific).await?;
    expect_on_product(&stored, look);
    assert!(stored.timeline.showings.iter().any(|span| span.step == "video"));
    Ok(())
}

fn website(source: SiteSource, page_width: Option<u32>) -> StepKind {
    let task = "Find a tea that you would like to try.".to_owned();
    StepKind::Website { source, task, time_limit_ms: 600_000, page_width }
}

async fn uploaded(lab: &Lab) -> Result<SiteSource> {
    let stimulus = lab.api.upload_site(&lab.study, "shop.zip", shop::archive()?).await?.id;
    Ok(SiteSource::Hosted { stimulus })
}

/// Publishes the steps and goes to the first. Gives the server that stands in for Prolific.
async fn arrive(lab: &mut Lab, steps: Vec<Step>) -> Result<Loopback> {
    let prolific =
        Loopback::start(Router::new().route("/done", get("Submission recorded"))).await?;
    let redirect = Some(prolific.url("/done?cc={code}&id={PROLIFIC_PID}"));
    let exits = [(Outcome::Completed, Exit { code: Some("C1X9".into()), redirect })].into();
    let recruitment = Recruitment { exits, ..Recruitment::preset(Platform::Prolific) };
    lab.publish(Design { steps, recruitment, ..Design::default() }).await?;
    lab.visit(FROM_PROLIFIC).await?;
    lab.browser.begin_study().await?;
    lab.give_diagonal().await?;
    Ok(prolific)
}

async fn depart(lab: &Lab, prolific: &Loopback) -> Result<Stored> {
    lab.browser.wait_for_text("Submission recorded").await?;
    assert_eq!(lab.browser.current_url().await?.as_str(), prolific.url("/done?cc=C1X9&id=5f3a"));
    let stored = lab.stored().await?;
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
    browser.look_at(StimulusPoint::new(left + inside.x * width, top + inside.y * height)).await?;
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
            let elements = span.view.elements_at(timeline.elements(span), point);
            let is_on_product = elements.iter().any(|element| element.selector == PRODUCT);
            (is_on_product, span.view.page_from_screen(point).y.round())
        })
        .collect();
    let hits = credited.iter().filter(|(is_on_product, y)| *is_on_product && *y > 3_000.0).count();
    println!("{hits} of {} samples are on the product", credited.len());
    assert!(hits * 2 > credited.len(), "{credited:?}");
}
