//! Cross-validation: a fit to each of two folds, so that each can be tried on what it never saw.

use nalgebra::Vector2;

use super::posterior::GazeEstimate;
use super::time_steps::TimeStep;
use super::{Solved, Solver};
use crate::calibration::Reason;
use crate::sample::Sample;

/// The folds take turns in this many stretches. These are long, because within a few seconds
/// neither the head nor the scene changes, and one fold would learn the other by heart.
const STRETCHES: usize = 6;

pub(super) struct Folds<S: Solver> {
    /// When each stretch but the first begins.
    turns_ms: Vec<f64>,
    fits: [Solved<S::State>; 2],
}

fn fold_at(turns_ms: &[f64], time_ms: f64) -> usize {
    turns_ms.partition_point(|&turn_ms| turn_ms <= time_ms) % 2
}

impl<S: Solver> Folds<S> {
    pub fn fit(
        solver: &S,
        steps: &[TimeStep],
        samples: &[&Sample],
        from: Option<Self>,
    ) -> Result<Self, Reason> {
        let turns_ms: Vec<_> =
            (1..STRETCHES).map(|turn| steps[turn * steps.len() / STRETCHES].time_ms).collect();
        let [first, second] = from.map_or([None, None], |folds| folds.fits.map(Some));
        let fit = |fold, from| {
            let pairs = steps
                .iter()
                .zip(samples)
                .filter(|(step, _)| fold_at(&turns_ms, step.time_ms) == fold);
            let (steps, samples): (Vec<_>, Vec<&Sample>) = pairs.unzip();
            solver.solve(&steps, &samples, from)
        };
        Ok(Self { fits: [fit(0, first)?, fit(1, second)?], turns_ms })
    }

    pub fn noise_rad(&self) -> Vector2<f64> {
        (self.fits[0].noise_rad + self.fits[1].noise_rad) / 2.0
    }

    /// Each sample's estimate by the fold that it is not in.
    pub fn held_out(&self, solver: &S, samples: &[&Sample]) -> Vec<GazeEstimate> {
        let fold = |sample: &Sample| fold_at(&self.turns_ms, sample.time_ms);
        let stretches = samples.chunk_by(|a, b| fold(a) == fold(b));
        stretches
            .flat_map(|stretch| solver.estimates(&self.fits[1 - fold(stretch[0])].state, stretch))
            .collect()
    }

    /// The samples' estimates by each fold.
    pub fn each(&self, solver: &S, samples: &[&Sample]) -> [Vec<GazeEstimate>; 2] {
        self.fits.each_ref().map(|fit| solver.estimates(&fit.state, samples))
    }
}
