//! What the participant is told when something happens at home, and what is stored of it.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use tacit_gaze::sample::Gap;
use tacit_gaze::warmup;
use tacit_protocol::analysis::{SessionQuality, TrialFlag, TrialStanding};
use tacit_protocol::session::Run;
use tacit_protocol::study::{Design, Exit, Outcome, QualityGate, Step, StepKind, Text};

use super::{Lab, Stored, page, unmeasured};

impl Lab {
    async fn run_script(&self, script: &str) -> Result<()> {
        Ok(self.browser.execute(script, vec![]).await.map(drop)?)
    }

    /// Chromium's own emulation.
    async fn emulate(&self, command: &str, settings: serde_json::Value) -> Result<()> {
        self.browser.cdp().send_raw(&format!("Emulation.{command}"), settings).await?;
        Ok(())
    }

    async fn results<T: serde::de::DeserializeOwned>(&self, list: &str) -> Result<Vec<T>> {
        self.api.list(&format!("/studies/{}/{list}", self.study.summary.id)).await
    }
}

#[tokio::test]
async fn a_frozen_camera_is_told_and_a_sleep_is_a_pause_after_which_the_rest_is_shown() -> Result<()>
{
    let mut lab = Lab::new().await?;
    let steps =
        vec![Step::new("first", page("Hello")), Step::new("picture", lab.picture(4_000).await?)];
    lab.begin(steps).await?;
    let browser = &lab.browser;
    browser.wait_for_text("Hello").await?;
    lab.run_script("drawnFace.frozen = true").await?;
    browser.read(Text::CameraFrozen).await?;
    browser.shoot("participant-frozen").await?;
    lab.run_script("drawnFace.frozen = false").await?;
    browser.choose(Text::Continue).await?;
    browser.wait_for("img.stimulus:not([hidden])").await?;
    // Nothing of the page runs while its clock goes on, as in a sleep.
    lab.run_script("for (const end = performance.now() + 6000; performance.now() < end;);").await?;
    browser.read(Text::CompletedBody).await?;

    let Stored { timeline, gaze, .. } = lab.stored().await?;
    assert!(gaze.points.iter().any(|point| point.status == Gap::FrozenCamera.name()));
    let shown_ms: f64 = timeline.showings.iter().map(|span| span.end_ms - span.start_ms).sum();
    assert!((3_950.0..5_000.0).contains(&shown_ms), "{:?}", timeline.showings);
    assert!(timeline.showings.windows(2).any(|two| two[1].start_ms - two[0].end_ms > 5_900.0));
    let trials: Vec<TrialStanding> = lab.results("trial-quality").await?;
    assert!(trials[0].quality.flags.contains(&TrialFlag::Paused), "{trials:?}");
    let quality: Vec<SessionQuality> = lab.results("quality").await?;
    assert!(quality[0].device.as_ref().is_some_and(|device| device.starts_with("Computer, ")));
    assert!(quality[0].browser.as_ref().is_some_and(|name| name.starts_with("Chrome ")));
    Ok(())
}

#[tokio::test]
async fn a_phone_and_an_ipad_are_sent_to_a_computer_before_consent() -> Result<()> {
    let mut lab = Lab::new().await?;
    lab.publish(unmeasured(vec![Step::new("first", page("Hello"))])).await?;
    let touch = json!({ "enabled": true, "maxTouchPoints": 5 });
    lab.emulate("setTouchEmulationEnabled", touch).await?;
    let phone = json!({ "width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": true });
    lab.emulate("setDeviceMetricsOverride", phone).await?;
    for system in ["Macintosh; Intel Mac OS X 10_15_7", "Linux; Android 10; K"] {
        lab.emulate(
            "setUserAgentOverride",
            json!({ "userAgent": format!("Mozilla/5.0 ({system})") }),
        )
        .await?;
        lab.browser.goto(&lab.link("?id=7")).await?;
        lab.browser.read(Text::ComputerBody).await?;
        let text = lab.browser.text().await?;
        assert!(text.contains(&lab.link("?id=7")) && !text.contains(Text::ConsentAgree.english()));
    }
    lab.browser.choose(Text::CopyLink).await?;
    lab.browser.read(Text::LinkCopied).await?;
    lab.browser.shoot("participant-phone").await?;
    assert_eq!(lab.sessions().await?, []);
    Ok(())
}

