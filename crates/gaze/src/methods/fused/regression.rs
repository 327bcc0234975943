//! Expectation maximisation for a webcam. This file and those of its steps share one notation, with
//! a value for each of the two axes:
//!
//! | symbol | meaning |
//! |---|---|
//! | fₜ, Mₜ | the features and the attention map of time step t |
//! | W, c | the weights and the intercept |
//! | Cₜ | the certainty, by which every mean over time steps is weighted |
//! | kₜ | the direction from the eyes to the camera, which geometry gives |
//! | dₜ, b | the drift and the viewing bias |
//! | yₜ, σ | the estimate that is compared with the map, and its noise |
//! | μₜ, vₜ | the mean and the variance of the gaze's posterior |

use nalgebra::{DMatrix, Matrix2, Vector2};

use super::design_matrix::{DesignMatrix, Estimator};
use super::drift::RandomWalk;
use super::e_step::{Derivatives, EStep, Expectation};
use super::features::Features;
use super::m_step::{self, Ridge};
use super::time_steps::{self, TimeStep};
use super::viewing_bias;
use crate::calibration::Reason;
use crate::geometry::Screen;
use crate::mapping::linear::angles_from_point;
use crate::sample::Sample;
use crate::statistics::{mean, population_covariance, weighted_mean};

/// How far each iteration moves the gain to the usual one, up to so many time steps. With more,
/// the viewing is left to decide.
const GAIN_PRIOR: f64 = 0.12;
const GAIN_PRIOR_STEPS: f64 = 1800.0;

/// What an iteration may change besides gain, shear and offset.
#[derive(Clone, Copy)]
pub(super) struct Freedom {
    pub weights: bool,
    pub drift: bool,
}

/// Samples paired with time steps.
pub(super) struct Regression<'a> {
    screen: &'a Screen,
    pub design: DesignMatrix,
    e_step: EStep<'a>,
    ridge: Ridge,
    /// x₀, each time step's estimate by an average person's weights.
    by_average: Vec<Vector2<f64>>,
    prior_strength: f64,
    follows_warmup: Vec<bool>,
    walk: RandomWalk,
}

impl<'a> Regression<'a> {
    pub fn new(
        screen: &'a Screen,
        used: Features,
        steps: &'a [&'a TimeStep],
        samples: &[&Sample],
    ) -> Result<Self, Reason> {
        let design = DesignMatrix::new(screen, used, samples);
        let count = steps.iter().map(|step| step.weight).sum();
        let ridge = Ridge::new(&design.features, &design.certainties, used.ridge_penalty(count));
        Ok(Self {
            screen,
            ridge: ridge.ok_or(Reason::Unstable)?,
            by_average: design.weigh(&used.average_person()),
            prior_strength: GAIN_PRIOR * (GAIN_PRIOR_STEPS / count).min(1.0),
            design,
            e_step: EStep::new(screen, steps),
            follows_warmup: steps.iter().map(|step| step.follows_warmup).collect(),
            walk: RandomWalk::new(steps, samples),
        })
    }

    /// An average person, scaled and shifted so that their gaze spreads as the maps do.
    pub fn start(&self) -> Estimator {
        let (screen, design, mean_map) = (self.screen, &self.design, &self.e_step.mean_map);
        let (middle, spread) = time_steps::mean_and_variance_mm(screen, mean_map);
        let wanted: Vec<_> = design
            .eyes
            .iter()
            .zip(&design.to_camera)
            .map(|(&eye, base)| angles_from_point(eye, middle) - base)
            .collect();
        let distance_mm = mean(design.eyes.iter().map(|eye| eye.z));
        let spread_rad = spread.map(|variance| variance.sqrt() / distance_mm);

        let (mut weights, angles) = (design.used.average_person(), &self.by_average);
        let gains = (1.15 * spread_rad)
            .component_div(&population_covariance(angles, angles).diagonal().map(f64::sqrt));
        weights *= dynamic(Matrix2::from_diagonal(&gains.map(|gain| gain.clamp(0.4, 3.0))));
        let intercept = mean(wanted) - design.at_mean(&weights);
        Estimator {
            weights,
            intercept,
            drift: Vec::new(),
            viewing_bias_rad: Vector2::zeros(),
            noise_rad: 0.6 * spread_rad,
        }
    }

    pub fn iterate(
        &self,
        estimator: &mut Estimator,
        iterations: usize,
        freedom: Freedom,
    ) -> Result<(), Reason> {
        (0..iterations).try_for_each(|_| self.iteration(estimator, freedom).ok_or(Reason::Unstable))
    }

    fn iteration(&self, estimator: &mut Estimator, freedom: Freedom) -> Option<()> {
        let mut expectation = self.e_step.run(&self.design, estimator, freedom.weights);
        self.m_step(estimator, &mut expectation, freedom)?;
        self.viewing_bias_step(estimator, &mut expectation.derivatives);
        if freedom.drift {
            estimator.drift = self.walk.newton_step(&estimator.drift, &expectation.derivatives);
        }
        let mut fitted = estimator.weights.iter().chain(&estimator.intercept);
        fitted.all(|value| value.is_finite()).then_some(())
    }

    /// With ΔW from [`Ridge::weight_change`], G from [`m_step::gain_and_noise`] and P from
    /// [`m_step::gain_prior`]:
    ///
    /// ```text
    /// W ← (W + ΔW) G P        c ← mean(gₜ) - Wᵀ mean(fₜ)
    /// ```
    fn m_step(
        &self,
        estimator: &mut Estimator,
        expectation: &mut Expectation,
        freedom: Freedom,
    ) -> Option<()> {
        let certainties = &self.design.certainties;
        let (mut gain, noise_rad) = m_step::gain_and_noise(expectation, certainties)?;
        if let Some(usual) = self.design.used.usual_gains() {
            gain *= m_step::gain_prior(expectation, &self.by_average, usual, self.prior_strength)?;
        }
        let Expectation { estimates, gazes, contrasts, derivatives, .. } = expectation;
        if freedom.weights {
            let features = &self.design.features;
            let change = self.ridge.weight_change(features, contrasts, &estimator.weights)?;
            estimator.weights += change;
        }
        estimator.weights *= dynamic(gain);
        estimator.noise_rad = noise_rad;
        let mean_gaze = weighted_mean(gazes.iter().copied(), certainties);
        estimator.intercept = mean_gaze - self.design.at_mean(&estimator.weights);
        let shift_rad = mean_gaze - weighted_mean(estimates.iter().copied(), certainties);
        derivatives.iter_mut().for_each(|step| step.shift(shift_rad));
        Some(())
    }

    /// b ← b + Δb and c ← c + Δc, from [`viewing_bias::newton_step`].
    fn viewing_bias_step(&self, estimator: &mut Estimator, derivatives: &mut [Derivatives]) {
        let follows_warmup = &self.follows_warmup;
        let change =
            viewing_bias::newton_step(estimator.viewing_bias_rad, follows_warmup, derivatives);
        estimator.viewing_bias_rad += change.bias_rad;
        estimator.intercept += change.intercept_rad;
        change.shift(follows_warmup, derivatives);
    }
}

fn dynamic(matrix: Matrix2<f64>) -> DMatrix<f64> {
    DMatrix::from_column_slice(2, 2, matrix.as_slice())
}
