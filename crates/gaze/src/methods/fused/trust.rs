//! Whether a fit can be trusted, and how far off it probably is, found without targets.

use nalgebra::Vector2;

use super::posterior::{GazeEstimate, Likelihood};
use super::time_steps::{self, TimeStep};
use crate::calibration::{ExpectedError, Reason};
use crate::geometry::Screen;
use crate::statistics::{mean, median, population_covariance as covariance, variance};

/// How many other times each time step is compared with, and how many time steps at most.
const SHIFTS: usize = 40;
const MAX_TESTED: usize = 900;
/// Standard deviations above chance that count as following the stimulus.
const CONVINCING: f64 = 4.0;
/// Leaving lapses out gives chance more room, so it takes up to this many more.
const FOR_LAPSES: f64 = 2.5;
/// Maps that differ from their mean by less than this share of their mass are all alike.
const MIN_VARIETY: f32 = 0.08;
/// Gaze with a smaller deviation, along either axis, cannot show its own scale.
const MIN_SPREAD_RAD: f64 = 0.025;
/// Nine true errors in ten were within these multiples of the expected one.
const INTERVAL: [f64; 2] = [0.75, 1.25];

/// What a fit shows of its own quality.
pub(super) struct Diagnostics {
    pub doubt: Option<Reason>,
    /// How much the maps told about the held-out gaze, in nats over all the viewing.
    pub information: f64,
    /// How far each fold's fit is from the two's mean, apart from gain and offset.
    pub scatter_deg: f64,
    /// The median jump from one time step's gaze to the next, which is nearly all noise.
    pub jitter_deg: f64,
}

impl Diagnostics {
    /// From each time step's estimate by the whole fit, by each fold's, and by the other fold's.
    /// `left_out` is the share of the viewing that was dropped as lapses.
    pub fn read(
        screen: &Screen,
        steps: &[TimeStep],
        whole: &[GazeEstimate],
        by_folds: &[Vec<GazeEstimate>; 2],
        held_out: &[GazeEstimate],
        left_out: f64,
    ) -> Self {
        let (deviations, nats) = following(screen, steps, held_out);
        let angles: Vec<_> = whole.iter().map(|estimate| estimate.angles_rad).collect();
        let spread = covariance(&angles, &angles);
        let doubt = if variety(steps) < MIN_VARIETY
            || spread.diagonal().min().sqrt() < MIN_SPREAD_RAD
        {
            Some(Reason::TooUniformViewing)
        } else {
            (deviations < CONVINCING + FOR_LAPSES * left_out).then_some(Reason::UnrelatedToStimulus)
        };

        let apart =
            by_folds[0].iter().zip(&by_folds[1]).map(|(a, b)| (a.angles_rad - b.angles_rad) / 2.0);
        let apart: Vec<_> = apart.collect();
        let along = covariance(&apart, &angles);
        let scatter = covariance(&apart, &apart)
            - along * spread.try_inverse().unwrap_or_default() * along.transpose();
        let jumps_rad = angles.windows(2).map(|pair| (pair[1] - pair[0]).norm());
        Self {
            doubt,
            information: nats.max(0.02) * steps.iter().map(|step| step.weight).sum::<f64>(),
            scatter_deg: scatter.trace().max(0.0).sqrt().to_degrees(),
            jitter_deg: median(jumps_rad).unwrap_or(0.0).to_degrees(),
        }
    }
}

pub(super) fn with_interval(mean_deg: f64) -> ExpectedError {
    let [low_deg, high_deg] = INTERVAL.map(|multiple| multiple * mean_deg);
    ExpectedError { mean_deg, low_deg, high_deg }
}

fn variety(steps: &[TimeStep]) -> f32 {
    let some: Vec<_> = steps.iter().step_by(steps.len().div_ceil(100)).collect();
    let usual = time_steps::mean_map(&some);
    mean(some.iter().map(|step| step.map.zip(&usual, |a, b| (a - b).max(0.0)).sum()))
}

/// The noise that explains the estimates best.
fn noise_rad(
    screen: &Screen,
    pairs: impl Iterator<Item = (usize, GazeEstimate)> + Clone,
    steps: &[TimeStep],
) -> Vector2<f64> {
    (0..8).fold(Vector2::repeat(0.04), |noise_rad, _| {
        let squares = pairs.clone().map(|(index, estimate)| {
            let map = &steps[index].map;
            let posterior = Likelihood::new(screen, map, estimate, noise_rad).posterior(map);
            (posterior.mean_rad - estimate.angles_rad).map(|miss| miss * miss) + posterior.variance
        });
        mean(squares).map(|variance| variance.sqrt().max(0.005))
    })
}

/// By how many standard deviations the estimates suit their own time steps' maps better than those
/// of other times, and by how many nats a time step. Shifting them all together keeps the slow
/// changes of both the eye and the stimulus in what is expected by chance.
fn following(screen: &Screen, steps: &[TimeStep], estimates: &[GazeEstimate]) -> (f64, f64) {
    let count = steps.len();
    let tested = estimates.iter().copied().enumerate().step_by(count.div_ceil(MAX_TESTED));
    let noise_rad = noise_rad(screen, tested.clone(), steps);
    let shift =
        |index: usize| (count as f64 * (0.06 + 0.88 * index as f64 / (SHIFTS - 1) as f64)) as usize;
    let (mut own, mut shifted) = (0.0, [0.0; SHIFTS]);
    for (index, estimate) in tested.clone() {
        let likelihood = Likelihood::new(screen, &steps[index].map, estimate, noise_rad);
        let score = |shift: usize| likelihood.density(&steps[(index + shift) % count].map).ln();
        own += score(0);
        shifted.iter_mut().enumerate().for_each(|(index, sum)| *sum += score(shift(index)));
    }
    let chance = mean(shifted);
    ((own - chance) / (variance(shifted) + 1.0).sqrt(), (own - chance) / tested.len() as f64)
}
