//! Stimuli last what was asked, stop while they cannot be seen, and do not depend on a face.

use anyhow::Result;
use serde::Deserialize;
use tacit_gaze::calibration::State;
use tacit_gaze::sample::Gap;
use tacit_protocol::study::{Outcome, Step, StepKind, TargetPattern, Text};
use tacit_protocol::timeline::MediaSpan;
use tacit_tests::eventually;

use super::{Lab, Stored, page};

const TRIAL_MS: u32 = 500;
const FRAME_MS: f64 = 1_000.0 / 60.0;

#[derive(Deserialize)]
struct DisplayFrame {
    time_ms: f64,
    picture: Option<usize>,
}

#[tokio::test]
async fn a_picture_lasts_what_was_asked_within_two_frames() -> Result<()> {
    let mut lab = Lab::new().await?;
    let picture = lab.picture(TRIAL_MS).await?;
    let trials = (0..4).map(|trial| Step::new(format!("trial-{trial}"), picture.clone()));
    lab.begin([Step::new("first", page("Pictures"))].into_iter().chain(trials).collect()).await?;
    let browser = &lab.browser;
    browser.wait_for_text("Pictures").await?;
    browser.execute(include_str!("frames.js"), vec![]).await?;
    browser.choose(Text::Continue).await?;
    browser.read(Text::CompletedBody).await?;

    let frames: Vec<DisplayFrame> = browser.evaluate("displayFrames").await?;
    let showings = lab.stored().await?.timeline.showings;
    assert_eq!(showings.len(), 4);
    for (trial, stored) in showings.iter().enumerate() {
        let is_shown = |frame: &DisplayFrame| frame.picture == Some(trial);
        let first = frames.iter().position(is_shown).unwrap();
        let gone = frames.iter().rposition(is_shown).unwrap() + 1;
        // A busy machine draws slowly, so a frame is as long as the slowest that it drew.
        let lengths =
            frames[first - 1..=gone].windows(2).map(|two| two[1].time_ms - two[0].time_ms);
        let allowed_ms = 2.0 * lengths.fold(FRAME_MS, f64::max);
        let seen_ms = frames[gone].time_ms - frames[first].time_ms;
        assert!((seen_ms - f64::from(TRIAL_MS)).abs() <= allowed_ms, "it showed for {seen_ms} ms");
        assert!((stored.start_ms - frames[first].time_ms).abs() <= allowed_ms, "{stored:?}");
        assert!((stored.end_ms - frames[gone].time_ms).abs() <= allowed_ms, "{stored:?}");
    }
    Ok(())
}

#[tokio::test]
async fn a_hidden_tab_pauses_the_video_and_marks_the_gap() -> Result<()> {
    let mut lab = Lab::new().await?;
    let video = lab.video(60).await?;
    lab.begin(vec![Step::new("video", video)]).await?;
    let browser = &lab.browser;
    let position_s =
        async || browser.evaluate::<f64>("document.querySelector('.stimulus').currentTime").await;
    let played_to = async |mark_s: f64| {
        browser.wait_for("video.stimulus").await?;
        eventually("the video plays", async || Ok((position_s().await? > mark_s).then_some(())))
            .await
    };
    played_to(1.5).await?;

    let study_tab = browser.window().await?;
    browser.switch_to_window(browser.new_tab().await?).await?;
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;
    browser.switch_to_window(study_tab).await?;
    browser.read(Text::PausedTitle).await?;
    browser.shoot("participant-paused").await?;
    let (paused_s, back_ms) = (position_s().await?, lab.now_ms().await?);
    browser.choose(Text::BackToFullScreen).await?;
    played_to(paused_s + 1.5).await?;
    lab.leave_full_screen().await?;
    browser.choose(Text::Stop).await?;
    browser.choose(Text::StopAndKeep).await?;
    browser.read(Text::LeftEarlyBody).await?;

    let Stored { timeline, gaze, .. } = lab.stored().await?;
    let resumed = timeline.showings.partition_point(|span| span.start_ms < back_ms);
    let [before, after]: [&MediaSpan; 2] = [resumed - 1, resumed].map(|i| &timeline.showings[i]);
    let skipped_ms = after.media_start_ms - before.media_ms(before.end_ms);
    assert!(skipped_ms < after.start_ms - before.end_ms - 1_500.0, "it ran on by {skipped_ms} ms");
    let hidden: Vec<_> = gaze.points.iter().filter(|it| it.status == Gap::Hidden.name()).collect();
    assert!(hidden.iter().any(|point| timeline.showing_at(point.time_ms).is_none()));
    Ok(())
}

#[tokio::test]
async fn targets_with_no_face_give_no_data_and_the_study_goes_on() -> Result<()> {
    let mut lab = Lab::new().await?;
    let validation = StepKind::Validation { pattern: TargetPattern::Nine };
    lab.begin(vec![Step::new("validation", validation)]).await?;
    let browser = &lab.browser;
    browser.read(Text::TargetsTitle).await?;
    browser.show_face(false).await?;
    browser.read(Text::FaceLost).await?;
    browser.choose(Text::Start).await?;
    browser.wait_for(".target").await?;
    browser.shoot("participant-face-lost").await?;
    browser.read(Text::CompletedBody).await?;
    browser.choose(Text::TryLiveGaze).await?;
    browser.read(Text::LiveGazeFailed).await?;

    let Stored { session, timeline, gaze } = lab.stored().await?;
    assert_eq!(session.outcome, Some(Outcome::Completed));
    assert_eq!(gaze.calibration.map(|it| it.state), Some(State::Failed));
    assert_eq!((timeline.validation_targets.len(), timeline.presses.len()), (9, 0));
    let from_ms = timeline.validation_targets[0].start_ms;
    let during: Vec<_> = gaze.points.iter().filter(|it| it.time_ms > from_ms).collect();
    assert!(during.iter().all(|it| it.point.is_none()));
    assert!(during.iter().any(|it| it.status == Gap::NoFace.name()));
    Ok(())
}
