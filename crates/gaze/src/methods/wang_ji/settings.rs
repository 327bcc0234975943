//! What can be adjusted in Wang and Ji's method. The weights and bounds are the paper's.

use serde::{Deserialize, Serialize};

use super::{Kappa, KappaRegion, Variant};
use crate::methods::SettingRange;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct WangJiSettings {
    pub variant: Variant,
    /// Lambda 1. At 0 the complementary gaze constraint is off.
    pub complementary_weight: f64,
    /// Lambda 2. At 0 the centre prior constraint is off.
    pub centre_weight: f64,
    /// For `region_middle`, in place of epsilon 2: how far the mean gaze typically is from the
    /// centre, along each axis.
    pub centre_tolerance_deg: f64,
    /// Whether the gaze must stay on the screen.
    pub boundary_constraint: bool,
    /// Whether kappa must stay within `bounds`.
    pub angular_constraint: bool,
    pub bounds: KappaRegion,
    /// Where the search starts.
    pub average_kappa: Kappa,
    pub max_iterations: u32,
    /// Widens `bounds` for a webcam, whose kappa also takes up the shape of the eye's socket and
    /// the camera's tilt.
    pub webcam_slack_deg: f64,
    /// A webcam's gains make the gaze's deviation this share of each side of the screen.
    pub webcam_spread: f64,
}

impl Default for WangJiSettings {
    fn default() -> Self {
        Self {
            variant: Variant::default(),
            complementary_weight: 0.4,
            centre_weight: 0.02,
            centre_tolerance_deg: 1.5,
            boundary_constraint: true,
            angular_constraint: true,
            bounds: KappaRegion::within(8.0),
            average_kappa: Kappa::default(),
            max_iterations: 300,
            webcam_slack_deg: 32.0,
            webcam_spread: 0.2,
        }
    }
}

impl WangJiSettings {
    pub(in crate::methods) fn ranges(&self) -> Vec<SettingRange> {
        let (KappaRegion { low, high }, start) = (self.bounds, self.average_kappa);
        vec![
            ("complementary_weight", self.complementary_weight, 0.0, 1000.0),
            ("centre_weight", self.centre_weight, 0.0, 1000.0),
            ("centre_tolerance_deg", self.centre_tolerance_deg, 0.01, 90.0),
            ("bounds.low.pitch_deg", low.pitch_deg, -30.0, 30.0),
            ("bounds.low.yaw_deg", low.yaw_deg, -30.0, 30.0),
            ("bounds.high.pitch_deg", high.pitch_deg, low.pitch_deg, 30.0),
            ("bounds.high.yaw_deg", high.yaw_deg, low.yaw_deg, 30.0),
            ("average_kappa.pitch_deg", start.pitch_deg, -30.0, 30.0),
            ("average_kappa.yaw_deg", start.yaw_deg, -30.0, 30.0),
            ("max_iterations", self.max_iterations.into(), 1.0, 5000.0),
            ("webcam_slack_deg", self.webcam_slack_deg, 0.0, 40.0),
            ("webcam_spread", self.webcam_spread, 0.05, 0.5),
        ]
    }

    /// Where kappa may be, before the screen's edges have their say.
    pub(super) fn allowed(&self, webcam: bool) -> KappaRegion {
        let region = if self.angular_constraint { self.bounds } else { KappaRegion::within(30.0) };
        let slack = if webcam { self.webcam_slack_deg.to_radians() } else { 0.0 };
        let [low, high] = region.rad();
        KappaRegion::from_rad(low.add_scalar(-slack), high.add_scalar(slack))
    }
}
