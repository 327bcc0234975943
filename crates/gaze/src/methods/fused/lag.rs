//! How late the samples are against the maps: the camera's lag plus the eye's own delay.

use nalgebra::Vector2;

use super::posterior::{GazeEstimate, Likelihood};
use super::time_steps::TimeStep;
use crate::geometry::Screen;
use crate::sample::Sample;

const TRIED_STEP_MS: f64 = 10.0;
const TRIED: usize = 31;
/// Each time step is compared with the frames this near. With the nearest alone, each lag would be
/// tried on other frames, and their noise would decide.
const BLUR_MS: f64 = 55.0;
/// What cameras are like, for viewings that say little.
const USUAL_MS: f64 = 50.0;
const USUAL_DEVIATION_MS: f64 = 100.0;
/// Neighbouring time steps err together, so each counts for this much of an independent one.
const INDEPENDENCE: f64 = 0.3;

/// For each time step, the sample that shows it.
pub(super) fn nearest_samples<'a>(
    steps: &[TimeStep],
    samples: &[&'a Sample],
    lag_ms: f64,
) -> Vec<&'a Sample> {
    let nearest = |step: &TimeStep| {
        let time_ms = step.time_ms + lag_ms;
        let next =
            samples.partition_point(|sample| sample.time_ms < time_ms).min(samples.len() - 1);
        let (before, after) = (samples[next.saturating_sub(1)], samples[next]);
        if time_ms - before.time_ms < after.time_ms - time_ms { before } else { after }
    };
    steps.iter().map(nearest).collect()
}

/// The lag at which the samples' `estimates` suit the time steps' maps best, among the usual ones or
/// around a long one. Time steps whose maps keep only rough time count when there are no others.
pub(super) fn find(
    screen: &Screen,
    steps: &[TimeStep],
    samples: &[&Sample],
    estimates: &[GazeEstimate],
    noise_rad: Vector2<f64>,
    long_lag_ms: Option<f64>,
) -> f64 {
    let any_keeps_time = steps.iter().any(TimeStep::keeps_time);
    let first_ms = long_lag_ms.map_or(0.0, |lag_ms| lag_ms - (TRIED / 2) as f64 * TRIED_STEP_MS);
    let lags_ms: [f64; TRIED] =
        std::array::from_fn(|index| first_ms + index as f64 * TRIED_STEP_MS);
    let likely_ms = long_lag_ms.unwrap_or(USUAL_MS);
    let mut scores =
        lags_ms.map(|lag_ms| -0.5 * ((lag_ms - likely_ms) / USUAL_DEVIATION_MS).powi(2));
    for step in steps.iter().filter(|step| step.keeps_time() == any_keeps_time) {
        let index = |after_ms: f64| {
            samples.partition_point(|sample| sample.time_ms < step.time_ms + after_ms)
        };
        let mut sums = [Vector2::zeros(); TRIED];
        for near in index(first_ms - 3.0 * BLUR_MS)..index(lags_ms[TRIED - 1] + 3.0 * BLUR_MS) {
            let likelihood = Likelihood::new(screen, &step.map, estimates[near], noise_rad);
            let term = Vector2::new(likelihood.density(&step.map).ln(), 1.0);
            for (sum, lag_ms) in sums.iter_mut().zip(lags_ms) {
                let apart = (samples[near].time_ms - step.time_ms - lag_ms) / BLUR_MS;
                *sum += term * (1.0 - apart * apart / 9.0).max(0.0).powi(3);
            }
        }
        // Next to a blink some lags have no frames, and could not be compared with the others.
        if sums.iter().all(|sum| sum.y > 0.2) {
            for (score, sum) in scores.iter_mut().zip(sums) {
                *score += INDEPENDENCE * step.weight * sum.x / sum.y;
            }
        }
    }
    let best = scores.into_iter().fold(f64::MIN, f64::max);
    let weighted = lags_ms
        .into_iter()
        .zip(scores)
        .map(|(lag_ms, score)| Vector2::new(lag_ms, 1.0) * (score - best).exp());
    let sum: Vector2<f64> = weighted.sum();
    sum.x / sum.y
}
