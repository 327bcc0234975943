//! The E-step: where the eye was, given a noisy estimate and an attention map.

use nalgebra::Vector2;

use super::model::{angles_from_point, point_from_angles};
use crate::attention::Grid;
use crate::geometry::{Screen, ScreenMm};

/// How often people look away from the screen, and over how many square radians.
const AWAY_SHARE: f64 = 0.02;
const AWAY_AREA: f64 = 1.0;

pub(super) struct Posterior {
    pub mean_rad: Vector2<f64>,
    pub variance: Vector2<f64>,
    /// The chance that the eye was on the screen.
    pub on_screen: f64,
}

pub(super) fn posterior(
    screen: &Screen,
    map: &Grid,
    eye: ScreenMm,
    estimate_rad: Vector2<f64>,
    noise_rad: Vector2<f64>,
) -> Posterior {
    let point = point_from_angles(eye, estimate_rad);
    let mm_per_rad = Vector2::new(point.x - eye.x, point.y - eye.y).map(|d| eye.z + d * d / eye.z);
    let cell_mm =
        Vector2::new(screen.width_mm / map.width() as f64, screen.height_mm / map.height() as f64);
    let cells_per_rad = mm_per_rad.component_div(&cell_mm);
    let profile = |axis: usize, cells: usize, at_mm: f64| -> Vec<f32> {
        let (middle, sigma) =
            ((at_mm / cell_mm[axis] - 0.5) as f32, (noise_rad[axis] * cells_per_rad[axis]) as f32);
        (0..cells)
            .map(|cell| (-0.5 * ((cell as f32 - middle) / sigma).powi(2)).max(-30.0).exp())
            .collect()
    };
    let (across, down) = (profile(0, map.width(), point.x), profile(1, map.height(), point.y));
    let (mut mass, mut first, mut second) = (1e-30, Vector2::zeros(), Vector2::zeros());
    for (y, weight) in down.iter().enumerate().filter(|(_, weight)| **weight > 1e-4) {
        for (x, (prior, likelihood)) in map.row(y).iter().zip(&across).enumerate() {
            let (share, at) =
                (f64::from(weight * prior * likelihood), Vector2::new(x as f64, y as f64));
            mass += share;
            first += at * share;
            second += at.component_mul(&at) * share;
        }
    }
    let mean = first / mass;
    let variance = (second / mass - mean.component_mul(&mean)).map(|v| v.max(0.0));
    let density = (1.0 - AWAY_SHARE) * mass / (std::f64::consts::TAU * noise_rad.product());
    let mean_mm = mean.add_scalar(0.5).component_mul(&cell_mm);
    Posterior {
        mean_rad: angles_from_point(eye, ScreenMm::new(mean_mm.x, mean_mm.y, 0.0)),
        variance: variance.component_div(&cells_per_rad.component_mul(&cells_per_rad)),
        on_screen: density / (density + AWAY_SHARE / AWAY_AREA),
    }
}
