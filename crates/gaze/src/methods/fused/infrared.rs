//! `fused` for an infrared rig, where the eye model leaves only kappa to be found.

use nalgebra::Vector2;

use super::model::angles_from_point;
use super::moments::Moment;
use super::posterior::{Likelihood, Sight};
use super::statistics::{covariance, mean};
use super::trust::Signs;
use super::{Solved, Solver};
use crate::calibration::Reason;
use crate::geometry::Screen;
use crate::infrared::InfraredRig;
use crate::methods::Parameters;
use crate::methods::wang_ji::{EyeModel, Kappa};
use crate::sample::{Reading, Sample};

const ITERATIONS: usize = 14;
/// The first iterations look this widely, since kappa may be anywhere that anatomy allows.
const START_NOISE_RAD: f64 = 0.08;
const OVERSHOOT: f64 = 1.8;
const MIN_NOISE_RAD: f64 = 0.008;

pub(super) struct Infrared<'a> {
    pub screen: &'a Screen,
    pub rig: &'a InfraredRig,
}

impl Infrared<'_> {
    fn model(&self, kappa: Kappa) -> EyeModel {
        EyeModel { kappa, gains: [1.0; 2], rig: Some(self.rig.clone()), search: None }
    }

    fn sight(&self, model: &EyeModel, sample: &Sample) -> Option<Sight> {
        let Reading::Infrared(features) = &sample.reading else { return None };
        let eye = self.rig.optical_axis(features)?.cornea;
        let point = self.screen.mm_from_px(model.apply(self.screen, sample)?);
        (point.is_finite() && eye.z > 0.0)
            .then(|| Sight { eye, angles_rad: angles_from_point(eye, point) })
    }
}

impl Solver for Infrared<'_> {
    type State = Kappa;

    fn reads(&self, sample: &Sample) -> bool {
        self.sight(&self.model(Kappa::default()), sample).is_some()
    }

    fn solve(
        &self,
        moments: &[&Moment],
        samples: &[&Sample],
        from: Option<Solved<Kappa>>,
    ) -> Result<Solved<Kappa>, Reason> {
        let start = Solved { state: Kappa::default(), noise_rad: Vector2::repeat(START_NOISE_RAD) };
        let Solved { state: kappa, mut noise_rad } = from.unwrap_or(start);
        let sights = self.sights(&kappa, samples);
        let angles: Vec<_> = sights.iter().map(|sight| sight.angles_rad).collect();
        if covariance(&angles, &angles).trace().sqrt() < super::FROZEN_RAD {
            return Err(Reason::FrozenEye);
        }
        let mut shift_rad = Vector2::zeros();
        for _ in 0..ITERATIONS {
            let (misses, variances): (Vec<_>, Vec<_>) = (moments.iter().zip(&sights))
                .map(|(moment, sight)| {
                    let sight = Sight { angles_rad: sight.angles_rad + shift_rad, ..*sight };
                    let posterior = Likelihood::new(self.screen, &moment.map, sight, noise_rad)
                        .posterior(&moment.map);
                    (posterior.mean_rad - sight.angles_rad, posterior.variance)
                })
                .unzip();
            shift_rad += mean(&misses) * OVERSHOOT;
            let variance = covariance(&misses, &misses).diagonal() + mean(&variances);
            noise_rad = variance.map(|variance| variance.sqrt().max(MIN_NOISE_RAD));
        }
        let state = Kappa {
            yaw_deg: kappa.yaw_deg + shift_rad.x.to_degrees(),
            pitch_deg: kappa.pitch_deg - shift_rad.y.to_degrees(),
        };
        Ok(Solved { state, noise_rad })
    }

    fn sights(&self, kappa: &Kappa, samples: &[&Sample]) -> Vec<Sight> {
        let model = self.model(*kappa);
        samples.iter().filter_map(|sample| self.sight(&model, sample)).collect()
    }

    /// Round Gaussian noise has a mean length of 0.75 of its median step.
    fn expected_error_deg(&self, signs: &Signs) -> f64 {
        ((0.75 * signs.jitter_deg).powi(2) + 40.0 / signs.information).sqrt()
    }

    fn parameters(&self, kappa: &Kappa) -> Parameters {
        Parameters::Eye(Box::new(self.model(*kappa)))
    }
}
