//! How late the camera is.

use nalgebra::Vector2;

use super::moments::Moment;
use super::posterior::{Likelihood, Sight};
use crate::geometry::Screen;
use crate::sample::Sample;

const TRIED_STEP_MS: f64 = 25.0;
const TRIED: std::ops::RangeInclusive<i32> = -2..=12;
/// What cameras are like, for viewings that say little.
const USUAL_MS: f64 = 50.0;
const USUAL_DEVIATION_MS: f64 = 100.0;
/// Neighbouring moments err together, so each counts for this much of an independent one.
const INDEPENDENCE: f64 = 0.3;
/// Between frames further apart, nothing is known of the gaze.
const WIDEST_GAP_MS: f64 = 250.0;

/// For each moment, the sample that shows it.
pub(super) fn showing<'a>(
    moments: &[Moment],
    samples: &[&'a Sample],
    lag_ms: f64,
) -> Vec<&'a Sample> {
    let nearest = |moment: &Moment| {
        let time_ms = moment.time_ms + lag_ms;
        let next =
            samples.partition_point(|sample| sample.time_ms < time_ms).min(samples.len() - 1);
        let (before, after) = (samples[next.saturating_sub(1)], samples[next]);
        if time_ms - before.time_ms < after.time_ms - time_ms { before } else { after }
    };
    moments.iter().map(nearest).collect()
}

/// The lag at which the samples' `sights` suit the moments' maps best. Moments whose maps keep
/// only rough time count when there are no others.
pub(super) fn find(
    screen: &Screen,
    moments: &[Moment],
    samples: &[&Sample],
    sights: &[Sight],
    noise_rad: Vector2<f64>,
) -> f64 {
    let any_keeps_time = moments.iter().any(Moment::keeps_time);
    let moments: Vec<_> =
        moments.iter().filter(|moment| moment.keeps_time() == any_keeps_time).collect();
    let score = |lag_ms: f64| {
        let mut next = 1;
        let log_densities = moments.iter().map(|moment| {
            let time_ms = moment.time_ms + lag_ms;
            while next + 1 < samples.len() && samples[next].time_ms < time_ms {
                next += 1;
            }
            let (before_ms, after_ms) = (samples[next - 1].time_ms, samples[next].time_ms);
            let part = ((time_ms - before_ms) / (after_ms - before_ms).max(1e-3)).clamp(0.0, 1.0);
            // Both neighbours are scored. Their mean would be less noisy than either, and so
            // favour any lag that falls between frames.
            let part = if after_ms - before_ms > WIDEST_GAP_MS { part.round() } else { part };
            let log_density = |sight| {
                Likelihood::new(screen, &moment.map, sight, noise_rad).density(&moment.map).ln()
            };
            moment.worth
                * (log_density(sights[next - 1]) * (1.0 - part) + log_density(sights[next]) * part)
        });
        INDEPENDENCE * log_densities.sum::<f64>()
            - 0.5 * ((lag_ms - USUAL_MS) / USUAL_DEVIATION_MS).powi(2)
    };
    let scores: Vec<_> = TRIED
        .map(|step| f64::from(step) * TRIED_STEP_MS)
        .map(|lag_ms| (lag_ms, score(lag_ms)))
        .collect();
    let best = scores.iter().map(|(_, score)| *score).fold(f64::MIN, f64::max);
    let weighted =
        scores.iter().map(|(lag_ms, score)| Vector2::new(*lag_ms, 1.0) * (score - best).exp());
    let sum: Vector2<f64> = weighted.sum();
    (sum.x / sum.y).max(0.0)
}
