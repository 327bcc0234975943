//! `fused` for an infrared rig, where the eye model leaves only kappa to be found.

use nalgebra::Vector2;

use super::novelty::Novelty;
use super::posterior::{GazeEstimate, Likelihood};
use super::time_steps::TimeStep;
use super::trust::Diagnostics;
use super::{Solved, Solver};
use crate::calibration::Reason;
use crate::geometry::Screen;
use crate::infrared::InfraredRig;
use crate::mapping::Parameters;
use crate::mapping::eye::{EyeModel, Kappa};
use crate::mapping::linear::angles_from_point;
use crate::sample::{Reading, Sample};
use crate::statistics::{mean, population_covariance};

const ITERATIONS: usize = 14;
/// The first iterations look this widely, since kappa may be anywhere that anatomy allows.
const START_NOISE_RAD: f64 = 0.08;
const OVER_RELAXATION: f64 = 1.8;
const MIN_NOISE_RAD: f64 = 0.008;

pub(super) struct Infrared<'a> {
    pub screen: &'a Screen,
    pub rig: &'a InfraredRig,
}

impl Infrared<'_> {
    fn model(&self, kappa: Kappa) -> EyeModel {
        EyeModel::infrared(kappa, self.rig)
    }

    fn estimate(&self, model: &EyeModel, sample: &Sample) -> Option<GazeEstimate> {
        let Reading::Infrared(features) = &sample.reading else { return None };
        let eye = self.rig.optical_axis(features)?.cornea;
        let point = self.screen.mm_from_px(model.apply(self.screen, sample)?);
        (point.is_finite() && eye.z > 0.0)
            .then(|| GazeEstimate { eye, angles_rad: angles_from_point(eye, point) })
    }
}

impl Solver for Infrared<'_> {
    type State = Kappa;

    fn reads(&self, sample: &Sample) -> bool {
        self.estimate(&self.model(Kappa::default()), sample).is_some()
    }

    fn average(&self) -> Kappa {
        Kappa::default()
    }

    fn solve(
        &self,
        steps: &[&TimeStep],
        samples: &[&Sample],
        from: Option<Solved<Kappa>>,
    ) -> Result<Solved<Kappa>, Reason> {
        let start = Solved { state: Kappa::default(), noise_rad: Vector2::repeat(START_NOISE_RAD) };
        let Solved { state: kappa, mut noise_rad } = from.unwrap_or(start);
        let estimates = self.estimates(&kappa, samples);
        let angles: Vec<_> = estimates.iter().map(|estimate| estimate.angles_rad).collect();
        if population_covariance(&angles, &angles).trace().sqrt() < super::FROZEN_RAD {
            return Err(Reason::FrozenEye);
        }
        let mut shift_rad = Vector2::zeros();
        for _ in 0..ITERATIONS {
            let (misses, variances): (Vec<_>, Vec<_>) = (steps.iter().zip(&estimates))
                .map(|(step, estimate)| {
                    let estimate =
                        GazeEstimate { angles_rad: estimate.angles_rad + shift_rad, ..*estimate };
                    let posterior = Likelihood::new(self.screen, &step.map, estimate, noise_rad)
                        .posterior(&step.map);
                    (posterior.mean_rad - estimate.angles_rad, posterior.variance)
                })
                .unzip();
            shift_rad += mean(misses.iter().copied()) * OVER_RELAXATION;
            let variance = population_covariance(&misses, &misses).diagonal() + mean(variances);
            noise_rad = variance.map(|variance| variance.sqrt().max(MIN_NOISE_RAD));
        }
        let state = Kappa {
            yaw_deg: kappa.yaw_deg + shift_rad.x.to_degrees(),
            pitch_deg: kappa.pitch_deg - shift_rad.y.to_degrees(),
        };
        Ok(Solved { state, noise_rad })
    }

    fn estimates(&self, kappa: &Kappa, samples: &[&Sample]) -> Vec<GazeEstimate> {
        let model = self.model(*kappa);
        samples.iter().filter_map(|sample| self.estimate(&model, sample)).collect()
    }

    /// Round Gaussian noise has a mean length of 0.75 of its median jump.
    fn expected_error_deg(&self, diagnostics: &Diagnostics, _: &Novelty) -> f64 {
        ((0.75 * diagnostics.jitter_deg).powi(2) + 40.0 / diagnostics.information).sqrt()
    }

    fn parameters(&self, kappa: &Kappa) -> Parameters {
        Parameters::Eye(Box::new(self.model(*kappa)))
    }
}
