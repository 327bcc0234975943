//! How a session's error falls with its viewing time.

use tacit_gaze::Method;
use tacit_gaze::calibration::State;
use tacit_gaze::methods::Settings;
use tacit_gaze::viewing::StimulusPresentation;
use tacit_protocol::analysis::{CurvePoint, LearningCurve};
use tacit_protocol::session::Session;

use super::inputs::Inputs;
use super::job::History;
use crate::background::in_background;
use crate::{App, Result};

const SHARES: [f64; 7] = [0.08, 0.15, 0.25, 0.4, 0.6, 0.8, 1.0];

pub async fn learning_curve(app: &App, session: Session, method: Method) -> Result<LearningCurve> {
    let settings = History::load(&app.db, &session).await?.settings(method);
    let inputs = match session.features_deleted {
        true => None,
        false => Inputs::gather(app, &session, &settings).await?,
    };
    let points = move || inputs.map(|inputs| points(inputs, method, &settings.method_settings));
    Ok(LearningCurve { method, points: in_background(points).await?.unwrap_or_default() })
}

fn points(inputs: Inputs, method: Method, settings: &Settings) -> Vec<CurvePoint> {
    let Inputs { viewing: mut session, timeline, .. } = inputs;
    let (presentations, presses) =
        (session.viewing.presentations.clone(), session.viewing.presses.clone());
    let watched_ms: f64 =
        presentations.iter().map(|presentation| presentation.end_ms - presentation.start_ms).sum();
    let point = |share: f64| {
        let viewing = &mut session.viewing;
        viewing.presentations = first(&presentations, share * watched_ms);
        let end_ms = viewing.presentations.last()?.end_ms;
        viewing.presses = presses
            .iter()
            .copied()
            .filter(|press| share == 1.0 || press.time_ms <= end_ms)
            .collect();
        let calibration = session.calibrate(method, settings).calibration;
        let measured =
            tacit_pipeline::validate(&timeline, &calibration, &session.gaze(&calibration));
        let calibration = calibration.last;
        Some(CurvePoint {
            viewing_ms: share * watched_ms,
            ready: calibration.state == State::Ready,
            measured_error_deg: measured.map(|measured| measured.mean_error.deg),
            expected_error_deg: calibration.expected_error.map(|expected| expected.mean_deg),
        })
    };
    SHARES.into_iter().filter_map(point).collect()
}

/// The presentations, cut off once they have lasted `left_ms`.
fn first(presentations: &[StimulusPresentation], mut left_ms: f64) -> Vec<StimulusPresentation> {
    let cut = |presentation: &StimulusPresentation| {
        let length_ms = (presentation.end_ms - presentation.start_ms).min(left_ms);
        left_ms -= length_ms;
        (length_ms > 0.0).then_some(StimulusPresentation {
            end_ms: presentation.start_ms + length_ms,
            ..*presentation
        })
    };
    presentations.iter().map_while(cut).collect()
}
