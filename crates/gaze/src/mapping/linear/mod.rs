//! Gaze angles as weighted sums of features, as `fused` and `explicit` fit them for a webcam.

pub mod features;

use nalgebra::Vector2;
use serde::{Deserialize, Serialize};

use self::features::{feature_count, feature_vector};
use super::WIDEST_RAD;
use crate::geometry::{Screen, ScreenMm, ScreenPx};
use crate::sample::Sample;

/// Gaze angles as weighted sums of a webcam sample's features. The ray starts between the eyes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LinearModel {
    /// Positive to the screen's right.
    pub horizontal: LinearAngle,
    /// Positive downward.
    pub vertical: LinearAngle,
    /// Offsets in order of time, to be interpolated and added to the angles. The first and the last
    /// hold beyond their times.
    pub drift: Vec<DriftPoint>,
}

/// An angle from the screen's normal, in radians: the intercept plus each feature times its weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LinearAngle {
    pub weights: Vec<f64>,
    pub intercept: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DriftPoint {
    pub time_ms: f64,
    pub horizontal_rad: f64,
    pub vertical_rad: f64,
}

impl LinearModel {
    pub(crate) fn apply(&self, screen: &Screen, sample: &Sample) -> Option<ScreenPx> {
        let features = sample.webcam()?;
        if self.horizontal.weights.len() > feature_count(features.version()) {
            return None;
        }
        let vector = feature_vector(features);
        let [x, y] = [&self.horizontal, &self.vertical].map(|angle| {
            let terms =
                angle.weights.iter().zip(vector).map(|(weight, value)| weight * f64::from(value));
            angle.intercept + terms.sum::<f64>()
        });
        let eye = screen.screen_from_camera(features.head.position);
        let angles_rad = Vector2::new(x, y) + drift_rad(&self.drift, sample.time_ms);
        Some(screen.px_from_mm(point_from_angles(eye, angles_rad)))
    }
}

/// The drift at a time, interpolated.
pub fn drift_rad(drift: &[DriftPoint], time_ms: f64) -> Vector2<f64> {
    let offset = |point: &DriftPoint| Vector2::new(point.horizontal_rad, point.vertical_rad);
    let (before, after) = drift.split_at(drift.partition_point(|point| point.time_ms <= time_ms));
    match (before.last(), after.first()) {
        (Some(a), Some(b)) => {
            offset(a).lerp(&offset(b), (time_ms - a.time_ms) / (b.time_ms - a.time_ms))
        }
        (a, b) => a.or(b).map(offset).unwrap_or_default(),
    }
}

/// Where the ray from `eye` with these horizontal and vertical angles meets the screen's plane.
pub fn point_from_angles(eye: ScreenMm, angles_rad: Vector2<f64>) -> ScreenMm {
    let slopes = angles_rad.map(|angle| angle.clamp(-WIDEST_RAD, WIDEST_RAD).tan());
    ScreenMm::new(eye.x + eye.z * slopes.x, eye.y + eye.z * slopes.y, 0.0)
}

/// The inverse of [`point_from_angles`].
pub fn angles_from_point(eye: ScreenMm, point: ScreenMm) -> Vector2<f64> {
    Vector2::new((point.x - eye.x).atan2(eye.z), (point.y - eye.y).atan2(eye.z))
}
