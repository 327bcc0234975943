//! How a session's error falls with its viewing time.

use tacit_gaze::Method;
use tacit_gaze::calibration::State;
use tacit_gaze::measures::gaze_samples;
use tacit_gaze::viewing::StimulusPresentation;
use tacit_protocol::analysis::{CurvePoint, LearningCurve};
use tacit_protocol::session::Session;

use super::job::{Inputs, gather};
use crate::background::in_background;
use crate::studies::StoredStudy;
use crate::{App, Result};

const SHARES: [f64; 7] = [0.08, 0.15, 0.25, 0.4, 0.6, 0.8, 1.0];

pub async fn learning_curve(
    app: &App,
    session: Session,
    study: &StoredStudy,
    method: Method,
) -> Result<LearningCurve> {
    let inputs = if session.features_deleted { None } else { gather(app, session, study).await? };
    let points = in_background(move || inputs.map(|inputs| points(inputs, method))).await?;
    Ok(LearningCurve { method, points: points.unwrap_or_default() })
}

fn points(Inputs { assembled, timeline, settings, .. }: Inputs, method: Method) -> Vec<CurvePoint> {
    let mut viewing = assembled.viewing;
    let (showings, presses) = (viewing.presentations.clone(), viewing.presses.clone());
    let watched_ms: f64 = showings.iter().map(|showing| showing.end_ms - showing.start_ms).sum();
    let point = |share: f64| {
        viewing.presentations = first(&showings, share * watched_ms);
        let end_ms = viewing.presentations.last()?.end_ms;
        viewing.presses = presses
            .iter()
            .copied()
            .filter(|press| share == 1.0 || press.time_ms <= end_ms)
            .collect();
        let calibration = tacit_gaze::calibrate(method, &viewing, &settings).calibration;
        let measured = tacit_pipeline::measure(&timeline, &gaze_samples(&viewing, &calibration));
        Some(CurvePoint {
            viewing_ms: share * watched_ms,
            ready: calibration.state == State::Ready,
            measured_error_deg: measured.map(|measured| measured.mean_error.deg),
            expected_error_deg: calibration.expected_error.map(|expected| expected.mean_deg),
        })
    };
    SHARES.into_iter().filter_map(point).collect()
}

/// The showings, cut off once they have lasted `left_ms`.
fn first(showings: &[StimulusPresentation], mut left_ms: f64) -> Vec<StimulusPresentation> {
    let cut = |showing: &StimulusPresentation| {
        let length_ms = (showing.end_ms - showing.start_ms).min(left_ms);
        left_ms -= length_ms;
        (length_ms > 0.0)
            .then_some(StimulusPresentation { end_ms: showing.start_ms + length_ms, ..*showing })
    };
    showings.iter().map_while(cut).collect()
}
