//! Where the participant looks now, by the latest calibration that the server has made of them.

use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::{Calibration, Sample};

/// In fractions of the screen.
pub fn point(calibration: &Calibration, sample: &Sample) -> Option<StimulusPoint> {
    // Its last moment's correction for drift is the best there is.
    let latest =
        Sample { time_ms: calibration.period.map_or(0.0, |it| it.end_ms), ..sample.clone() };
    Some(calibration.screen.rect().stimulus_from_screen(calibration.gaze(&latest).point()?))
}
