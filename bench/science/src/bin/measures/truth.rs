//! Fixations and the measures of an area of interest (AOI),
//! as found in simulated webcam gaze and as they truly were.

use rayon::prelude::*;
use tacit_bench_science::page::Table;
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::measures::{AreaMeasures, FixationFilter, during, gaze_samples};
use tacit_gaze::statistics::{mean, median};
use tacit_gaze::{Method, Viewing, calibrate};
use tacit_sim::{LAPTOP, Scanpath, WebcamSubject, target_grid};

const SUBJECTS: u64 = 40;
const TRIALS: usize = 6;
const TRIAL_MS: f64 = 5000.0;

/// What was found and what was true, in one trial.
struct Trial {
    fixations: [f64; 2],
    area: [AreaMeasures; 2],
}

/// The screen's top left quarter.
fn in_area(point: ScreenPx) -> bool {
    point.x < LAPTOP.width_px / 2.0 && point.y < LAPTOP.height_px / 2.0
}

fn trials(seed: u64, adjust: fn(&mut WebcamSubject)) -> Vec<Trial> {
    let mut path = Scanpath::new(LAPTOP, seed);
    let calibration_targets = path.targets(&target_grid(5));
    let spans = [(); TRIALS].map(|()| path.uniform(TRIAL_MS));
    let mut subject = WebcamSubject::new(seed);
    adjust(&mut subject);
    let viewing = Viewing { calibration_targets, ..subject.record(&path).viewing() };
    let samples = gaze_samples(
        &viewing,
        &calibrate(Method::Explicit, &viewing, &Default::default()).calibration,
    );
    let filter = FixationFilter::new(&LAPTOP, &samples);
    let trial = |span: tacit_sim::Span| {
        let found = filter.fixations(during(&samples, span.start, span.end));
        let found: Vec<_> = found.iter().map(|at| (at.start_ms, at.end_ms, at.point)).collect();
        let real = path.fixations().iter().filter(|at| span.contains(&at.start_ms));
        let both = [found, real.map(|at| (at.start_ms, at.end_ms, at.point)).collect()];
        let measures = |fixations: &Vec<(f64, f64, ScreenPx)>| {
            let looks =
                fixations.iter().map(|&(from, to, point)| (from, to - from, in_area(point)));
            AreaMeasures::of(looks).unwrap_or_default()
        };
        Trial {
            fixations: both.each_ref().map(|all| all.len() as f64),
            area: both.each_ref().map(measures),
        }
    };
    spans.map(trial).into()
}

pub fn table() -> Table {
    type Camera = (&'static str, fn(&mut WebcamSubject));
    let cameras: [Camera; 5] = [
        ("15 Hz", |subject| subject.camera.rate_hz = 15.0),
        ("30 Hz", |_| ()),
        ("60 Hz", |subject| subject.camera.rate_hz = 60.0),
        ("30 Hz, irregular", |subject| subject.camera.jitter = 0.45),
        ("30 Hz, half the noise", |subject| subject.noise = 0.5),
    ];
    let mut table = Table::new([
        "camera",
        "fixations, of the true number",
        "dwell, of the true",
        "dwell: median miss",
        "visits, of the true",
        "first look: median miss",
        "first look within 100 ms",
    ]);
    for (name, adjust) in cameras {
        let all: Vec<Trial> =
            (0..SUBJECTS).into_par_iter().flat_map(|seed| trials(seed, adjust)).collect();
        let ratio = |measure: fn(&Trial, usize) -> f64| {
            let [found, real] =
                [0, 1].map(|side| mean(all.iter().map(|trial| measure(trial, side))));
            format!("{:.0}%", 100.0 * found / real)
        };
        let typical = |misses: &[f64]| {
            format!("{:.0} ms", median(misses.iter().copied()).unwrap_or(f64::NAN))
        };
        let dwell: Vec<f64> = all
            .iter()
            .map(|trial| (trial.area[0].dwell_ms - trial.area[1].dwell_ms).abs())
            .collect();
        let first_look = |Trial { area: [found, real], .. }: &Trial| {
            Some((found.first_fixation_ms.unwrap_or(f64::INFINITY) - real.first_fixation_ms?).abs())
        };
        let first: Vec<f64> = all.iter().filter_map(first_look).collect();
        let prompt = mean(first.iter().map(|&miss| if miss <= 100.0 { 100.0 } else { 0.0 }));
        table.row(
            name,
            [
                ratio(|trial, side| trial.fixations[side]),
                ratio(|trial, side| trial.area[side].dwell_ms),
                typical(&dwell),
                ratio(|trial, side| trial.area[side].visits.into()),
                typical(&first),
                format!("{prompt:.0}%"),
            ],
        );
    }
    table
}
