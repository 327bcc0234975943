//! The ES module, and through it the tracker in a page, with the drawn face as the camera.

use anyhow::Result;
use axum::Router;
use axum::response::Html;
use axum::routing::get;
use serde::Deserialize;
use serde_json::json;
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::viewing::{Content, Stimulus};
use tacit_gaze::{Sample, calibrate};
use tacit_sim::{LAPTOP, Scanpath, WebcamSubject, show};
use tacit_tests::Server;
use tacit_tests::browser::Browser;
use tacit_tests::loopback::Loopback;

#[derive(Deserialize)]
struct Gaze {
    status: String,
    x: Option<f64>,
    y: Option<f64>,
}

#[tokio::test]
async fn another_origins_page_gets_samples_gaze_and_named_errors() -> Result<()> {
    let mut path = Scanpath::new(LAPTOP, 1);
    let warmup = path.warmup(0.9);
    let mut viewing = WebcamSubject::new(1).record(&path).viewing();
    show(&mut viewing, Stimulus::new(Content::Warmup), warmup);
    let calibration = calibrate(Default::default(), &viewing, &Default::default()).calibration;

    let site = Loopback::start(Router::new().route("/", get(Html("<body>")))).await?;
    let browser = Browser::chromium().await?;
    browser.set_script_timeout(std::time::Duration::from_secs(180)).await?;
    browser.visit_with_face(&site.url("/"), LAPTOP).await?;
    browser.execute(include_str!("page.js"), vec![]).await?;
    let module = json!(format!("{}/app/module/tacit.js", Server::shared()?.url));

    for (browser_lacks, sent) in [(None, "VideoFrame"), (Some("VideoFrame"), "ImageData")] {
        let arguments = vec![module.clone(), json!(calibration), json!(browser_lacks)];
        let seen = browser.execute("return page.track(...arguments)", arguments).await?;
        let seen: Vec<(Sample, Gaze)> = seen.convert()?;
        assert_eq!(browser.evaluate::<String>("page.sent()").await?, sent);
        assert!(seen.is_sorted_by(|(a, _), (b, _)| a.time_ms < b.time_ms));
        assert!(seen.iter().any(|(_, gaze)| gaze.x.is_some()));
        for (sample, gaze) in seen {
            let expected = calibration.gaze(&sample);
            assert_eq!(gaze.status, expected.status());
            let found = gaze.x.zip(gaze.y).map(|(x, y)| ScreenPx::new(x, y));
            let apart_px = found.zip(expected.point()).map_or(0.0, |(a, b)| a.distance(b));
            assert!(apart_px < 0.01, "{found:?} against {expected:?}");
        }
        browser.expect_camera_off().await?;
    }

    let errors = browser.execute("return page.errors(...arguments)", vec![module]).await?;
    let expected = ["camera_lost", "camera_refused", "model", "download", "invalid_calibration"];
    assert_eq!(errors.convert::<Vec<String>>()?, expected);
    Ok(())
}

#[tokio::test]
async fn the_example_page_tracks_and_stops() -> Result<()> {
    let browser = Browser::chromium().await?;
    let url = format!("{}/app/module/example.html", Server::shared()?.url);
    browser.visit_with_face(&url, LAPTOP).await?;
    browser.press("Start the camera").await?;
    browser.wait_for_text("Tracking: good").await?;
    browser.shoot("module-example").await?;
    browser.press("Stop the camera").await?;
    browser.expect_camera_off().await?;
    assert_eq!(browser.errors().await?, [""; 0]);
    Ok(())
}
