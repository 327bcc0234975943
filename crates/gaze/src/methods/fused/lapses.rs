//! Stretches in which the person plainly did not watch. They would mislead a fit, so they stay out.

use nalgebra::Vector2;

use super::posterior::{GazeEstimate, Likelihood};
use super::time_steps::{self, TimeStep};
use super::{SHORTEST_READY_MS, refreshes, rough};
use crate::geometry::{Screen, ScreenMm};
use crate::mapping::linear::angles_from_point;
use crate::methods::thin;
use crate::statistics::{mean, population_covariance};

const STRETCH_MS: f64 = 5000.0;
/// Stretches whose gaze has this near the same offset from their maps agree on the calibration.
const AGREEMENT_RAD: f64 = 4.0_f64.to_radians();
/// How much a stretch that does not agree with an offset still speaks for it, if it would then be
/// on the screen or below it. People look at a keyboard or a phone, but hardly ever above.
const ON_SCREEN: f64 = 0.6;
const BELOW_SCREEN: f64 = 0.45;
/// A stare is this many stretches in which the gaze, averaged over half seconds, spreads less.
const STARE_STRETCHES: usize = 3;
const STARE_RAD: f64 = 1.7_f64.to_radians();
const AVERAGED_MS: f64 = 500.0;
/// The warm-up is judged in longer stretches, since those who follow it also glance about.
const WARMUP_STRETCH_MS: f64 = 10_000.0;
/// Once a stretch of warm-up was followed for this share of its time, the fit is good enough to
/// tell that another was ignored, if it has less than the second share of that.
const SURELY_FOLLOWED: f64 = 0.4;
const IGNORED: f64 = 0.4;

/// An average person's weights can put a look at the screen's edge this far beyond it.
const PAST_SCREEN_RAD: f64 = 2.0_f64.to_radians();
/// The fit's own allowance for looks away covers up to this share of the time.
const FEW_GLANCES: f64 = 0.06;

type Stretch<'a> = &'a [(&'a TimeStep, GazeEstimate)];

fn stretches<'a>(all: Stretch<'a>, length_ms: f64) -> Vec<Stretch<'a>> {
    let number = |step: &TimeStep| ((step.time_ms / length_ms).floor(), step.is_in_warmup());
    all.chunk_by(|a, b| number(a.0) == number(b.0)).collect()
}

fn mean_rad(stretch: Stretch) -> Vector2<f64> {
    mean(stretch.iter().map(|(_, estimate)| estimate.angles_rad))
}

/// Drops stares, and looks away from the screen. The `estimates` may have any offset.
pub(super) fn drop_absences(
    steps: &mut Vec<TimeStep>,
    screen: &Screen,
    estimates: &[GazeEstimate],
) {
    let pairs: Vec<_> = steps.iter().zip(estimates.iter().copied()).collect();
    let stretches = stretches(&pairs, STRETCH_MS);
    let stares = stares(&stretches);
    let lapses =
        away(screen, &stretches).into_iter().zip(stares).map(|(away, stare)| away || stare);
    let lapses = by_step(&stretches, lapses);
    leave_out(steps, &lapses);
}

/// Drops single looks past the screen, if there are many. The fit would fold them inwards.
pub(super) fn drop_glances(steps: &mut Vec<TimeStep>, screen: &Screen, estimates: &[GazeEstimate]) {
    let glances = |offset_rad| -> Vec<_> {
        let is_past = |at: &GazeEstimate| {
            beyond_rad(screen, at.eye, at.angles_rad - offset_rad).norm() > PAST_SCREEN_RAD
        };
        estimates.iter().map(is_past).collect()
    };
    let are_many =
        |glances: &[bool]| mean(glances.iter().map(|&glance| f64::from(glance))) > FEW_GLANCES;
    let mut offset_rad = rough::offset_rad(rough::middle(screen, &*steps), estimates);
    if !are_many(&glances(offset_rad)) {
        return;
    }
    // They have drawn the median their way, but hardly move the posterior's mean.
    let pairs: Vec<_> = steps.iter().zip(estimates).collect();
    for _ in 0..12 {
        offset_rad += 2.0
            * mean(thin(&pairs, 400).map(|&(step, &estimate)| {
                let likelihood = rough::likelihood(screen, step, estimate, offset_rad);
                estimate.angles_rad - offset_rad - likelihood.posterior(&step.map).mean_rad
            }));
    }
    let glances = glances(offset_rad);
    if are_many(&glances) {
        leave_out(steps, &glances);
    }
}

/// How far a gaze from `eye` is outside the screen.
fn beyond_rad(screen: &Screen, eye: ScreenMm, gaze_rad: Vector2<f64>) -> Vector2<f64> {
    let corners = [ScreenMm::default(), ScreenMm::new(screen.width_mm, screen.height_mm, 0.0)];
    let [from, to] = corners.map(|corner| angles_from_point(eye, corner));
    gaze_rad - gaze_rad.sup(&from).inf(&to)
}

