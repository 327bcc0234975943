//! Compares an average person's estimates with the maps, before anything is fitted.

use nalgebra::Vector2;

use super::posterior::{GazeEstimate, Likelihood};
use super::time_steps::{self, TimeStep};
use crate::geometry::{Screen, ScreenMm};
use crate::mapping::linear::angles_from_point;
use crate::statistics::median;

/// How far such estimates are off, apart from an offset.
const NOISE_RAD: f64 = 0.055;

/// Of some time steps' mean map.
pub(super) fn middle<'a>(
    screen: &Screen,
    steps: impl IntoIterator<Item = &'a TimeStep>,
) -> ScreenMm {
    time_steps::mean_and_variance_mm(screen, &time_steps::mean_map(&Vec::from_iter(steps))).0
}

/// The estimates' median angle from the `middle`.
pub(super) fn offset_rad(middle: ScreenMm, estimates: &[GazeEstimate]) -> Vector2<f64> {
    let apart = |at: &GazeEstimate| at.angles_rad - angles_from_point(at.eye, middle);
    let apart: Vec<_> = estimates.iter().map(apart).collect();
    Vector2::from_fn(|axis, _| median(apart.iter().map(|each| each[axis])).unwrap_or(0.0))
}

pub(super) fn likelihood(
    screen: &Screen,
    step: &TimeStep,
    mut estimate: GazeEstimate,
    offset_rad: Vector2<f64>,
) -> Likelihood {
    estimate.angles_rad -= offset_rad;
    Likelihood::new(screen, &step.map, estimate, Vector2::repeat(NOISE_RAD))
}
