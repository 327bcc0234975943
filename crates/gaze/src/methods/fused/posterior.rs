//! Where the eye was, given a noisy estimate of it and an attention map.

use std::f64::consts::TAU;

use nalgebra::Vector2;

use crate::geometry::{Screen, ScreenMm};
use crate::grid::Grid;
use crate::mapping::linear::{angles_from_point, point_from_angles};

/// How often people look away from the screen, and how widely around its centre.
const AWAY_SHARE: f64 = 0.02;
const AWAY_VARIANCE: f64 = 0.35 * 0.35;
/// The longest side of an attention map.
const MAX_CELLS: usize = 80;
const REACH_SIGMAS: f64 = 4.0;

/// An estimate of the gaze's angles, seen from an eye.
#[derive(Clone, Copy)]
pub(super) struct GazeEstimate {
    pub eye: ScreenMm,
    pub angles_rad: Vector2<f64>,
}

pub(super) struct Posterior {
    pub mean_rad: Vector2<f64>,
    pub variance: Vector2<f64>,
    /// How likely the estimate is under the map, per square radian.
    pub density: f64,
}

/// A Gaussian around an estimate, laid over the cells of a map.
pub(super) struct Likelihood {
    eye: ScreenMm,
    cell_mm: Vector2<f64>,
    cells_per_rad: Vector2<f64>,
    profiles: [Profile; 2],
    /// What turns a sum over cells into a density.
    scale: f64,
    away: Posterior,
}

struct Profile {
    first: usize,
    length: usize,
    values: [f32; MAX_CELLS],
}

impl Profile {
    fn new(middle: f64, sigma: f64, cells: usize) -> Self {
        let end = ((middle + REACH_SIGMAS * sigma + 1.0) as usize).min(cells).min(MAX_CELLS);
        let first = ((middle - REACH_SIGMAS * sigma).ceil() as usize).min(end);
        // Neighbouring values of a Gaussian differ by a ratio that itself changes by a constant.
        let (offset, curve) = (first as f64 - middle, -0.5 / (sigma * sigma));
        let (mut value, mut ratio) =
            ((curve * offset * offset).exp(), (curve * (2.0 * offset + 1.0)).exp());
        let (change, mut values) = ((2.0 * curve).exp(), [0.0; MAX_CELLS]);
        for slot in &mut values[..end - first] {
            (*slot, value, ratio) = (value as f32, value * ratio, ratio * change);
        }
        Self { first, length: end - first, values }
    }

    fn values(&self) -> &[f32] {
        &self.values[..self.length]
    }
}

impl Likelihood {
    /// For maps of the size of `like`.
    pub fn new(
        screen: &Screen,
        like: &Grid,
        GazeEstimate { eye, angles_rad }: GazeEstimate,
        noise_rad: Vector2<f64>,
    ) -> Self {
        let cells = [like.width(), like.height()];
        let cell_mm =
            Vector2::new(screen.width_mm / cells[0] as f64, screen.height_mm / cells[1] as f64);
        let point = point_from_angles(eye, angles_rad);
        let mm_per_rad =
            Vector2::new(point.x - eye.x, point.y - eye.y).map(|mm| eye.z + mm * mm / eye.z);
        let cells_per_rad = mm_per_rad.component_div(&cell_mm);
        let middle = Vector2::new(point.x, point.y).component_div(&cell_mm).add_scalar(-0.5);

        let centre_rad = angles_from_point(eye, screen.mm_from_px(screen.centre()));
        let (offset, noise) = (angles_rad - centre_rad, noise_rad.component_mul(&noise_rad));
        let total = noise.add_scalar(AWAY_VARIANCE);
        let scaled = offset.component_div(&total);
        Self {
            eye,
            cell_mm,
            cells_per_rad,
            profiles: [0, 1].map(|axis| {
                Profile::new(middle[axis], noise_rad[axis] * cells_per_rad[axis], cells[axis])
            }),
            scale: (1.0 - AWAY_SHARE) / (TAU * noise_rad.product()),
            away: Posterior {
                mean_rad: centre_rad + scaled * AWAY_VARIANCE,
                variance: noise.component_div(&total) * AWAY_VARIANCE,
                density: AWAY_SHARE * (-0.5 * offset.dot(&scaled)).exp().max(1e-12)
                    / (TAU * total.product().sqrt()),
            },
        }
    }

