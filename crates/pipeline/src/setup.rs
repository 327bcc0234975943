//! The equipment that a stretch of a session was recorded with. One calibration fits one setup.

use tacit_gaze::calibration::Period;
use tacit_gaze::geometry::Screen;
use tacit_gaze::infrared::InfraredRig;

use crate::screens;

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
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (&self.camera, &self.rig, self.feature_version)
            == (&other.camera, &other.rig, other.feature_version)
            && screens::is_same(self.screen, other.screen)
    }
}

/// Which setup a frame belongs to, given the stretches of all but the last.
pub(crate) fn setup_at(earlier: &[&[Period]], time_ms: f64) -> usize {
    // Taking a lag off a time and putting it back can round.
    const SLACK_MS: f64 = 0.01;
    let holds = |at: &Period| (at.start_ms - SLACK_MS..=at.end_ms + SLACK_MS).contains(&time_ms);
    earlier.iter().position(|stretches| stretches.iter().any(holds)).unwrap_or(earlier.len())
}
