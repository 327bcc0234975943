//! A slowly changing offset, which may change faster while the head moves to a new posture.

use nalgebra::Vector4;

use super::e_step::Derivatives;
use super::time_steps::TimeStep;
use crate::mapping::linear::{DriftPoint, drift_rad};
use crate::sample::Sample;
use crate::statistics::{mean, median};

const SPACING_MS: f64 = 5000.0;
/// How far the offset may creep in a minute.
const CREEP_RAD: f64 = 0.2_f64.to_radians();
/// A move of the head beyond mere sway may shift the offset by this share of it.
const JUMP_SHARE: f64 = 0.3;
const SWAY_RAD: f64 = 3.0_f64.to_radians();
/// So many times the median of a person's own squared moves is also sway.
const RESTLESSNESS: f64 = 10.0;
/// The firefly comes back because something has changed, so the offset may have jumped by this.
const REFRESH_RAD: f64 = 1.5_f64.to_radians();

/// The prior of the drift d, over stretches of a few seconds: d₀ ~ N(0, 1), and
/// dₖ₊₁ - dₖ ~ N(0, qₖ).
pub(super) struct RandomWalk {
    /// Each stretch's number of samples and mean time.
    stretches: Vec<(usize, f64)>,
    /// qₖ.
    variances: Vec<f64>,
}

impl RandomWalk {
    pub fn new(steps: &[&TimeStep], samples: &[&Sample]) -> Self {
        let stretch = |sample: &Sample| (sample.time_ms / SPACING_MS).floor();
        let groups: Vec<_> = samples.chunk_by(|a, b| stretch(a) == stretch(b)).collect();
        let mean_ms = |group: &[&Sample]| mean(group.iter().map(|sample| sample.time_ms));
        let postures: Vec<_> = groups.iter().map(|group| posture(group)).collect();
        let moves = postures.windows(2).map(|pair| (pair[1] - pair[0]).norm_squared());
        let sway = SWAY_RAD.powi(2) + RESTLESSNESS * median(moves.clone()).unwrap_or(0.0);
        let variances = groups.windows(2).zip(moves).map(|(pair, moved)| {
            let minutes = (mean_ms(pair[1]) - mean_ms(pair[0])) / 60_000.0;
            minutes * CREEP_RAD.powi(2) + (moved - sway).max(0.0) * JUMP_SHARE.powi(2) + 1e-12
        });
        let mut variances: Vec<_> = variances.collect();
        for index in (0..steps.len()).filter(|&index| steps[index].begins_refresh) {
            let own = groups.partition_point(|group| stretch(group[0]) < stretch(samples[index]));
            if let Some(before) = own.checked_sub(1) {
                variances[before] += REFRESH_RAD.powi(2);
            }
        }
        Self {
            variances,
            stretches: groups.iter().map(|group| (group.len(), mean_ms(group))).collect(),
        }
    }

    /// One Newton step from the `drift` d̃. With each stretch's sums of gradients Gₖ and of
    /// curvatures Hₖ, a Kalman filter and smoother find for each axis the d that maximises
    ///
    /// ```text
    /// Σ [Gₖ (dₖ - d̃ₖ) - Hₖ (dₖ - d̃ₖ)² / 2] - Σ (dₖ₊₁ - dₖ)² / (2 qₖ) - d₀² / 2
    /// ```
    pub fn newton_step(
        &self,
        drift: &[DriftPoint],
        derivatives: &[Derivatives],
    ) -> Vec<DriftPoint> {
        let [horizontal, vertical] = [0, 1].map(|axis| {
            let (mut rest, mut filtered) = (derivatives, Vec::<(f64, f64)>::new());
            for (index, &(count, time_ms)) in self.stretches.iter().enumerate() {
                let (here, later) = rest.split_at(count);
                rest = later;
                let curvature: f64 = here.iter().map(|step| step.curvature[axis]).sum();
                let gradient: f64 = here.iter().map(|step| step.gradient[axis]).sum();
                let (mean, variance) = filtered
                    .last()
                    .map_or((0.0, 1.0), |last| (last.0, last.1 + self.variances[index - 1]));
                let precision = 1.0 / variance + curvature;
                let mean =
                    (mean / variance + gradient + curvature * drift_rad(drift, time_ms)[axis])
                        / precision;
                filtered.push((mean, 1.0 / precision));
            }
            for index in (0..self.variances.len()).rev() {
                let (mean, variance) = filtered[index];
                filtered[index].0 +=
                    variance / (variance + self.variances[index]) * (filtered[index + 1].0 - mean);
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

/// The head's mean direction and turn.
fn posture(samples: &[&Sample]) -> Vector4<f64> {
    mean(samples.iter().filter_map(|sample| sample.webcam()).map(|features| {
        let (head, at) = (features.head, features.head.position);
        Vector4::new(at.x / at.z, at.y / at.z, head.yaw_rad, head.pitch_rad).cast::<f64>()
    }))
}

#[cfg(test)]
mod tests {
    use nalgebra::{Matrix3, Vector2, Vector3};

    use super::*;

    #[test]
    fn the_smoother_solves_the_normal_equations() {
        let (gradients, curvatures) =
            (Vector3::new(30.0, -80.0, 10.0), Vector3::new(4e3, 1e3, 9e3));
        let (old, [a, b]) = (0.02, [1e4, 300.0]);
        let walk = RandomWalk {
            stretches: vec![(1, 0.0), (1, 5000.0), (1, 10_000.0)],
            variances: vec![1.0 / a, 1.0 / b],
        };
        let derivatives = [0, 1, 2].map(|k| Derivatives {
            gradient: Vector2::repeat(gradients[k]),
            curvature: Vector2::repeat(curvatures[k]),
        });
        let start = DriftPoint { time_ms: 0.0, horizontal_rad: old, vertical_rad: 0.0 };
        let found = walk.newton_step(&[start], &derivatives);
        let found = Vector3::from_fn(|k, _| found[k].horizontal_rad);

        let prior = Matrix3::new(1.0 + a, -a, 0.0, -a, a + b, -b, 0.0, -b, b);
        let precision: Matrix3<f64> = prior + Matrix3::from_diagonal(&curvatures);
        assert!((precision * found - (gradients + curvatures * old)).amax() < 1e-9);
    }
}
