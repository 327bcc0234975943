//! Whether calibrating on natural viewing hides or invents differences between groups.

use rand::prelude::*;
use rayon::prelude::*;
use tacit_gaze::attention::{ContentFrame, ContentMaps, Grid};
use tacit_gaze::geometry::{ScreenPx, StimulusPoint};
use tacit_gaze::statistics::mean;
use tacit_gaze::viewing::Target;
use tacit_gaze::{Calibration, Method, Viewing};
use tacit_sim::{LAPTOP, WebcamSubject};

use tacit_bench_science::session::{Session, fit, video};

const TRIAL_MS: f64 = 30_000.0;

/// A group's way of seeing the warm-up, a video that all see, and a trial with two regions.
#[derive(Clone, Copy)]
pub struct Group {
    /// The share of the trial's looks that go to the left region.
    pub left_share: f64,
    /// Added to every free look, in the video too, as a fraction of the screen's width.
    pub bias: f64,
    pub salient_on_left: bool,
    /// Whether the trial enters the fit, which by default it does not.
    pub fit_trial: bool,
}

pub const PLAIN: Group =
    Group { left_share: 0.5, bias: 0.0, salient_on_left: true, fit_trial: false };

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
        let mut session = Session::new(seed)
            .warmup(0.7)
            .video_with(60.0, false, |_, look| look.point.x += self.bias);
        let mut random = StdRng::seed_from_u64(seed);
        let trial = session.path.wander(TRIAL_MS, |_| {
            let side = if random.random::<f64>() < self.left_share { 0.3 } else { 0.7 };
            let [x, y] =
                [side + self.bias, 0.5].map(|middle| middle + random.random_range(-0.06..0.06));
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

    pub fn people(self, seeds: std::ops::Range<u64>) -> Vec<[Measures; 2]> {
        seeds.into_par_iter().map(|seed| self.person(seed)).collect()
    }
}

/// The difference between two groups of the same `count` people, by `fused` and by true labels.
pub fn difference(groups: [Group; 2], count: u64, measure: fn(Measures) -> f64) -> [f64; 2] {
    let [a, b] = groups.map(|group| group.people(0..count));
    [0, 1].map(|by| mean(a.iter().zip(&b).map(|(a, b)| measure(a[by]) - measure(b[by]))))
}

/// The share of studies, of 20 people a group, in which a t-test at 5% finds a difference in the
/// mean gaze, when the groups see different pictures and look at them alike. Studies are drawn
/// from one pool of people, each of whom is simulated in both groups.
pub fn false_findings(pool: u64, fit_trial: bool) -> f64 {
    const GROUP: usize = 20;
    const CRITICAL_T: f64 = 2.024;
    let people = [true, false]
        .map(|salient_on_left| Group { salient_on_left, fit_trial, ..PLAIN }.people(0..pool));
    let (mut random, mut order) = (StdRng::seed_from_u64(1), Vec::from_iter(0..pool as usize));
    mean((0..4000).map(|_| {
        order.shuffle(&mut random);
        let [a, b] = [0, 1].map(|group| {
            let values = order[group * GROUP..][..GROUP]
                .iter()
                .map(|&person| people[group][person][0].mean_x_px);
            let middle = mean(values.clone());
            (middle, mean(values.map(|value| (value - middle).powi(2))) / (GROUP - 1) as f64)
        });
        f64::from((a.0 - b.0).abs() / (a.1 + b.1).sqrt() > CRITICAL_T)
    }))
}
