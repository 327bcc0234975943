//! `fused` for a webcam, where every feature's weight is personal.

use super::design_matrix::{DesignMatrix, Estimator};
use super::features::Features;
use super::novelty::Novelty;
use super::posterior::GazeEstimate;
use super::regression::{Freedom, Regression};
use super::time_steps::TimeStep;
use super::trust::Diagnostics;
use super::{FROZEN_RAD, Solved, Solver};
use crate::calibration::Reason;
use crate::geometry::Screen;
use crate::mapping::Parameters;
use crate::mapping::linear::features::is_plausible;
use crate::sample::Sample;

pub(super) struct Webcam<'a> {
    pub screen: &'a Screen,
    pub features: Features,
}

impl Solver for Webcam<'_> {
    type State = Estimator;

    fn reads(&self, sample: &Sample) -> bool {
        sample.webcam().is_some_and(is_plausible)
    }

    fn average(&self) -> Estimator {
        Estimator::average(self.features)
    }

    fn solve(
        &self,
        steps: &[&TimeStep],
        samples: &[&Sample],
        from: Option<Solved<Estimator>>,
    ) -> Result<Solved<Estimator>, Reason> {
        let regression = Regression::new(self.screen, self.features, steps, samples)?;
        if regression.design.movement_rad() < FROZEN_RAD {
            return Err(Reason::FrozenEye);
        }
        let drift = from.is_some();
        let mut estimator = from.map_or_else(|| regression.start(), |solved| solved.state);
        regression.iterate(&mut estimator, 2, Freedom { weights: false, drift })?;
        regression.iterate(&mut estimator, 12, Freedom { weights: true, drift })?;
        regression.iterate(&mut estimator, 3, Freedom { weights: false, drift })?;
        Ok(Solved { noise_rad: estimator.noise_rad, state: estimator })
    }

    fn estimates(&self, estimator: &Estimator, samples: &[&Sample]) -> Vec<GazeEstimate> {
        samples
            .chunks(2048)
            .flat_map(|chunk| {
                DesignMatrix::new(self.screen, self.features, chunk).estimates(estimator)
            })
            .collect()
    }

    /// Noisy features make the folds disagree, little information leaves gain and offset unsure,
    /// and unfamiliar frames part the fit from the eye model. The factors were fitted to spliced
    /// and simulated sessions, with the eye model and without.
    fn expected_error_deg(&self, diagnostics: &Diagnostics, novelty: &Novelty) -> f64 {
        let Diagnostics { scatter_deg, information, .. } = diagnostics;
        let Novelty { departure_deg, scale_deg, doubt, .. } = novelty;
        let [scatter, unsure, departure] =
            if self.features.have_estimates() { [1.74, 44.0, 0.55] } else { [2.64, 63.0, 0.0] };
        let fitted = scatter * scatter_deg.powi(2) + unsure / information.sqrt();
        (fitted * doubt + departure * departure_deg.powi(2) + scale_deg.powi(2)).sqrt()
    }

    fn parameters(&self, estimator: &Estimator) -> Parameters {
        Parameters::Linear(estimator.model())
    }
}
