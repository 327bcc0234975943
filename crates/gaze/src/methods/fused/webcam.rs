//! `fused` for a webcam, where every feature's weight is personal.

use super::frames::{Estimator, Frames};
use super::moments::Moment;
use super::posterior::Sight;
use super::regression::{Freedom, Regression};
use super::trust::Signs;
use super::{FROZEN_RAD, Solved, Solver};
use crate::calibration::Reason;
use crate::geometry::Screen;
use crate::methods::Parameters;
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
                && super::feature_vector(features).iter().all(|value| value.abs() < LARGEST_FEATURE)
        })
    }

    fn solve(
        &self,
        moments: &[&Moment],
        samples: &[&Sample],
        from: Option<Solved<Estimator>>,
    ) -> Result<Solved<Estimator>, Reason> {
        let regression = Regression::new(self.screen, moments, samples)?;
        if regression.frames.movement_rad() < FROZEN_RAD {
            return Err(Reason::FrozenEye);
        }
        let drift = from.is_some();
        let mut estimator = from.map_or_else(|| regression.start(), |solved| solved.state);
        regression.iterate(&mut estimator, 2, Freedom { weights: false, drift })?;
        regression.iterate(&mut estimator, 12, Freedom { weights: true, drift })?;
        regression.iterate(&mut estimator, 3, Freedom { weights: false, drift })?;
        Ok(Solved { noise_rad: estimator.noise_rad, state: estimator })
    }

    fn sights(&self, estimator: &Estimator, samples: &[&Sample]) -> Vec<Sight> {
        samples
            .chunks(2048)
            .flat_map(|chunk| Frames::new(self.screen, chunk).sights(estimator))
            .collect()
    }

    /// Noisy features make the halves disagree, and little information leaves gain and offset
    /// unsure. The two factors were fitted to spliced and simulated sessions.
    fn expected_error_deg(&self, signs: &Signs) -> f64 {
        (2.64 * signs.scatter_deg.powi(2) + 63.0 / signs.information.sqrt()).sqrt()
    }

    fn parameters(&self, estimator: &Estimator) -> Parameters {
        Parameters::Linear(estimator.model())
    }
}
