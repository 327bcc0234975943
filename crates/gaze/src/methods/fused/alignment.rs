//! Whether a webcam's samples are mirrored or far out of time. A fit cannot find its way from either,
//! so an average person's estimates are first tried against the maps under each guess.

use super::features::Features;
use super::posterior::GazeEstimate;
use super::time_steps::{self, TimeStep};
use super::webcam::Webcam;
use super::{Solver, lag, rough};
use crate::geometry::{Screen, ScreenMm};
use crate::methods::thin;
use crate::sample::Sample;
use crate::statistics::{mean, variance};
use crate::viewing::Viewing;

const MAX_STEPS: usize = 360;
/// Time steps this close err together, so their evidence is summed into one observation.
const BLOCK_MS: f64 = 1500.0;
const MIN_BLOCKS: usize = 6;
/// Student's t by which one guess must beat another.
const CONVINCING: f64 = 3.0;
/// Lags are tried in these steps. Those of `USUAL` are left to the fit's own, finer search.
const LAG_STEP_MS: f64 = 100.0;
const USUAL: [i32; 3] = [0, 1, 2];
const TRIED: std::ops::RangeInclusive<i32> = -10..=16;
const FITTED: std::ops::RangeInclusive<i32> = -1..=10;
/// The start and the end of a viewing may differ by less than so many steps of lag.
const MAX_DRIFT: i32 = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Alignment {
    pub mirrored: bool,
    /// To a tenth of a second, if it is past the usual.
    pub(super) long_lag_ms: Option<f64>,
    pub(super) clocks_disagree: bool,
}

/// A guess at the lag, with each block's log-likelihood under it.
type Guess = (i32, Vec<f64>);

pub fn align(viewing: &Viewing) -> Alignment {
    let screen = &viewing.screen;
    let solver = Webcam { screen, features: Features::of(viewing) };
    let watched = super::watched(&solver, viewing);
    if watched.is_empty() || !screen.is_plausible() {
        return Alignment::default();
    }
    let steps = time_steps::choose(viewing, &Vec::from_iter(thin(&watched, MAX_STEPS).copied()));
    if steps.is_empty() {
        return Alignment::default();
    }
    let trial = Trial::new(&solver, &steps, &watched);
    let either_way = [false, true]
        .map(|mirrored| Vec::from_iter([1, 4, 7, 10].map(|lag| trial.guess(lag, mirrored))));
    let whole = 0..either_way[0][0].1.len();
    let [plain, mirrored] = either_way.each_ref().map(|guesses| best(guesses, &whole));
    let mirrored = beats(mirrored, plain, &whole);

    let guesses: Vec<_> = TRIED.map(|lag| trial.guess(lag, mirrored)).collect();
    let usual = best(guesses.iter().filter(|guess| USUAL.contains(&guess.0)), &whole);
    let lag = Some(best(&guesses, &whole)).filter(|found| beats(found, usual, &whole));
    let lag = lag.map(|found| found.0);
    let (start, end) = (0..whole.end / 3, whole.end - whole.end / 3..whole.end);
    let (early, late) = (best(&guesses, &start), best(&guesses, &end));
    let drifts = (early.0 - late.0).abs() >= MAX_DRIFT
        && beats(early, late, &start)
        && beats(late, early, &end);
    Alignment {
        mirrored,
        long_lag_ms: lag.filter(|&lag| lag > 0).map(|lag| f64::from(lag) * LAG_STEP_MS),
        clocks_disagree: drifts || lag.is_some_and(|lag| !FITTED.contains(&lag)),
    }
}

type Blocks = std::ops::Range<usize>;

fn best<'a>(guesses: impl IntoIterator<Item = &'a Guess>, blocks: &Blocks) -> &'a Guess {
    let total = |guess: &Guess| guess.1[blocks.clone()].iter().sum::<f64>();
    guesses.into_iter().max_by(|a, b| total(a).total_cmp(&total(b))).expect("some were tried")
}

fn beats(one: &Guess, other: &Guess, blocks: &Blocks) -> bool {
    let gains = || blocks.clone().map(|block| one.1[block] - other.1[block]);
    blocks.len() >= MIN_BLOCKS
        && mean(gains()) > CONVINCING * (variance(gains()) / blocks.len() as f64).sqrt()
}

struct Trial<'a> {
    solver: &'a Webcam<'a>,
    steps: &'a [TimeStep],
    watched: &'a [&'a Sample],
    /// Of the mean map.
    middle: ScreenMm,
}

impl<'a> Trial<'a> {
    fn new(solver: &'a Webcam<'a>, steps: &'a [TimeStep], watched: &'a [&'a Sample]) -> Self {
        Self { solver, steps, watched, middle: rough::middle(solver.screen, steps) }
    }

    fn guess(&self, lag: i32, mirrored: bool) -> Guess {
        let Self { solver, steps, watched, middle } = *self;
        let samples = lag::nearest_samples(steps, watched, f64::from(lag) * LAG_STEP_MS);
        let mut estimates = solver.estimates(&solver.average(), &samples);
        if mirrored {
            estimates.iter_mut().for_each(|estimate| mirror(solver.screen, estimate));
        }
        let offset_rad = rough::offset_rad(middle, &estimates);
        let score = |(step, estimate): (&TimeStep, GazeEstimate)| {
            let likelihood = rough::likelihood(solver.screen, step, estimate, offset_rad);
            ((step.time_ms / BLOCK_MS).floor(), likelihood.density(&step.map).ln())
        };
        let scores: Vec<_> = steps.iter().zip(estimates).map(score).collect();
        let blocks = scores.chunk_by(|a, b| a.0 == b.0);
        (lag, blocks.map(|block| block.iter().map(|(_, score)| score).sum()).collect())
    }
}

fn mirror(screen: &Screen, GazeEstimate { eye, angles_rad }: &mut GazeEstimate) {
    (eye.x, angles_rad.x) = (screen.width_mm - eye.x, -angles_rad.x);
}
