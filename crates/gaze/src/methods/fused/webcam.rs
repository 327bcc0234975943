//! `fused` for a webcam, where every feature's weight is personal.

use super::design_matrix::{DesignMatrix, Estimator};
use super::posterior::GazeEstimate;
use super::regression::{Freedom, Regression};
use super::time_steps::TimeStep;
use super::trust::Diagnostics;
use super::{FROZEN_RAD, Solved, Solver};
use crate::calibration::Reason;
use crate::geometry::Screen;
use crate::mapping::Parameters;
use crate::mapping::linear::features::feature_vector;
use crate::sample::Sample;

/// No tracker reports a head nearer or further than this, or a larger feature.
const DISTANCES_MM: std::ops::Range<f32> = 100.0..3000.0;
const LARGEST_FEATURE: f32 = 4.0;

pub(super) struct Webcam<'a> {
    pub screen: &'a Screen,
}

impl Solver for Webcam<'_> {
    type State = Estimator;

    fn reads(&self, sample: &Sample) -> bool {
        sample.webcam().is_some_and(|features| {
            DISTANCES_MM.contains(&features.head.position.z)
                && feature_vector(features).iter().all(|value| value.abs() < LARGEST_FEATURE)
        })
    }

    fn solve(
        &self,
        steps: &[&TimeStep],
        samples: &[&Sample],
        from: Option<Solved<Estimator>>,
    ) -> Result<Solved<Estimator>, Reason> {
        let regression = Regression::new(self.screen, steps, samples)?;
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
            .flat_map(|chunk| DesignMatrix::new(self.screen, chunk).estimates(estimator))
            .collect()
    }

    /// Noisy features make the folds disagree, and little information leaves gain and offset
    /// unsure. The two factors were fitted to spliced and simulated sessions.
    fn expected_error_deg(&self, diagnostics: &Diagnostics) -> f64 {
        (2.64 * diagnostics.scatter_deg.powi(2) + 63.0 / diagnostics.information.sqrt()).sqrt()
    }

    fn parameters(&self, estimator: &Estimator) -> Parameters {
        Parameters::Linear(estimator.model())
    }
}
