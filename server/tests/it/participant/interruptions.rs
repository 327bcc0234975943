//! A reload and a lost server lose nothing.

use anyhow::Result;
use tacit_protocol::session::Run;
use tacit_protocol::study::{AnswerFormat, Outcome, Step, Text};
use tacit_tests::Server;
use tacit_tests::browser::{Browser, Options};

use super::{Lab, page, question};

#[tokio::test]
async fn what_was_recorded_offline_outlives_the_page() -> Result<()> {
    let browser = Browser::chromium().await?;
    let mut server = Server::start(&["--no-sample"])?;
    let mut lab = Lab::with(browser, &server, &Options::default()).await?;
    let steps = vec![
        Step::new("online", page("While connected")),
        Step::new("offline", question("Anything to add?", AnswerFormat::Text)),
        Step::new("preloaded", lab.picture(1_500).await?),
        Step::new("interrupted", page("Before the reload")),
    ];
    lab.begin(steps).await?;
    let browser = &lab.browser;
    browser.wait_for_text("While connected").await?;

    server.process.kill()?;
    let outage_ms = lab.now_ms().await?;
    browser.choose(Text::Continue).await?;
    browser.fill("textarea", "Typed with no server").await?;
    browser.choose(Text::Continue).await?;
    browser.wait_for_text("Before the reload").await?;
    browser.goto("about:blank").await?;

    server.start_again()?;
    lab.visit("").await?;
    browser.read(Text::ResumeTitle).await?;
    browser.choose(Text::Continue).await?;
    browser.pass_camera_check().await?;
    browser.wait_for_text("Before the reload").await?;

    // The end, with its code and redirect, waits for the last batch.
    server.process.kill()?;
    browser.choose(Text::Continue).await?;
    browser.read(Text::Reconnecting).await?;
    browser.read(Text::Saving).await?;
    browser.expect_camera_off().await?;
    server.start_again()?;
    browser.read(Text::CompletedBody).await?;
    lab.visit("").await?;
    browser.read(Text::CompletedBody).await?;

    let stored = lab.stored().await?;
    assert_eq!(stored.session.outcome, Some(Outcome::Completed));
    let runs: Vec<Run> = lab.api.list(&format!("/sessions/{}/runs", stored.session.id)).await?;
    assert_eq!(runs.len(), 2);
    assert_eq!(stored.timeline.answers[0].values, ["Typed with no server"]);
    let done: Vec<_> = stored.timeline.steps.iter().filter(|span| span.completed).collect();
    let names: Vec<_> = done.iter().map(|span| span.step.as_str()).collect();
    assert_eq!(names, ["online", "offline", "preloaded", "interrupted"]);
    let offline = outage_ms..done[2].end_ms;
    assert!(stored.gaze.points.iter().any(|point| offline.contains(&point.time_ms)));
    Ok(())
}
