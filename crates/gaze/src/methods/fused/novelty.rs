//! How unlike the fitted frames other frames are.

use nalgebra::{Matrix2, Vector2, Vector3};

use super::Solver;
use super::posterior::GazeEstimate;
use crate::calibration::Stretch;
use crate::geometry::Screen;
use crate::mapping::linear::angles_from_point;
use crate::methods::thin;
use crate::sample::Sample;
use crate::statistics::{mean, median, population_covariance as covariance, quantile};
use crate::viewing::Viewing;

/// With fewer other frames than this, the fitted ones stand in for them.
const MIN_FRAMES: usize = 20;
const MAX_FRAMES: usize = 1000;
const STRETCH_MS: f64 = 3000.0;
const FRAMES_PER_STRETCH: usize = 20;
/// Leaning changes the distance by up to this share, and the geometry allows for it.
const LEANING: f64 = 0.1;
/// A head has moved once it is this far outside its usual places: sideways and up or down, as a
/// share of its distance, and in the logarithm of that distance.
const MOVED: Vector3<f64> = Vector3::new(0.12, 0.12, 0.15);
/// The eyes look different once they depart this much further than the fitted frames do, or the eye
/// model is this much less sure of them.
const CHANGED_DEG: f64 = 2.0;
const CHANGED_DOUBT: f64 = 1.5;

pub(super) struct Novelty {
    /// How far the fit's estimates depart from an average person's: the median miss of the straight
    /// line that relates the two in the fitted frames. Under a new light or posture, the person's
    /// own weights meet features that they did not learn from, and it grows.
    pub departure_deg: f64,
    /// How far off the gaze is if the head only seems nearer or further, because the camera zoomed.
    pub scale_deg: f64,
    /// The eye model's median deviation, over that in the fitted frames. At least 1.
    pub doubt: f64,
    moved: bool,
}

/// What the fitted frames are like.
pub(super) struct Familiar<'a, S: Solver> {
    solver: &'a S,
    screen: &'a Screen,
    states: (&'a S::State, S::State),
    fitted: &'a [&'a Sample],
    line: (Matrix2<f64>, Vector2<f64>),
    /// Nine tenths of the head's [`place`]s are between these.
    places: [Vector3<f64>; 2],
    deviation_rad: Option<f64>,
}

impl<'a, S: Solver> Familiar<'a, S> {
    pub fn new(
        solver: &'a S,
        screen: &'a Screen,
        state: &'a S::State,
        fitted: &'a [&'a Sample],
    ) -> Self {
        let (average, estimates) = (solver.average(), solver.estimates(state, fitted));
        let (own, usual) = (angles(&estimates), angles(&solver.estimates(&average, fitted)));
        let slope =
            covariance(&usual, &own) * covariance(&own, &own).try_inverse().unwrap_or_default();
        Self {
            solver,
            screen,
            states: (state, average),
            fitted,
            line: (slope, mean(usual) - slope * mean(own)),
            places: [0.05, 0.95].map(|share| place(screen, &estimates, share)),
            deviation_rad: deviation_rad(fitted),
        }
    }

    /// That of the frames in which nothing was shown that may fit a calibration.
    pub fn unfitted(&self, viewing: &Viewing) -> Novelty {
        let unshown = |sample: &&Sample| viewing.presentation_at(sample.time_ms).is_none();
        let others: Vec<_> = self.readable(viewing).filter(unshown).collect();
        self.novelty(if others.len() < MIN_FRAMES { self.fitted } else { &others }, MAX_FRAMES)
    }

    pub fn stretches(
        &self,
        viewing: &Viewing,
        expected_error_deg: impl Fn(&Novelty) -> f64,
    ) -> Vec<Stretch> {
        let usual_deg = self.novelty(self.fitted, MAX_FRAMES).departure_deg;
        let stretch = |samples: &[&Sample]| {
            let novelty = self.novelty(samples, FRAMES_PER_STRETCH);
            Stretch {
                start_ms: samples[0].time_ms,
                end_ms: samples[samples.len() - 1].time_ms,
                expected_error_deg: (expected_error_deg(&novelty) as f32 * 100.0).round() / 100.0,
                moved: novelty.moved,
                appearance_changed: novelty.departure_deg > usual_deg + CHANGED_DEG
                    || novelty.doubt > CHANGED_DOUBT,
            }
        };
        let number = |sample: &Sample| (sample.time_ms / STRETCH_MS).floor();
        let samples: Vec<_> = self.readable(viewing).collect();
        samples.chunk_by(|a, b| number(a) == number(b)).map(stretch).collect()
    }

    fn readable<'v>(&self, viewing: &'v Viewing) -> impl Iterator<Item = &'v Sample> {
        viewing.samples.iter().filter(|sample| sample.is_finite() && self.solver.reads(sample))
    }

    fn novelty(&self, samples: &[&Sample], limit: usize) -> Novelty {
        let samples: Vec<_> = thin(samples, limit).copied().collect();
        let own = self.solver.estimates(self.states.0, &samples);
        let usual = self.solver.estimates(&self.states.1, &samples);
        let ((slope, intercept), [low, high]) = (self.line, self.places);
        let misses = (own.iter().zip(usual))
            .map(|(own, usual)| (usual.angles_rad - slope * own.angles_rad - intercept).norm());
        let here = place(self.screen, &own, 0.5);
        let beyond = (here - here.sup(&low).inf(&high)).abs();
        let from_camera = |at: &GazeEstimate| {
            (at.angles_rad - angles_from_point(at.eye, self.screen.webcam())).norm()
        };
        let reach_deg = mean(own.iter().map(from_camera)).to_degrees();
        let doubt = deviation_rad(&samples).zip(self.deviation_rad).map(|(now, usual)| now / usual);
        Novelty {
            departure_deg: median(misses).unwrap_or(0.0).to_degrees(),
            scale_deg: (beyond.z - LEANING).max(0.0) * reach_deg,
            doubt: doubt.unwrap_or(1.0).max(1.0),
            moved: beyond.iter().zip(&MOVED).any(|(beyond, limit)| beyond > limit),
        }
    }
}

fn angles(estimates: &[GazeEstimate]) -> Vec<Vector2<f64>> {
    estimates.iter().map(|estimate| estimate.angles_rad).collect()
}

/// A quantile of the head's direction from the camera, and of the logarithm of its distance.
fn place(screen: &Screen, estimates: &[GazeEstimate], share: f64) -> Vector3<f64> {
    let place = |&GazeEstimate { eye, .. }: &GazeEstimate| {
        angles_from_point(eye, screen.webcam()).push(eye.z.ln())
    };
    let places: Vec<_> = estimates.iter().map(place).collect();
    Vector3::from_fn(|axis, _| {
        quantile(&mut Vec::from_iter(places.iter().map(|at| at[axis])), share).unwrap_or(0.0)
    })
}

fn deviation_rad(samples: &[&Sample]) -> Option<f64> {
    median(samples.iter().filter_map(|sample| Some(sample.webcam()?.variance()?.sqrt())))
}