#[tokio::test]
async fn an_unlikely_size_and_another_monitor_are_asked_again_and_the_firefly_calibrates_that_one()
-> Result<()> {
    let mut lab = Lab::new().await?;
    let steps = vec![
        Step::new("warm-up", StepKind::Warmup),
        Step::new("between", page("Hello")),
        Step::new("picture", lab.picture(500).await?),
    ];
    lab.publish(Design { steps, ..Design::default() }).await?;
    let browser = &lab.browser;
    lab.visit("").await?;
    lab.run_script("drawnFace.lightLagMs = 200").await?;
    browser.begin_study().await?;
    browser.choose(Text::NoCard).await?;
    browser.fill("input[inputmode]", "100").await?;
    browser.choose(Text::Continue).await?;
    browser.read(Text::SizeUnlikely).await?;
    lab.give_diagonal().await?;
    browser.wait_for(".firefly").await?;
    browser.shoot("participant-night").await?;
    browser.wait_for_text("Hello").await?;

    let wide = json!({ "width": 1280, "height": 540, "deviceScaleFactor": 1, "mobile": false });
    lab.emulate("setDeviceMetricsOverride", wide).await?;
    browser.read(Text::NewScreen).await?;
    browser.shoot("participant-new-screen").await?;
    lab.give_diagonal().await?;
    browser.wait_for_text("Hello").await?;
    browser.choose(Text::Continue).await?;
    browser.wait_for(".sky[style*='--day: 1']").await?;
    browser.shoot("participant-day").await?;
    browser.read(Text::CompletedBody).await?;

    let Stored { session, timeline, .. } = lab.stored().await?;
    let runs: Vec<Run> = lab.api.list(&format!("/sessions/{}/runs", session.id)).await?;
    let screens: Vec<_> = runs.iter().map(|run| run.setup.screen).collect();
    assert!((screens[0].width_mm - lab.screen.width_mm).abs() < 0.1);
    assert_eq!((screens[1].height_px, screens[1].size_estimated), (540.0, false));
    let flown_ms: f64 = timeline.fireflies.iter().map(|span| span.end_ms - span.start_ms).sum();
    assert!(flown_ms >= warmup::SHORTEST_MS, "{flown_ms}");
    // A busy machine films too slowly to measure, and the drawn camera adds a lag of its own.
    println!("lags {:?}, {:?}, {flown_ms}", timeline.camera_lags_ms, timeline.steps[0]);
    assert!(timeline.camera_lags_ms.iter().all(|lag_ms| (170.0..330.0).contains(lag_ms)));
    let calibration = lab.api.final_calibration(session.id).await?;
    assert_eq!(calibration.other_setups.len(), 1);
    assert_eq!(browser.errors().await?, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn the_gate_advises_and_then_screens_out_someone_who_ignores_the_firefly() -> Result<()> {
    let mut lab = Lab::new().await?;
    let mut design =
        unmeasured(vec![Step::new("warm-up", StepKind::Warmup), Step::new("last", page("Hello"))]);
    design.presentation.warmup.gate = Some(QualityGate::default());
    design.presentation.warmup.sound = true;
    let exit = Exit { code: Some("OUT-7".into()), redirect: None };
    design.recruitment.exits.insert(Outcome::ScreenedOut, exit);
    lab.publish(design).await?;
    let browser = &lab.browser;
    lab.visit("").await?;
    lab.run_script("drawnFace.attentive = false").await?;
    browser.begin_study().await?;
    let longest = Duration::from_secs_f64(warmup::LONGEST_MS / 1000.0);
    tokio::time::sleep(longest).await;
    browser.read(Text::GateBody).await?;
    browser.shoot("participant-gate").await?;
    browser.choose(Text::TryAgain).await?;
    tokio::time::sleep(longest).await;
    browser.read(Text::ScreenedOutBody).await?;
    browser.wait_for_text("OUT-7").await?;
    browser.expect_camera_off().await?;
    assert_eq!(lab.sessions().await?[0].outcome, Some(Outcome::ScreenedOut));
    assert_eq!(browser.errors().await?, [""; 0]);
    Ok(())
}
