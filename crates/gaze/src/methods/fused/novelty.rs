//! How unlike the fitted frames the session's other frames are.

use nalgebra::Vector2;

use super::Solver;
use crate::methods::thin;
use crate::sample::Sample;
use crate::statistics::{mean, median, population_covariance as covariance};
use crate::viewing::Viewing;

/// With fewer other frames than this, the fitted ones stand in for them.
const MIN_FRAMES: usize = 20;
const MAX_FRAMES: usize = 1000;

/// How far a fit's estimates depart from an average person's in the frames that it never saw: the
/// median miss of the straight line that relates the two in the `fitted` frames. Under a new light
/// or posture, the person's own weights meet features that they did not learn from, and it grows.
pub(super) fn departure_deg<S: Solver>(
    solver: &S,
    viewing: &Viewing,
    state: &S::State,
    fitted: &[&Sample],
) -> f64 {
    let unshown = |sample: &&Sample| viewing.presentation_at(sample.time_ms).is_none();
    let others = viewing.samples.iter().filter(|sample| sample.is_finite()).filter(unshown);
    let others: Vec<_> = others.filter(|sample| solver.reads(sample)).collect();
    let others = if others.len() < MIN_FRAMES { fitted } else { &others };
    let others: Vec<_> = thin(others, MAX_FRAMES).copied().collect();

    let average = solver.average();
    let angles = |samples| -> [Vec<Vector2<f64>>; 2] {
        [state, &average].map(|state| {
            solver.estimates(state, samples).iter().map(|each| each.angles_rad).collect()
        })
    };
    let [own, usual] = angles(fitted);
    let slope = covariance(&usual, &own) * covariance(&own, &own).try_inverse().unwrap_or_default();
    let intercept = mean(usual) - slope * mean(own);
    let [own, usual] = angles(&others);
    let misses = own.iter().zip(usual).map(|(own, usual)| (usual - slope * own - intercept).norm());
    median(misses).unwrap_or(0.0).to_degrees()
}
