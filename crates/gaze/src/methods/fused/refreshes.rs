//! The firefly's returns after the first warm-up.

use nalgebra::Vector2;

use super::posterior::GazeEstimate;
use super::time_steps::TimeStep;
use crate::mapping::linear::angles_from_point;
use crate::statistics::median;

/// Time steps of the warm-up that are further apart than this belong to two flights.
const APART_MS: f64 = 20_000.0;
const MIN_FLIGHT_MS: f64 = 3000.0;
/// A flight was followed if, apart from an offset, half of the estimates are this near the firefly.
const FOLLOWED_RAD: f64 = 3.5_f64.to_radians();

/// Marks the start of each return that was followed, and gives whether each time step is in one.
pub(super) fn mark(steps: &mut [TimeStep], estimates: &[GazeEstimate]) -> Vec<bool> {
    let (mut marked, mut has_flown) = (Vec::new(), false);
    let is_one = |a: &TimeStep, b: &TimeStep| {
        a.is_in_warmup() == b.is_in_warmup() && b.time_ms - a.time_ms < APART_MS
    };
    for part in steps.chunk_by_mut(is_one) {
        let is_refresh = has_flown && is_followed(part, &estimates[marked.len()..]);
        part[0].begins_refresh = is_refresh;
        has_flown |= part[0].is_in_warmup();
        marked.extend(part.iter().map(|_| is_refresh));
    }
    marked
}

fn is_followed(flight: &[TimeStep], estimates: &[GazeEstimate]) -> bool {
    let miss = |(step, at): (&TimeStep, &GazeEstimate)| {
        Some(at.angles_rad - angles_from_point(at.eye, step.firefly?))
    };
    let misses: Vec<_> = flight.iter().zip(estimates).filter_map(miss).collect();
    let offset =
        Vector2::from_fn(|axis, _| median(misses.iter().map(|miss| miss[axis])).unwrap_or(0.0));
    flight[flight.len() - 1].time_ms - flight[0].time_ms > MIN_FLIGHT_MS
        && median(misses.iter().map(|miss| (miss - offset).norm()))
            .is_some_and(|rad| rad < FOLLOWED_RAD)
}
