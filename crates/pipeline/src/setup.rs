//! The equipment that a stretch of a session was recorded with. One calibration fits one setup.

use tacit_gaze::calibration::Period;
use tacit_gaze::geometry::Screen;
use tacit_gaze::infrared::InfraredRig;

/// 16:10 and 16:9 differ by 11%, and a browser's bar or a notch changes a shape by less than this.
const MAX_SHAPE_CHANGE: f64 = 0.08;
/// Measuring one screen twice differs by less than this.
const MAX_WIDTH_CHANGE: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub camera: Option<String>,
    /// Its own millimetres, with the pixels of the session's timeline.
    pub screen: Screen,
    pub rig: Option<InfraredRig>,
    pub feature_version: u16,
    /// From the first to the last sample of each time that it was used.
    pub stretches: Vec<Period>,
}

impl Setup {
    /// Zooming changes a screen's pixels, and makes no other setup.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let near = |a: f64, b: f64, limit: f64| (a / b).ln().abs() <= limit.ln_1p();
        let (own, theirs) = (self.screen, other.screen);
        let shape = |screen: Screen| screen.width_mm / screen.height_mm;
        (&self.camera, &self.rig, self.feature_version)
            == (&other.camera, &other.rig, other.feature_version)
            && near(shape(own), shape(theirs), MAX_SHAPE_CHANGE)
            && (own.size_estimated
                || theirs.size_estimated
                || near(own.width_mm, theirs.width_mm, MAX_WIDTH_CHANGE))
    }
}

/// Which setup a frame belongs to, given the stretches of all but the last.
pub(crate) fn setup_at(earlier: &[&[Period]], time_ms: f64) -> usize {
    // Taking a lag off a time and putting it back can round.
    const SLACK_MS: f64 = 0.01;
    let holds = |at: &Period| (at.start_ms - SLACK_MS..=at.end_ms + SLACK_MS).contains(&time_ms);
    earlier.iter().position(|stretches| stretches.iter().any(holds)).unwrap_or(earlier.len())
}
