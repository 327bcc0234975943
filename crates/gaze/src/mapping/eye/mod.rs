//! Wang and Ji's eye model, as the calibration document carries it. Equations are their paper's.

mod observation;

use nalgebra::{Matrix2x6, Vector2};
use serde::{Deserialize, Serialize};

pub use self::observation::{AxisSource, Observation};
use crate::geometry::{Screen, ScreenMm, ScreenPx};
use crate::infrared::InfraredRig;
use crate::sample::Sample;

/// The angles from the optical axis to the visual axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Kappa {
    /// Positive to the screen's right; beta in the paper's equations.
    pub yaw_deg: f64,
    /// Positive up; alpha in the paper's equations.
    pub pitch_deg: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct KappaRegion {
    pub low: Kappa,
    pub high: Kappa,
}

/// The point of regard is where the optical axis, turned by kappa, meets the screen (Eq. 3).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct EyeModel {
    pub kappa: Kappa,
    /// What multiplies the iris's yaw and pitch; 1 for infrared.
    pub gains: [f64; 2],
    /// Absent for a webcam.
    pub rig: Option<InfraredRig>,
    /// Whether a webcam's optical axis is that of a sample's `estimates`, or else of its landmarks.
    #[serde(default)]
    pub from_estimates: bool,
    /// How `wang-ji` came to its kappa.
    pub search: Option<KappaSearch>,
}

/// Eq. 7: rows for x and y in millimetres; columns for the pupil-glint vector's x and y, the
/// eyeball's x, y and z, and 1.
pub type Regression = [[f64; 6]; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = WangJiVariant))]
#[serde(rename_all = "snake_case")]
pub enum Variant {
    /// Hard EM that fits A again at each iteration, as Table 2 implies.
    Refitted,
    /// Hard EM with A as first fitted, as Algorithm 1 has it.
    Frozen,
    /// The feasible region's mean, as in section 5.5, with no iterations. The most accurate.
    #[default]
    RegionMiddle,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct KappaSearch {
    pub variant: Variant,
    /// A at the end.
    #[cfg_attr(feature = "schema", schema(value_type = Vec<Vec<f64>>))]
    pub regression: Regression,
    /// A at the average kappa.
    #[cfg_attr(feature = "schema", schema(value_type = Vec<Vec<f64>>))]
    pub initial_regression: Regression,
    /// What anatomy allows.
    pub bounds: KappaRegion,
    /// What the screen's edges allow too. Where noise makes opposite edges contradict each other,
    /// it spans what each of them asks for.
    pub feasible_region: KappaRegion,
    pub iterations: u32,
    /// If not, the calibration is not ready.
    pub converged: bool,
    /// Kappa at the start, and after iterations 1, 2, 4, 8 and so on, and the last.
    pub path: Vec<Kappa>,
    /// The last iteration's objective (Eq. 12, with Eq. 3 linearised) in square millimetres, at
    /// even steps from one end of `bounds` to the other: a row for each pitch, from low to high,
    /// and in it a value for each yaw.
    pub objective: Vec<Vec<f32>>,
}

impl Kappa {
    /// Yaw and pitch.
    pub(crate) fn rad(self) -> Vector2<f64> {
        Vector2::new(self.yaw_deg, self.pitch_deg).map(f64::to_radians)
    }

    pub(crate) fn from_rad(angles: Vector2<f64>) -> Self {
        Self { yaw_deg: angles.x.to_degrees(), pitch_deg: angles.y.to_degrees() }
    }
}

impl KappaRegion {
    pub fn within(limit_deg: f64) -> Self {
        let [low, high] = [-limit_deg, limit_deg].map(|deg| Kappa { yaw_deg: deg, pitch_deg: deg });
        Self { low, high }
    }

    pub(crate) fn rad(self) -> [Vector2<f64>; 2] {
        [self.low.rad(), self.high.rad()]
    }

    pub(crate) fn from_rad(low: Vector2<f64>, high: Vector2<f64>) -> Self {
        Self { low: Kappa::from_rad(low), high: Kappa::from_rad(high) }
    }

    pub(crate) fn clamp(self, kappa_rad: Vector2<f64>) -> Vector2<f64> {
        kappa_rad.sup(&self.low.rad()).inf(&self.high.rad())
    }

    pub(crate) fn middle(self) -> Vector2<f64> {
        (self.low.rad() + self.high.rad()) / 2.0
    }
}

impl EyeModel {
    pub(crate) fn infrared(kappa: Kappa, rig: &InfraredRig) -> Self {
        Self { kappa, gains: [1.0; 2], rig: Some(rig.clone()), from_estimates: false, search: None }
    }

    fn observe(&self, screen: &Screen, sample: &Sample) -> Option<Observation> {
        Observation::new(screen, AxisSource::new(self.rig.as_ref(), self.from_estimates), sample)
    }

    pub(crate) fn apply(&self, screen: &Screen, sample: &Sample) -> Option<ScreenPx> {
        let observation = self.observe(screen, sample)?;
        let point = observation.with_gains(self.gains).regard(self.kappa.rad());
        Some(screen.px_from_mm(ScreenMm::new(point.x, point.y, 0.0)))
    }

    /// The other, feature-based estimate of the gaze (Eq. 7).
    pub fn feature_based(
        &self,
        regression: &Regression,
        screen: &Screen,
        sample: &Sample,
    ) -> Option<ScreenPx> {
        let features = self.observe(screen, sample)?.features;
        let point = Matrix2x6::from_row_slice(regression.as_flattened()) * features;
        Some(screen.px_from_mm(ScreenMm::new(point.x, point.y, 0.0)))
    }
}
