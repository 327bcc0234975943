//! The E-step: where the eye probably was at each time step, under the fit so far.

use nalgebra::Vector2;

use super::design_matrix::{DesignMatrix, Estimator};
use super::posterior::{GazeEstimate, Likelihood, Posterior};
use super::time_steps::{self, TimeStep};
use crate::geometry::Screen;
use crate::grid::Grid;
use crate::statistics::mean;

/// A fixation that the map did not foresee lasts a while, so a time step counts for this much of
/// an independent one.
const INDEPENDENCE: f64 = 0.15;
/// Of the likelihood's own. Between two peaks of a map the true curvature is negative, and a
/// Newton step would go the wrong way.
const MIN_CURVATURE: f64 = 0.15;

pub(super) struct EStep<'a> {
    screen: &'a Screen,
    steps: &'a [&'a TimeStep],
    /// M̄, the mean of the time steps' maps.
    pub mean_map: Grid,
}

/// What the E-step found, with an entry in each list for each time step.
#[derive(Default)]
pub(super) struct Expectation {
    /// xₜ = Wᵀfₜ + c, the part of the estimate that the features give.
    pub estimates: Vec<Vector2<f64>>,
    /// gₜ = μₜ - (yₜ - xₜ), what xₜ should have been.
    pub gazes: Vec<Vector2<f64>>,
    /// The mean of the posterior variances vₜ.
    pub variance: Vector2<f64>,
    /// μₜ - μ̄ₜ, where μ̄ₜ is the posterior mean under M̄. Empty unless asked for.
    pub contrasts: Vec<Vector2<f64>>,
    pub derivatives: Vec<Derivatives>,
}

/// How one time step's log likelihood changes with an offset of its estimate, along each axis.
#[derive(Clone, Copy)]
pub(super) struct Derivatives {
    pub gradient: Vector2<f64>,
    /// The second derivative, with its sign turned.
    pub curvature: Vector2<f64>,
}

impl<'a> EStep<'a> {
    pub fn new(screen: &'a Screen, steps: &'a [&'a TimeStep]) -> Self {
        Self { screen, steps, mean_map: time_steps::mean_map(steps) }
    }

    /// The posterior of the gaze g at each time step, with its mean μₜ and variance vₜ:
    ///
    /// ```text
    /// p(g | yₜ) ∝ Mₜ(g) N(yₜ; g, σ²)        yₜ = Wᵀfₜ + c + kₜ + dₜ - b
    /// ```
    ///
    /// The viewing bias b is left out while the person follows the warm-up.
    pub fn run(
        &self,
        design: &DesignMatrix,
        estimator: &Estimator,
        with_contrasts: bool,
    ) -> Expectation {
        let (mut found, mut variances) = (Expectation::default(), Vec::new());
        let estimates = design.estimates(estimator).into_iter().zip(design.bases(estimator));
        for ((step, (mut estimate, mut base)), certainty) in
            self.steps.iter().zip(estimates).zip(&design.certainties)
        {
            if !step.follows_warmup {
                estimate.angles_rad -= estimator.viewing_bias_rad;
                base -= estimator.viewing_bias_rad;
            }
            let likelihood = Likelihood::new(self.screen, &step.map, estimate, estimator.noise_rad);
            let posterior = likelihood.posterior(&step.map);
            found.estimates.push(estimate.angles_rad - base);
            found.gazes.push(posterior.mean_rad - base);
            variances.push(posterior.variance);
            if with_contrasts {
                let usual = likelihood.posterior(&self.mean_map);
                found.contrasts.push(posterior.mean_rad - usual.mean_rad);
            }
            let weight = step.weight * certainty * INDEPENDENCE;
            found.derivatives.push(Derivatives::of(
                estimate,
                &posterior,
                estimator.noise_rad,
                weight,
            ));
        }
        Expectation { variance: mean(variances), ..found }
    }
}

impl Derivatives {
    /// Tweedie's formulas, times `weight`:
    ///
    /// ```text
    /// ∂ log p(y) / ∂y = (μ - y) / σ²        -∂² log p(y) / ∂y² = (1 - v / σ²) / σ²
    /// ```
    fn of(
        estimate: GazeEstimate,
        posterior: &Posterior,
        noise_rad: Vector2<f64>,
        weight: f64,
    ) -> Self {
        let noise = noise_rad.component_mul(&noise_rad);
        let precision = noise.map(|noise| weight / noise);
        let explained =
            posterior.variance.component_div(&noise).map(|left| (1.0 - left).max(MIN_CURVATURE));
        Self {
            gradient: (posterior.mean_rad - estimate.angles_rad).component_mul(&precision),
            curvature: explained.component_mul(&precision),
        }
    }

    /// Brings the gradient up to date after the estimate was shifted.
    pub fn shift(&mut self, shift_rad: Vector2<f64>) {
        self.gradient -= self.curvature.component_mul(&shift_rad);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::ScreenMm;

    #[test]
    fn the_derivatives_are_those_of_the_log_likelihood() {
        let screen = Screen::new(400.0, 250.0, 400.0, 250.0);
        let eye = ScreenMm::new(200.0, 125.0, 1e4);
        let blob = |x: usize, y: usize, (middle_x, middle_y): (f32, f32)| {
            (-((x as f32 - middle_x).powi(2) + (y as f32 - middle_y).powi(2)) / 3.0).exp() / 19.0
        };
        let map = Grid::from_fn(40, 25, |x, y| blob(x, y, (19.0, 11.0)) + blob(x, y, (21.0, 12.0)));
        let (noise_rad, angles_rad) = (Vector2::new(0.002, 0.003), Vector2::new(0.001, -0.002));
        let posterior = |angles_rad| {
            Likelihood::new(&screen, &map, GazeEstimate { eye, angles_rad }, noise_rad)
                .posterior(&map)
        };
        let found = Derivatives::of(
            GazeEstimate { eye, angles_rad },
            &posterior(angles_rad),
            noise_rad,
            1.0,
        );
        for (axis, along) in [Vector2::x(), Vector2::y()].into_iter().enumerate() {
            let step = 2e-4;
            let [before, here, after] =
                [-step, 0.0, step].map(|by: f64| posterior(angles_rad + along * by).density.ln());
            let gradient = (after - before) / (2.0 * step);
            let curvature = (2.0 * here - before - after) / (step * step);
            assert!((found.gradient[axis] / gradient - 1.0).abs() < 0.01, "{gradient}");
            assert!((found.curvature[axis] / curvature - 1.0).abs() < 0.01, "{curvature}");
        }
    }
}