/// Drops the stretches of warm-up that were ignored, if others were followed.
pub(super) fn drop_ignored_warmup(
    steps: &mut Vec<TimeStep>,
    screen: &Screen,
    estimates: &[GazeEstimate],
    noise_rad: Vector2<f64>,
) {
    let in_refresh = refreshes::mark(steps, estimates);
    let pairs: Vec<_> = steps.iter().zip(estimates.iter().copied()).collect();
    let stretches = stretches(&pairs, WARMUP_STRETCH_MS);
    let followed = |stretch: &Stretch| {
        let chances = stretch.iter().map(|&(step, estimate)| {
            step.chance_on_warmup(&Likelihood::new(screen, &step.map, estimate, noise_rad))
        });
        stretch[0].0.is_in_warmup().then(|| mean(chances))
    };
    let shares: Vec<_> = stretches.iter().map(followed).collect();
    let best = shares.iter().flatten().copied().fold(0.0, f64::max);
    let ignored = |share: f64| best > SURELY_FOLLOWED && share < IGNORED * best;
    let lapses = by_step(&stretches, shares.iter().map(|share| share.is_some_and(ignored)));
    leave_out(
        steps,
        &Vec::from_iter(lapses.iter().zip(in_refresh).map(|(lapse, kept)| *lapse && !kept)),
    );
}

fn by_step(stretches: &[Stretch], lapses: impl Iterator<Item = bool>) -> Vec<bool> {
    stretches.iter().zip(lapses).flat_map(|(stretch, lapse)| vec![lapse; stretch.len()]).collect()
}

/// With too little left, all stays, and the fit's own checks say what is wrong with it.
fn leave_out(steps: &mut Vec<TimeStep>, lapses: &[bool]) {
    let left = steps.iter().zip(lapses).filter(|(_, lapse)| !**lapse);
    if time_steps::viewing_ms(left.map(|(step, _)| step)) >= SHORTEST_READY_MS {
        let mut lapses = lapses.iter();
        steps.retain(|_| lapses.next() == Some(&false));
    }
}

fn stares(stretches: &[Stretch]) -> Vec<bool> {
    let averaged = |&stretch| self::stretches(stretch, AVERAGED_MS).into_iter().map(mean_rad);
    let points: Vec<Vec<_>> = stretches.iter().map(|each| averaged(each).collect()).collect();
    let mut stares = vec![false; stretches.len()];
    for (first, window) in points.windows(STARE_STRETCHES).enumerate() {
        let window = window.concat();
        let mut steps = stretches[first..first + STARE_STRETCHES].iter().copied().flatten();
        let is_asked_for = steps.any(|(step, _)| step.is_on_cross());
        if !is_asked_for && population_covariance(&window, &window).trace() < STARE_RAD.powi(2) {
            stares[first..first + STARE_STRETCHES].fill(true);
        }
    }
    stares
}

/// A stretch's mean gaze, and its offset from its maps.
struct Seen<'a> {
    screen: &'a Screen,
    eye: ScreenMm,
    gaze_rad: Vector2<f64>,
    offset_rad: Vector2<f64>,
}

impl Seen<'_> {
    /// Once an offset is taken off.
    fn beyond_rad(&self, offset_rad: Vector2<f64>) -> Vector2<f64> {
        beyond_rad(self.screen, self.eye, self.gaze_rad - offset_rad)
    }

    /// How well an offset explains it, from 0 to 1.
    fn support(&self, offset_rad: Vector2<f64>) -> f64 {
        let beyond_rad = self.beyond_rad(offset_rad);
        if beyond_rad != Vector2::zeros() {
            return if beyond_rad.y > 0.0 { BELOW_SCREEN } else { 0.0 };
        }
        let apart = (self.offset_rad - offset_rad).norm() / AGREEMENT_RAD;
        ON_SCREEN + (1.0 - ON_SCREEN) * (-0.5 * apart * apart).exp()
    }
}

/// Whether each stretch's mean gaze is off the screen, under the offset that most of them agree on.
fn away(screen: &Screen, stretches: &[Stretch]) -> Vec<bool> {
    let seen = stretches.iter().map(|stretch| {
        let (eye, gaze_rad) = (stretch[stretch.len() / 2].1.eye, mean_rad(stretch));
        let middle = rough::middle(screen, stretch.iter().map(|(step, _)| *step));
        Seen { screen, eye, gaze_rad, offset_rad: gaze_rad - angles_from_point(eye, middle) }
    });
    let seen: Vec<_> = seen.collect();
    let support = |offset| (seen.iter().map(|each| each.support(offset)).sum::<f64>(), offset);
    let candidates = seen.iter().step_by(seen.len().div_ceil(200)).map(|each| each.offset_rad);
    let (_, offset_rad) =
        candidates.map(support).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    seen.iter().map(|each| each.beyond_rad(offset_rad) != Vector2::zeros()).collect()
}