    /// The density that a glance away from the screen gives the estimate.
    pub fn away_density(&self) -> f64 {
        self.away.density
    }

    /// The density that these cells of a map, `width` to a row, give the estimate.
    pub fn density_on<T: Copy + Into<f32>>(&self, cells: &[T], width: usize) -> f64 {
        let [across, down] = &self.profiles;
        let mut sums = [0.0; MAX_CELLS];
        for (row, weight) in cells.chunks_exact(width).skip(down.first).zip(down.values()) {
            for (sum, &cell) in sums[..across.length].iter_mut().zip(&row[across.first..]) {
                *sum += weight * cell.into();
            }
        }
        self.scale
            * f64::from(
                sums.iter().zip(across.values()).map(|(sum, weight)| sum * weight).sum::<f32>(),
            )
    }

    pub fn density(&self, map: &Grid) -> f64 {
        self.density_on(map.values(), map.width()) + self.away.density
    }

    pub fn posterior(&self, map: &Grid) -> Posterior {
        let [across, down] = &self.profiles;
        // For each column, the mass and its first two moments by row.
        let mut columns = [[0.0_f32; MAX_CELLS]; 3];
        let [masses, firsts, seconds] = columns.each_mut().map(|sums| &mut sums[..across.length]);
        for (y, &weight) in down.values().iter().enumerate() {
            let row = &map.row(down.first + y)[across.first..][..across.length];
            let (once, twice) = (weight * y as f32, weight * (y * y) as f32);
            for (((mass, first), second), cell) in
                masses.iter_mut().zip(&mut *firsts).zip(&mut *seconds).zip(row)
            {
                *mass += weight * cell;
                *first += once * cell;
                *second += twice * cell;
            }
        }
        let (mut mass, mut first, mut second) = (1e-30, Vector2::zeros(), Vector2::zeros());
        for (x, &weight) in across.values().iter().enumerate() {
            let [here, by_row, by_row_twice] =
                [masses[x], firsts[x], seconds[x]].map(|sum| f64::from(weight * sum));
            mass += here;
            first += Vector2::new(here * x as f64, by_row);
            second += Vector2::new(here * (x * x) as f64, by_row_twice);
        }
        let mean = first / mass;
        let variance =
            (second / mass - mean.component_mul(&mean)).map(|variance| variance.max(0.0));
        let variance =
            variance.component_div(&self.cells_per_rad.component_mul(&self.cells_per_rad));
        let mean_mm = (mean + Vector2::new(across.first as f64, down.first as f64))
            .add_scalar(0.5)
            .component_mul(&self.cell_mm);
        let mean_rad = angles_from_point(self.eye, ScreenMm::new(mean_mm.x, mean_mm.y, 0.0));

        let density = self.scale * mass + self.away.density;
        let (away, apart) = (self.away.density / density, self.away.mean_rad - mean_rad);
        Posterior {
            mean_rad: mean_rad + apart * away,
            variance: variance.lerp(&self.away.variance, away)
                + apart.component_mul(&apart) * away * (1.0 - away),
            density,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        /// From far away angles are proportional to millimetres, and the product of two Gaussians
        /// has a closed form.
        #[test]
        fn a_gaussian_map_gives_the_textbook_posterior(offset_mm in -20.0..20.0_f64, noise_mm in 8.0..20.0_f64) {
            let (screen, eye) = (Screen::new(400.0, 250.0, 400.0, 250.0), ScreenMm::new(200.0, 125.0, 1e4));
            let map = Grid::from_fn(40, 25, |x, y| {
                let squared = (x as f32 - 19.5).powi(2) + (y as f32 - 12.0).powi(2);
                (-squared / 8.0).exp() / (std::f32::consts::TAU * 4.0)
            });
            let estimate = GazeEstimate { eye, angles_rad: Vector2::new(offset_mm / 1e4, 0.0) };
            let found = Likelihood::new(&screen, &map, estimate, Vector2::repeat(noise_mm / 1e4)).posterior(&map);
            let share = 400.0 / (400.0 + noise_mm * noise_mm);
            prop_assert!((found.mean_rad.x * 1e4 - offset_mm * share).abs() < 0.05);
            prop_assert!((found.variance.y * 1e8 / (noise_mm * noise_mm * share) - 1.0).abs() < 0.01);
        }
    }
}
