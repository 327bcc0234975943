//! From consent to a calibration, with nothing but viewing in between.

use anyhow::Result;
use tacit_gaze::calibration::State;
use tacit_gaze::geometry::{ScreenPx, StimulusPoint};
use tacit_protocol::calibration::CalibrationDocument;
use tacit_protocol::study::{Design, Outcome, Step, StepKind, TargetPattern, Text};
use tacit_sim::face::DrawnFace;

use super::{Lab, Stored};

const BUDGET_DEG: f64 = 3.0;

#[tokio::test]
async fn a_face_that_only_watched_is_calibrated_within_three_degrees() -> Result<()> {
    let mut lab = Lab::new().await?;
    let steps = vec![
        Step::new("warm-up", StepKind::Warmup),
        Step::new("video", lab.video(2).await?),
        Step::new("validation", StepKind::Validation { pattern: TargetPattern::Thirteen }),
    ];
    lab.publish(Design { steps, ..Design::default() }).await?;
    let browser = &lab.browser;

    lab.visit("").await?;
    browser.read(Text::EyesExample).await?;
    browser.shoot("participant-consent").await?;
    browser.choose(Text::ConsentAgree).await?;
    browser.read(Text::AdviceGood).await?;
    browser.shoot("participant-camera").await?;
    assert_eq!(lab.sessions().await?, [], "there is no session until the camera page is accepted");
    browser.pass_camera_check().await?;
    lab.give_diagonal().await?;
    browser.choose(Text::Start).await?;
    browser.read(Text::CompletedBody).await?;
    browser.expect_camera_off().await?;
    browser.shoot("participant-end").await?;

    let stored = lab.stored().await?;
    let Stored { session, timeline, gaze } = &stored;
    assert_eq!(session.outcome, Some(Outcome::Completed));
    assert!(session.consented_at.is_some());
    assert!(gaze.points.is_sorted_by(|a, b| a.time_ms < b.time_ms));
    assert!((timeline.screen.width_mm - lab.screen.width_mm).abs() < 0.1);
    let video = timeline.showings.iter().find(|span| span.step == "video").unwrap();
    assert_eq!(video.rect, lab.screen.rect().fit(1.0));

    let path = format!("/subjects/{}/calibration", session.subject_id);
    let CalibrationDocument { calibration, .. } = lab.api.get(&path).await?;
    assert_eq!(calibration.state, State::Ready, "{:?}", calibration.message);
    let error_deg = validation_error_deg(&lab, &stored);
    println!("{error_deg:.2} degrees, from {} samples", calibration.samples_used);
    assert!(error_deg < BUDGET_DEG, "{error_deg} degrees");

    try_the_live_dot(&lab).await?;
    assert_eq!(lab.sessions().await?[0].samples, session.samples, "the live dot sends nothing");
    assert_eq!(browser.errors().await?, [""; 0]);
    Ok(())
}

/// The mean error per sample, as seen from where the head truly was.
fn validation_error_deg(lab: &Lab, Stored { timeline, gaze, .. }: &Stored) -> f64 {
    assert_eq!(timeline.validation_targets.len(), 13);
    let head = DrawnFace::new(lab.screen).head;
    let errors: Vec<_> = (timeline.validation_targets.iter())
        .flat_map(|target| {
            let during = gaze
                .points
                .iter()
                .filter(|it| (target.start_ms..target.end_ms).contains(&it.time_ms));
            during.filter_map(|it| Some(lab.screen.angle_deg(head, it.point?, target.point)))
        })
        .collect();
    assert!(errors.len() >= 13, "only {} samples", errors.len());
    errors.iter().sum::<f64>() / errors.len() as f64
}

async fn try_the_live_dot(lab: &Lab) -> Result<()> {
    let (browser, corner) = (&lab.browser, StimulusPoint::new(0.2, 0.25));
    browser.look_at(corner).await?;
    browser.choose(Text::TryLiveGaze).await?;
    let dot = browser.wait_for(".gaze-dot").await?;
    let arrival = browser.until("the dot to reach the gaze", || async {
        let (x, y) = dot.rect().await?.center();
        let off_px = ScreenPx::new(x, y).distance(lab.screen.rect().screen_from_stimulus(corner));
        anyhow::ensure!(off_px < 150.0, "it is {off_px} pixels off");
        Ok(())
    });
    arrival.await?;
    browser.shoot("participant-live-gaze").await?;
    browser.choose(Text::Back).await?;
    browser.read(Text::CompletedBody).await?;
    browser.expect_camera_off().await
}
