//! Whether calibrating on natural viewing hides or invents differences between groups.

use rand::prelude::*;
use rayon::prelude::*;
use tacit_gaze::attention::{ContentFrame, ContentMaps, Grid};
use tacit_gaze::geometry::{ScreenPx, StimulusPoint};
use tacit_gaze::statistics::{mean, student_975, variance};
use tacit_gaze::viewing::Target;
use tacit_gaze::{Calibration, Method, Viewing};
use tacit_sim::{LAPTOP, WebcamSubject};

use tacit_bench_science::session::{Session, fit, video};

const TRIAL_MS: f64 = 30_000.0;

/// A group's way of seeing the warm-up, a video that all see, and a trial with two regions.
#[derive(Clone, Copy)]
pub struct Group {
    /// The share of the trial's fixations that go to the left region.
    pub left_share: f64,
    /// Added to every fixation in the video, as a fraction of the screen's width.
    pub video_bias: f64,
    /// The same in the trial.
    pub trial_bias: f64,
    pub warmup: bool,
    pub salient_on_left: bool,
    /// Whether the trial enters the fit, which by default it does not.
    pub fit_trial: bool,
}

pub const PLAIN: Group = Group {
    left_share: 0.5,
    video_bias: 0.0,
    trial_bias: 0.0,
    warmup: true,
    salient_on_left: true,
    fit_trial: false,
};

/// Two groups, of which the second looks further left in all free viewing.
pub const BIASED: [Group; 2] = [PLAIN, Group { video_bias: -0.05, trial_bias: -0.05, ..PLAIN }];
/// Two groups that look at the trial alike, though the second looked further left in the video.
pub const BIASED_IN_VIDEO: [Group; 2] = [PLAIN, Group { video_bias: -0.05, ..PLAIN }];
/// Two groups that look at the trial alike, though it is salient on opposite sides and is fitted.
pub const OTHER_PICTURES: [Group; 2] = [
    Group { fit_trial: true, ..PLAIN },
    Group { fit_trial: true, salient_on_left: false, ..PLAIN },
];

/// One person's results in the trial.
#[derive(Clone, Copy)]
pub struct Measures {
    /// The share of samples on the screen's left half.
    pub left_share: f64,
    pub mean_x_px: f64,
}

impl Group {
    /// By `fused`, and by a calibration on true labels.
    fn person(self, seed: u64) -> [Measures; 2] {
        let session = Session::new(seed);
        let session = if self.warmup { session.warmup(0.7) } else { session };
        let mut session =
            session.video_with(60.0, false, |_, fixation| fixation.point.x += self.video_bias);
        let mut random = StdRng::seed_from_u64(seed);
        let trial = session.path.wander(TRIAL_MS, |_| {
            let side = if random.random::<f64>() < self.left_share { 0.3 } else { 0.7 };
            let [x, y] = [side + self.trial_bias, 0.5]
                .map(|middle| middle + random.random_range(-0.06..0.06));
            LAPTOP.rect().screen_from_stimulus(StimulusPoint::new(x, y))
        });
        if self.fit_trial {
            let column = if self.salient_on_left { 9.1 } else { 21.9 };
            let saliency = Grid::from_fn(32, 20, |x, y| {
                (-((x as f32 - column).powi(2) + (y as f32 - 9.5).powi(2)) / 18.0).exp()
            });
            session.shown.push((
                video(ContentMaps::new(vec![ContentFrame::new(0.0, &saliency, Vec::new())])),
                trial.clone(),
            ));
        }
        let mut subject = WebcamSubject::new(seed);
        subject.camera.rate_hz = 15.0;
        let recording = subject.record(&session.path);
        let labels = recording.during(0.0..trial.start).map(|(sample, truth)| Target {
            start_ms: sample.time_ms,
            end_ms: sample.time_ms + 1.0,
            point: truth.gaze,
        });
        let labelled = Viewing { calibration_targets: labels.collect(), ..recording.viewing() };
        let measure = |calibration: Calibration| {
            let gaze = recording
                .during(trial.clone())
                .filter_map(|(sample, _)| calibration.gaze(sample).point());
            let xs: Vec<f64> = gaze.map(|ScreenPx { x, .. }| x).collect();
            Measures {
                left_share: mean(xs.iter().map(|&x| f64::from(x < LAPTOP.centre().x))),
                mean_x_px: mean(xs),
            }
        };
        [session.fused(&recording), fit(Method::Explicit, &labelled)].map(measure)
    }

    fn people(self, seeds: std::ops::Range<u64>) -> Vec<[Measures; 2]> {
        seeds.into_par_iter().map(|seed| self.person(seed)).collect()
    }
}

/// The difference between two groups of the same `count` people, by `fused` and by true labels.
pub fn difference(groups: [Group; 2], count: u64, measure: fn(Measures) -> f64) -> [f64; 2] {
    let [a, b] = groups.map(|group| group.people(0..count));
    [0, 1].map(|by| mean(a.iter().zip(&b).map(|(a, b)| measure(a[by]) - measure(b[by]))))
}

pub fn without_warmup(groups: [Group; 2]) -> [Group; 2] {
    groups.map(|group| Group { warmup: false, ..group })
}

/// The share of studies, of `size` people a group, in which a t-test at 5% finds a difference in
/// the trial's mean gaze, by `fused` and by true labels. Studies are drawn from one pool of people,
/// each of whom is simulated in both groups. The groups must differ in something that the fit sees,
/// or else this tests only the t-test.
pub fn findings(groups: [Group; 2], pool: u64, size: usize) -> [f64; 2] {
    let people = groups.map(|group| group.people(0..pool));
    let critical_t = student_975(2 * size - 2);
    [0, 1].map(|by| {
        let (mut random, mut order) = (StdRng::seed_from_u64(1), Vec::from_iter(0..pool as usize));
        mean((0..4000).map(|_| {
            order.shuffle(&mut random);
            let [a, b] = [0, 1].map(|group| {
                let drawn = order[group * size..][..size].iter();
                let values = drawn.map(|&person| people[group][person][by].mean_x_px);
                (mean(values.clone()), variance(values) / size as f64)
            });
            f64::from((a.0 - b.0).abs() / (a.1 + b.1).sqrt() > critical_t)
        }))
    })
}
