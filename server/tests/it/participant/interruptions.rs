//! A reload, a lost reply and a lost server lose nothing, and nobody goes on unrecorded.

use anyhow::Result;
use tacit_protocol::participation::Joined;
use tacit_protocol::session::{NewSession, Run};
use tacit_protocol::study::{AnswerFormat, Outcome, Step, Text};
use tacit_tests::browser::{Browser, Options};
use tacit_tests::{Server, eventually};

use super::obstacles::{PERSON, with_codes};
use super::{Lab, page, question};
use crate::fixtures::adjust;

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

#[tokio::test]
async fn a_lost_reply_a_refused_batch_a_long_pause_and_a_lost_place_each_lead_on() -> Result<()> {
    let (server, mut lab) = (Server::shared()?, Lab::new().await?);
    lab.publish(with_codes()).await?;
    adjust(&lab.api, &lab.study, |settings| settings.participant_limit = Some(1)).await?;
    let browser = &lab.browser;
    let visit = async || {
        lab.visit(PERSON).await?;
        Ok::<_, anyhow::Error>(browser.execute(include_str!("mishaps.js"), vec![]).await.map(drop)?)
    };
    let resume = async || {
        visit().await?;
        browser.read(Text::ResumeTitle).await?;
        browser.choose(Text::Continue).await?;
        browser.pass_camera_check().await?;
        browser.wait_for_text("Hello").await
    };

    // The join takes the study's only place, and its reply never comes.
    visit().await?;
    browser.evaluate::<()>("mishaps.loseReplies()").await?;
    browser.choose(Text::ConsentAgree).await?;
    browser.read(Text::EyesOwn).await?;
    browser.choose(Text::Continue).await?;
    let joined = eventually("the join arrives", async || Ok(lab.sessions().await?.pop()));
    let session = joined.await?.id;
    let set =
        |value: &str| server.sql(&format!("update sessions set {value} where id = '{session}'"));
    resume().await?;

    set("bytes = bytes + 1e12")?;
    browser.read(Text::Refused).await?;
    browser.wait_for_text("has reached its limit").await?;
    browser.expect_camera_off().await?;
    browser.shoot("participant-refused").await?;
    set("bytes = bytes - 1e12")?;
    resume().await?;

    browser.evaluate::<()>("mishaps.hurryLongTimers()").await?;
    browser.choose(Text::Pause).await?;
    browser.read(Text::PausedLong).await?;
    browser.expect_camera_off().await?;
    resume().await?;

    let sessions = format!("/studies/{}/sessions", lab.study.summary.id);
    lab.api.post::<Joined>(&sessions, &NewSession::default()).await?;
    set("state = 'abandoned'")?;
    browser.evaluate::<()>("mishaps.sleepForAnHour()").await?;
    browser.read(Text::PlaceLostBody).await?;
    browser.wait_for_text("code-Full").await?;
    browser.expect_camera_off().await?;
    browser.shoot("participant-place-lost").await?;
    let ended = lab.sessions().await?.remove(1);
    assert!(ended.id == session && ended.outcome == Some(Outcome::Full) && ended.samples > 0);
    Ok(())
}

#[tokio::test]
async fn another_camera_begins_another_run_that_names_it() -> Result<()> {
    let mut lab = Lab::new().await?;
    lab.publish(with_codes()).await?;
    let browser = &lab.browser;
    for (camera, first_button) in [("Built in", Text::ConsentAgree), ("Plugged in", Text::Continue)]
    {
        lab.visit(PERSON).await?;
        browser.execute(include_str!("mishaps.js"), vec![]).await?;
        browser.evaluate::<()>(&format!("mishaps.nameCamera('{camera}')")).await?;
        browser.choose(first_button).await?;
        browser.pass_camera_check().await?;
        browser.wait_for_text("Hello").await?;
        browser.evaluate::<()>("drawnFace.tracks.at(-1).stop()").await?;
        browser.read(Text::CameraLost).await?;
        browser.choose(Text::TryAgain).await?;
        browser.read(Text::ResumeTitle).await?;
        assert!(browser.evaluate::<bool>("!window.mishaps").await?, "the page was loaded again");
    }
    let session = lab.sessions().await?.remove(0).id;
    let runs: Vec<Run> = lab.api.list(&format!("/sessions/{session}/runs")).await?;
    let cameras: Vec<_> = runs.iter().map(|run| run.setup.camera.as_deref()).collect();
    assert_eq!(cameras, [Some("Built in"), Some("Plugged in")]);
    Ok(())
}
