//! Two fits, each to half of the viewing, so that each can be tried on what it never saw.

use nalgebra::Vector2;

use super::moments::Moment;
use super::posterior::Sight;
use super::{Solved, Solver};
use crate::calibration::Reason;
use crate::sample::Sample;

/// The halves take turns in this many stretches. These are long, because within a few seconds
/// neither the head nor the scene changes, and one half would learn the other by heart.
const STRETCHES: usize = 6;

pub(super) struct Halves<S: Solver> {
    /// When each stretch but the first begins.
    turns_ms: Vec<f64>,
    fits: [Solved<S::State>; 2],
}

fn half_at(turns_ms: &[f64], time_ms: f64) -> usize {
    turns_ms.partition_point(|&turn_ms| turn_ms <= time_ms) % 2
}

impl<S: Solver> Halves<S> {
    pub fn fit(
        solver: &S,
        moments: &[Moment],
        samples: &[&Sample],
        from: Option<Self>,
    ) -> Result<Self, Reason> {
        let turns_ms: Vec<_> =
            (1..STRETCHES).map(|turn| moments[turn * moments.len() / STRETCHES].time_ms).collect();
        let [first, second] = from.map_or([None, None], |halves| halves.fits.map(Some));
        let fit = |half, from| {
            let pairs = moments
                .iter()
                .zip(samples)
                .filter(|(moment, _)| half_at(&turns_ms, moment.time_ms) == half);
            let (moments, samples): (Vec<_>, Vec<&Sample>) = pairs.unzip();
            solver.solve(&moments, &samples, from)
        };
        Ok(Self { fits: [fit(0, first)?, fit(1, second)?], turns_ms })
    }

    pub fn noise_rad(&self) -> Vector2<f64> {
        (self.fits[0].noise_rad + self.fits[1].noise_rad) / 2.0
    }

    /// Each sample's sight by the half that it is not in.
    pub fn held_out(&self, solver: &S, samples: &[&Sample]) -> Vec<Sight> {
        let half = |sample: &Sample| half_at(&self.turns_ms, sample.time_ms);
        let stretches = samples.chunk_by(|a, b| half(a) == half(b));
        stretches
            .flat_map(|stretch| solver.sights(&self.fits[1 - half(stretch[0])].state, stretch))
            .collect()
    }

    /// The samples' sights by each half.
    pub fn each(&self, solver: &S, samples: &[&Sample]) -> [Vec<Sight>; 2] {
        self.fits.each_ref().map(|fit| solver.sights(&fit.state, samples))
    }
}
