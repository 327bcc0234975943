//! Whether a fit can be trusted, and how far off it probably is, found without targets.

use nalgebra::Vector2;

use super::moments::{self, Moment};
use super::posterior::{Likelihood, Sight};
use super::statistics::{covariance, mean};
use crate::calibration::{ExpectedError, Reason};
use crate::geometry::Screen;

/// How many other times each moment is compared with, and how many moments at most.
const SHIFTS: usize = 40;
const MAX_TESTED: usize = 900;
/// Standard deviations above chance that count as following the stimulus.
const CONVINCING: f64 = 4.0;
/// Maps that differ from their mean by less than this share of their mass are all alike.
const MIN_VARIETY: f32 = 0.08;
/// Gaze with a smaller deviation, along either axis, cannot show its own scale.
const MIN_SPREAD_RAD: f64 = 0.025;
/// Nine true errors in ten were within these multiples of the expected one.
const INTERVAL: [f64; 2] = [0.77, 1.27];

/// What a fit shows of its own quality.
pub(super) struct Signs {
    pub doubt: Option<Reason>,
    /// How much the maps told about the held-out gaze, in nats over all steps of viewing.
    pub information: f64,
    /// How far each half's fit is from the two's mean, apart from gain and offset.
    pub scatter_deg: f64,
    /// The median step from one moment's gaze to the next, which is nearly all noise.
    pub jitter_deg: f64,
}

impl Signs {
    /// From each moment's sight by the whole fit, by each half's, and by the half it is not in.
    pub fn read(
        screen: &Screen,
        moments: &[Moment],
        whole: &[Sight],
        by_halves: &[Vec<Sight>; 2],
        held_out: &[Sight],
    ) -> Self {
        let (deviations, nats) = following(screen, moments, held_out);
        let angles: Vec<_> = whole.iter().map(|sight| sight.angles_rad).collect();
        let spread = covariance(&angles, &angles);
        let doubt =
            if variety(moments) < MIN_VARIETY || spread.diagonal().min().sqrt() < MIN_SPREAD_RAD {
                Some(Reason::TooUniformViewing)
            } else {
                (deviations < CONVINCING).then_some(Reason::UnrelatedToStimulus)
            };

        let apart = by_halves[0]
            .iter()
            .zip(&by_halves[1])
            .map(|(a, b)| (a.angles_rad - b.angles_rad) / 2.0);
        let apart: Vec<_> = apart.collect();
        let along = covariance(&apart, &angles);
        let scatter = covariance(&apart, &apart)
            - along * spread.try_inverse().unwrap_or_default() * along.transpose();
        let mut steps: Vec<_> = angles.windows(2).map(|pair| (pair[1] - pair[0]).norm()).collect();
        steps.sort_by(f64::total_cmp);
        Self {
            doubt,
            information: nats.max(0.02) * moments.iter().map(|moment| moment.worth).sum::<f64>(),
            scatter_deg: scatter.trace().max(0.0).sqrt().to_degrees(),
            jitter_deg: steps[steps.len() / 2].to_degrees(),
        }
    }
}

pub(super) fn with_interval(mean_deg: f64) -> ExpectedError {
    let [low_deg, high_deg] = INTERVAL.map(|multiple| multiple * mean_deg);
    ExpectedError { mean_deg, low_deg, high_deg }
}

fn variety(moments: &[Moment]) -> f32 {
    let some: Vec<_> = moments.iter().step_by(moments.len().div_ceil(100)).collect();
    let mean = moments::mean_map(&some);
    let moved = some.iter().map(|moment| moment.map.zip(&mean, |a, b| (a - b).max(0.0)).sum());
    moved.sum::<f32>() / some.len() as f32
}

/// The noise that explains the estimates best.
fn noise_rad(
    screen: &Screen,
    pairs: impl Iterator<Item = (usize, Sight)> + Clone,
    moments: &[Moment],
) -> Vector2<f64> {
    (0..8).fold(Vector2::repeat(0.04), |noise_rad, _| {
        let squares = pairs.clone().map(|(index, sight)| {
            let map = &moments[index].map;
            let posterior = Likelihood::new(screen, map, sight, noise_rad).posterior(map);
            (posterior.mean_rad - sight.angles_rad).map(|miss| miss * miss) + posterior.variance
        });
        mean(&squares.collect::<Vec<_>>()).map(|variance| variance.sqrt().max(0.005))
    })
}

/// By how many standard deviations the estimates suit their own moments' maps better than those
/// of other times, and by how many nats a moment. Shifting all moments together keeps the slow
/// changes of both the eye and the stimulus in what is expected by chance.
fn following(screen: &Screen, moments: &[Moment], sights: &[Sight]) -> (f64, f64) {
    let count = moments.len();
    let tested = sights.iter().copied().enumerate().step_by(count.div_ceil(MAX_TESTED));
    let noise_rad = noise_rad(screen, tested.clone(), moments);
    let shift =
        |index: usize| (count as f64 * (0.06 + 0.88 * index as f64 / (SHIFTS - 1) as f64)) as usize;
    let (mut own, mut shifted) = (0.0, [0.0; SHIFTS]);
    for (index, sight) in tested.clone() {
        let likelihood = Likelihood::new(screen, &moments[index].map, sight, noise_rad);
        let score = |shift: usize| likelihood.density(&moments[(index + shift) % count].map).ln();
        own += score(0);
        shifted.iter_mut().enumerate().for_each(|(index, sum)| *sum += score(shift(index)));
    }
    let chance = shifted.iter().sum::<f64>() / SHIFTS as f64;
    let variance =
        shifted.iter().map(|score| (score - chance).powi(2)).sum::<f64>() / (SHIFTS - 1) as f64;
    ((own - chance) / (variance + 1.0).sqrt(), (own - chance) / tested.len() as f64)
}
