//! A slowly changing offset, which may change faster while the head moves to a new posture.

use nalgebra::{Vector2, Vector4};
use serde::{Deserialize, Serialize};

use crate::sample::Sample;

const SPACING_MS: f64 = 5000.0;
/// How far the offset may creep in a minute.
const CREEP_RAD: f64 = 0.2_f64.to_radians();
/// A move of the head beyond mere sway may shift the offset by this share of it.
const JUMP_SHARE: f64 = 0.3;
const SWAY_RAD: f64 = 3.0_f64.to_radians();

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DriftPoint {
    pub time_ms: f64,
    pub horizontal_rad: f64,
    pub vertical_rad: f64,
}

pub(super) fn offset_rad(drift: &[DriftPoint], time_ms: f64) -> Vector2<f64> {
    let offset = |point: &DriftPoint| Vector2::new(point.horizontal_rad, point.vertical_rad);
    let (before, after) = drift.split_at(drift.partition_point(|point| point.time_ms <= time_ms));
    match (before.last(), after.first()) {
        (Some(a), Some(b)) => {
            offset(a).lerp(&offset(b), (time_ms - a.time_ms) / (b.time_ms - a.time_ms))
        }
        (a, b) => a.or(b).map(offset).unwrap_or_default(),
    }
}

/// What one moment says about the offset.
pub(super) struct Evidence {
    /// The slope of its log likelihood, and the curvature.
    pub pull: Vector2<f64>,
    pub firmness: Vector2<f64>,
}

/// A random walk over stretches of a few seconds.
pub(super) struct Walk {
    /// Each stretch's number of samples and mean time.
    stretches: Vec<(usize, f64)>,
    /// The variance of the step from each stretch to the next.
    steps: Vec<f64>,
}

impl Walk {
    pub fn new(samples: &[&Sample]) -> Self {
        let stretch = |sample: &Sample| (sample.time_ms / SPACING_MS).floor();
        let groups: Vec<_> = samples.chunk_by(|a, b| stretch(a) == stretch(b)).collect();
        let mean_ms = |group: &[&Sample]| {
            group.iter().map(|sample| sample.time_ms).sum::<f64>() / group.len() as f64
        };
        let steps = groups.windows(2).map(|pair| {
            let minutes = (mean_ms(pair[1]) - mean_ms(pair[0])) / 60_000.0;
            let ((before, unsure_before), (after, unsure_after)) =
                (posture(pair[0]), posture(pair[1]));
            let moved = ((after - before).norm_squared()
                - 4.0 * (unsure_before + unsure_after)
                - SWAY_RAD.powi(2))
            .max(0.0);
            minutes * CREEP_RAD.powi(2) + moved * JUMP_SHARE.powi(2) + 1e-12
        });
        Self {
            steps: steps.collect(),
            stretches: groups.iter().map(|group| (group.len(), mean_ms(group))).collect(),
        }
    }

    /// One Newton step from `drift`, by a Kalman filter and smoother for each axis.
    pub fn improve(&self, drift: &[DriftPoint], evidence: &[Evidence]) -> Vec<DriftPoint> {
        let [horizontal, vertical] = [0, 1].map(|axis| {
            let (mut rest, mut filtered) = (evidence, Vec::<(f64, f64)>::new());
            for (index, &(count, time_ms)) in self.stretches.iter().enumerate() {
                let (here, later) = rest.split_at(count);
                rest = later;
                let firmness: f64 = here.iter().map(|moment| moment.firmness[axis]).sum();
                let pull: f64 = here.iter().map(|moment| moment.pull[axis]).sum();
                let (mean, variance) = filtered
                    .last()
                    .map_or((0.0, 1.0), |last| (last.0, last.1 + self.steps[index - 1]));
                let precision = 1.0 / variance + firmness;
                let mean = (mean / variance + pull + firmness * offset_rad(drift, time_ms)[axis])
                    / precision;
                filtered.push((mean, 1.0 / precision));
            }
            for index in (0..self.steps.len()).rev() {
                let (mean, variance) = filtered[index];
                filtered[index].0 +=
                    variance / (variance + self.steps[index]) * (filtered[index + 1].0 - mean);
            }
            filtered
        });
        let offsets = self.stretches.iter().zip(horizontal).zip(vertical);
        offsets
            .map(|((&(_, time_ms), x), y)| DriftPoint {
                time_ms,
                horizontal_rad: x.0,
                vertical_rad: y.0,
            })
            .collect()
    }
}

/// The head's mean direction and turn, and the variance of that mean.
fn posture(samples: &[&Sample]) -> (Vector4<f64>, f64) {
    let poses = samples.iter().filter_map(|sample| sample.webcam()).map(|features| {
        let (head, at) = (features.head, features.head.position);
        Vector4::new(at.x / at.z, at.y / at.z, head.yaw_rad, head.pitch_rad).cast::<f64>()
    });
    let count = samples.len() as f64;
    let mean = poses.clone().sum::<Vector4<f64>>() / count;
    (mean, poses.map(|pose| (pose - mean).norm_squared()).sum::<f64>() / (count * count))
}
