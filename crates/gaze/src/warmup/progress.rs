//! Judges, while it runs, whether a warm-up has given enough for a calibration.
//!
//! It is cheap enough for the browser, and needs no server: at each stop the eye model's angles are
//! compared with the firefly's, under a gain and an offset for each axis.

use nalgebra::Vector2;

use super::path::{LEG_MS, REST_MS, position};
use crate::geometry::{Screen, ScreenRect};
use crate::mapping::linear::angles_from_point;
use crate::mapping::linear::features::combined_angles_rad;
use crate::sample::Sample;
use crate::statistics::{mean, median};

/// The eye is on a stop from this long after the firefly's arrival, to a little after it has left.
const ON_STOP_MS: std::ops::Range<f64> = 250.0..REST_MS + 150.0;
/// A stop was followed if the eyes rested this near to it.
const FOLLOWED_DEG: f64 = 3.5;
const MIN_FOLLOWED: usize = 10;
const MIN_FOLLOWED_SHARE: f64 = 0.4;
/// Eyes that show less of the firefly's movement than this did not follow it.
const MIN_GAIN: f64 = 0.25;
/// A little more than a fit needs to be ready. A frame stands for at most the second.
const MIN_TRACKED_MS: f64 = 15_500.0;
const FRAME_MS: f64 = 100.0;

/// Without a quality gate, a warm-up ends once its error is below this.
pub const GOOD_DEG: f64 = 4.0;

#[derive(Default)]
pub struct Progress {
    frames: Vec<Frame>,
    tracked_ms: f64,
}

struct Frame {
    media_ms: f64,
    sample: Sample,
}

/// Angles from the line to the camera: the firefly's, and the eye model's in each frame.
struct Stop {
    true_rad: Vector2<f64>,
    seen_rad: Vec<Vector2<f64>>,
}

impl Progress {
    /// Adds a frame that was stamped while the warm-up was at `media_ms`.
    pub fn add(&mut self, media_ms: f64, sample: Sample) {
        if sample.webcam().is_some() {
            let since_ms = self.frames.last().map_or(0.0, |last| media_ms - last.media_ms);
            self.tracked_ms += since_ms.clamp(0.0, FRAME_MS);
            self.frames.push(Frame { media_ms, sample });
        }
    }

    /// The mean error per sample on the stops that were followed, if they are enough to calibrate.
    pub fn error_deg(&self, screen: &Screen, rect: ScreenRect, lag_ms: f64) -> Option<f64> {
        let stops = self.stops(screen, rect, lag_ms);
        if self.tracked_ms < MIN_TRACKED_MS || stops.len() < MIN_FOLLOWED {
            return None;
        }
        let rests: Vec<_> =
            stops.iter().map(|stop| (stop.true_rad, middle(&stop.seen_rad))).collect();
        // Any two stops propose a line, and the one that most others are near wins.
        let pairs = rests.iter().enumerate().flat_map(|(index, a)| {
            rests[..index].iter().filter_map(move |b| Line::through(&[*a, *b]))
        });
        let near = |line: &Line| {
            let is_near = |&index: &usize| line.miss_deg(rests[index]) < FOLLOWED_DEG;
            Vec::from_iter((0..rests.len()).filter(is_near))
        };
        let agreeing = pairs.map(|line| near(&line)).max_by_key(Vec::len)?;
        let line = Line::through(&Vec::from_iter(agreeing.iter().map(|&index| rests[index])))?;
        let followed = near(&line);
        let enough = MIN_FOLLOWED.max((MIN_FOLLOWED_SHARE * stops.len() as f64) as usize);
        let misses = followed.iter().map(|&index| {
            let Stop { true_rad, seen_rad } = &stops[index];
            mean(seen_rad.iter().map(|&seen_rad| line.miss_deg((*true_rad, seen_rad))))
        });
        (followed.len() >= enough).then(|| mean(misses))
    }

    fn stops(&self, screen: &Screen, rect: ScreenRect, lag_ms: f64) -> Vec<Stop> {
        let leg = |frame: &Frame| ((frame.media_ms - lag_ms) / LEG_MS).floor();
        let stop = |frames: &[Frame]| {
            let arrival_ms = leg(&frames[0]) * LEG_MS;
            let resting = frames
                .iter()
                .filter(|frame| ON_STOP_MS.contains(&(frame.media_ms - lag_ms - arrival_ms)));
            let features: Vec<_> = resting.filter_map(|frame| frame.sample.webcam()).collect();
            let eye = screen.screen_from_camera(features.first()?.head.position);
            let place = screen.mm_from_px(rect.screen_from_stimulus(position(arrival_ms)));
            let seen = features.iter().filter_map(|features| features.estimates.as_ref());
            let seen_rad: Vec<_> =
                seen.map(|eyes| Vector2::from(combined_angles_rad(eyes)).cast()).collect();
            let true_rad = angles_from_point(eye, place) - angles_from_point(eye, screen.webcam());
            (!seen_rad.is_empty()).then_some(Stop { true_rad, seen_rad })
        };
        self.frames.chunk_by(|a, b| leg(a) == leg(b)).filter_map(stop).collect()
    }
}

fn middle(angles: &[Vector2<f64>]) -> Vector2<f64> {
    Vector2::from_fn(|axis, _| median(angles.iter().map(|each| each[axis])).unwrap_or(0.0))
}

/// seen = gain × true + offset, on each axis.
struct Line {
    gain: Vector2<f64>,
    offset_rad: Vector2<f64>,
}

type Pair = (Vector2<f64>, Vector2<f64>);

impl Line {
    /// By least squares. The horizontal gain may have either sign, since some cameras mirror.
    fn through(pairs: &[Pair]) -> Option<Self> {
        let true_rad = mean(pairs.iter().map(|pair| pair.0));
        let seen_rad = mean(pairs.iter().map(|pair| pair.1));
        let with_true = |other: fn(&Pair) -> Vector2<f64>| {
            mean(pairs.iter().map(|pair| (pair.0 - true_rad).component_mul(&other(pair))))
        };
        let gain = with_true(|pair| pair.1).component_div(&with_true(|pair| pair.0));
        let is_human = |gain: f64| (MIN_GAIN..2.0).contains(&gain);
        (is_human(gain.x.abs()) && is_human(gain.y))
            .then(|| Self { gain, offset_rad: seen_rad - gain.component_mul(&true_rad) })
    }

    fn miss_deg(&self, (true_rad, seen_rad): Pair) -> f64 {
        ((seen_rad - self.offset_rad).component_div(&self.gain) - true_rad).norm().to_degrees()
    }
}
