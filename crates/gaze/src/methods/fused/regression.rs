//! The M-step for a webcam: from where the eye probably was, to weights for its features.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn, Matrix2, Vector2};

use super::drift::{Evidence, Walk};
use super::features;
use super::frames::{Estimator, Frames};
use super::model::angles_from_point;
use super::moments::{self, Moment};
use super::posterior::{Likelihood, Sight};
use super::statistics::{covariance, mean};
use crate::attention::Grid;
use crate::calibration::Reason;
use crate::geometry::{Screen, ScreenMm};
use crate::sample::Sample;

/// Steps of viewing at which [`features::stiffness`] holds as it is.
const STIFFNESS_STEPS: f64 = 1000.0;
/// Each step for the weights goes this much further than EM's, which is slow.
const OVERSHOOT: f64 = 1.5;
/// The blur stays within these: below, a fit would learn its samples by heart, and above, it could
/// explain anything as noise.
const NOISE_RAD: [f64; 2] = [1.2_f64.to_radians(), 2.5_f64.to_radians()];
/// A look that the map did not foresee lasts a while, so a step counts for this much of one look.
const INDEPENDENCE: f64 = 0.15;
/// How far people's habits take their free looks from where others' are.
const HABIT_RAD: f64 = 2.0_f64.to_radians();

/// What an iteration may change besides gain, shear and offset.
#[derive(Clone, Copy)]
pub(super) struct Freedom {
    pub weights: bool,
    pub drift: bool,
}

/// Samples paired with moments.
pub(super) struct Regression<'a> {
    screen: &'a Screen,
    moments: &'a [&'a Moment],
    mean_map: Grid,
    pub frames: Frames,
    walk: Walk,
    penalty: DVector<f64>,
    covariance: Cholesky<f64, Dyn>,
}

impl<'a> Regression<'a> {
    pub fn new(
        screen: &'a Screen,
        moments: &'a [&'a Moment],
        samples: &[&Sample],
    ) -> Result<Self, Reason> {
        let frames = Frames::new(screen, samples);
        let steps: f64 = moments.iter().map(|moment| moment.worth).sum();
        let penalty = features::stiffness().map(|noise| noise * noise * STIFFNESS_STEPS / steps);
        let products =
            (&frames.features * frames.features.transpose()).cast::<f64>() / samples.len() as f64;
        let covariance =
            (products + DMatrix::from_diagonal(&penalty)).cholesky().ok_or(Reason::Unstable)?;
        Ok(Self {
            screen,
            moments,
            mean_map: moments::mean_map(moments),
            frames,
            walk: Walk::new(samples),
            penalty,
            covariance,
        })
    }

    /// An average person, scaled and shifted so that their gaze spreads as the maps do.
    pub fn start(&self) -> Estimator {
        let (screen, frames) = (self.screen, &self.frames);
        let cells = self.mean_map.values().iter().enumerate().map(|(cell, &mass)| {
            let point = screen
                .mm_from_px(screen.rect().screen_from_stimulus(self.mean_map.cell_centre(cell)));
            (Vector2::new(point.x, point.y), f64::from(mass))
        });
        let middle: Vector2<f64> = cells.clone().map(|(point, mass)| point * mass).sum();
        let spread: Vector2<f64> =
            cells.map(|(point, mass)| (point - middle).map(|mm| mm * mm * mass)).sum();
        let middle = ScreenMm::new(middle.x, middle.y, 0.0);
        let wanted: Vec<_> = frames
            .eyes
            .iter()
            .zip(&frames.to_camera)
            .map(|(&eye, base)| angles_from_point(eye, middle) - base)
            .collect();
        let distance_mm =
            frames.eyes.iter().map(|eye| eye.z).sum::<f64>() / frames.eyes.len() as f64;
        let spread_rad = spread.map(|variance| variance.sqrt() / distance_mm);

        let mut weights = features::average_eyes() + features::average_head();
        let angles = frames.weigh(&weights);
        let gains = (1.15 * spread_rad)
            .component_div(&covariance(&angles, &angles).diagonal().map(f64::sqrt));
        weights *= dynamic(Matrix2::from_diagonal(&gains.map(|gain| gain.clamp(0.4, 3.0))));
        let intercept = mean(&wanted) - frames.at_mean(&weights);
        Estimator {
            weights,
            intercept,
            drift: Vec::new(),
            habit_rad: Vector2::zeros(),
            noise_rad: 0.6 * spread_rad,
        }
    }

    pub fn iterate(
        &self,
        estimator: &mut Estimator,
        iterations: usize,
        freedom: Freedom,
    ) -> Result<(), Reason> {
        (0..iterations).try_for_each(|_| self.step(estimator, freedom).ok_or(Reason::Unstable))
    }

    fn step(&self, estimator: &mut Estimator, freedom: Freedom) -> Option<()> {
        let (frames, count) = (&self.frames, self.moments.len());
        let noise = estimator.noise_rad.component_mul(&estimator.noise_rad);
        let (mut estimates, mut gazes, mut evidence) = (Vec::new(), Vec::new(), Vec::new());
        let (mut pulls, mut unsure) = (DMatrix::<f32>::zeros(count, 2), Vector2::zeros());
        let sights = frames.sights(estimator).into_iter().zip(frames.bases(estimator));
        for (index, (moment, (sight, base))) in self.moments.iter().zip(sights).enumerate() {
            let habit = if moment.anchors { Vector2::zeros() } else { estimator.habit_rad };
            let (sight, base) =
                (Sight { angles_rad: sight.angles_rad - habit, ..sight }, base - habit);
            let likelihood = Likelihood::new(self.screen, &moment.map, sight, estimator.noise_rad);
            let posterior = likelihood.posterior(&moment.map);
            estimates.push(sight.angles_rad - base);
            gazes.push(posterior.mean_rad - base);
            unsure += posterior.variance / count as f64;
            if freedom.weights {
                // The pull that any moment's map would have had is taken off. What is left can be
                // satisfied only by following the stimulus, not by herding samples to the centre.
                let pull = posterior.mean_rad - likelihood.posterior(&self.mean_map).mean_rad;
                pulls.set_row(index, &pull.cast().transpose());
            }
            let weight = noise.map(|noise| moment.worth * INDEPENDENCE / noise);
            let firmness =
                posterior.variance.component_div(&noise).map(|left| (1.0 - left).max(0.15));
            let pull = (posterior.mean_rad - sight.angles_rad).component_mul(&weight);
            evidence.push(Evidence { pull, firmness: firmness.component_mul(&weight) });
        }

        // Estimates are modelled given the gaze, and that relation is inverted. Regressing the
        // other way would shrink them towards the centre.
        let spread = covariance(&gazes, &gazes) + Matrix2::from_diagonal(&unsure);
        let gain = covariance(&gazes, &estimates).try_inverse()? * spread;
        let residual = gain.transpose() * covariance(&estimates, &estimates) * gain - spread;
        estimator.noise_rad = residual
            .diagonal()
            .map(|variance| variance.max(0.0).sqrt().clamp(NOISE_RAD[0], NOISE_RAD[1]));
        if freedom.weights {
            let strain = estimator.weights.clone() - self.average_like(&estimator.weights)?;
            let slope =
                (&frames.features * pulls).cast::<f64>() / count as f64 - self.penalised(strain);
            estimator.weights += self.covariance.solve(&slope) * OVERSHOOT;
        }
        estimator.weights *= dynamic(gain);
        estimator.intercept = mean(&gazes) - frames.at_mean(&estimator.weights);
        let shift = mean(&gazes) - mean(&estimates);
        evidence.iter_mut().for_each(|moment| moment.pull -= moment.firmness.component_mul(&shift));
        self.improve_habit(estimator, &mut evidence);
        if freedom.drift {
            estimator.drift = self.walk.improve(&estimator.drift, &evidence);
        }
        estimator
            .weights
            .iter()
            .chain(&estimator.intercept)
            .all(|value| value.is_finite())
            .then_some(())
    }

    /// One Newton step for the offset and the habit, which the warm-up tells apart.
    fn improve_habit(&self, estimator: &mut Estimator, evidence: &mut [Evidence]) {
        for axis in 0..2 {
            let [(anchor_pull, anchor_firmness), (free_pull, free_firmness)] =
                [true, false].map(|anchors| {
                    let own = self
                        .moments
                        .iter()
                        .zip(&*evidence)
                        .filter(|(moment, _)| moment.anchors == anchors);
                    own.fold((0.0, 1.0), |(pull, firmness), (_, e)| {
                        (pull + e.pull[axis], firmness + e.firmness[axis])
                    })
                });
            let (old, variance) = (estimator.habit_rad[axis], HABIT_RAD.powi(2));
            let apart = old + anchor_pull / anchor_firmness - free_pull / free_firmness;
            let change =
                apart * variance / (variance + 1.0 / anchor_firmness + 1.0 / free_firmness) - old;
            let shift = change * free_firmness / (anchor_firmness + free_firmness);
            estimator.habit_rad[axis] += change;
            estimator.intercept[axis] += shift;
            for (moment, evidence) in self.moments.iter().zip(&mut *evidence) {
                evidence.pull[axis] -=
                    evidence.firmness[axis] * if moment.anchors { shift } else { shift - change };
            }
        }
    }

    fn penalised(&self, mut weights: DMatrix<f64>) -> DMatrix<f64> {
        weights.column_iter_mut().for_each(|mut column| column.component_mul_assign(&self.penalty));
        weights
    }

    /// An average person's weights, with whatever gains bring them nearest to these.
    fn average_like(&self, weights: &DMatrix<f64>) -> Option<DMatrix<f64>> {
        let eyes = features::average_eyes();
        let penalised = self.penalised(eyes.clone());
        let gains = penalised.tr_mul(&eyes).try_inverse()? * penalised.tr_mul(weights);
        Some(eyes * gains + features::average_head())
    }
}

fn dynamic(matrix: Matrix2<f64>) -> DMatrix<f64> {
    DMatrix::from_column_slice(2, 2, matrix.as_slice())
}
