//! The experiments of Choi et al., on simulated webcam subjects whose heads are still.

use std::f64::consts::TAU;

use rayon::prelude::*;
use tacit_bench_science::page::{Page, Table};
use tacit_gaze::geometry::{ScreenPx, StimulusPoint};
use tacit_gaze::methods::{MapSource, Settings};
use tacit_gaze::statistics::mean;
use tacit_gaze::{Calibration, Method, Viewing, calibrate};
use tacit_sim::{LAPTOP, Scanpath, WebcamSubject, show, trajectory};

use crate::plot::{Mark, Panel, draw};
use crate::stimuli::{Pattern, Stimuli};
use crate::two_places;

const SUBJECTS: u64 = 8;
const METHODS: [Method; 2] = [Method::Sugano, Method::Choi];
const WATCHED_MS: f64 = 300_000.0;
/// The noise of a sharp close-up under steady light, against an everyday webcam's 1.
const CLOSE_UP: f64 = 0.3;

pub fn run(stimuli: &Stimuli, page: &mut Page) -> anyhow::Result<()> {
    free_viewing(stimuli, page)?;
    trajectories(page)
}

fn fit(method: Method, viewing: &Viewing, maps: MapSource) -> Calibration {
    calibrate(method, viewing, &Settings { maps, ..Default::default() }).calibration
}

/// Table 1.
fn free_viewing(stimuli: &Stimuli, page: &mut Page) -> anyhow::Result<()> {
    let tests: [fn(f64) -> (f64, f64); 4] = [
        |part| (0.1 + 0.8 * part, 0.5),
        |part| (0.5, 0.1 + 0.8 * part),
        |part| (0.1 + 0.8 * part, 0.1 + 0.8 * part),
        |part| (0.5 + 0.3 * (TAU * part).cos(), 0.5 + 0.3 * (TAU * part).sin()),
    ];
    let fits = [
        (Method::Sugano, MapSource::Saliency),
        (Method::Choi, MapSource::Saliency),
        (Method::Choi, MapSource::Attention),
    ];
    let subject = |seed| {
        let mut path = Scanpath::new(LAPTOP, seed);
        let shown = stimuli.watch(&mut path, Pattern::Video, seed, WATCHED_MS);
        let spans = tests.map(|test| {
            path.follow(8000.0, 1.0, |time_ms| {
                let (x, y) = test(time_ms / 8000.0);
                LAPTOP.rect().screen_from_stimulus(StimulusPoint::new(x, y))
            })
        });
        let mut subject = WebcamSubject { noise: CLOSE_UP, ..WebcamSubject::new(seed) };
        subject.head.hold_still();
        let recording = subject.record(&path);
        let mut viewing = recording.viewing();
        shown.into_iter().for_each(|(stimulus, span)| show(&mut viewing, stimulus, span));
        let errors = fits.map(|(method, maps)| {
            let fit = fit(method, &viewing, maps);
            spans.clone().map(|span| recording.error_deg(&fit, span).unwrap_or(f64::NAN))
        });
        let centre = spans.map(|span| {
            mean(
                recording
                    .during(span)
                    .map(|(_, at)| LAPTOP.angle_deg(at.eye, at.gaze, LAPTOP.centre())),
            )
        });
        [errors.as_slice(), &[centre]].concat()
    };
    let errors: Vec<_> = (0..SUBJECTS).into_par_iter().map(subject).collect();
    let mut table = Table::new(["", "test 1", "test 2", "test 3", "test 4", "average"]);
    table.row("the paper, Sugano", [4.42, 4.25, 5.33, 4.98, 4.78].map(two_places));
    table.row("the paper, Choi", [2.04, 1.19, 3.16, 3.51, 2.60].map(two_places));
    let names = ["`sugano`", "`choi`", "`choi` on attention maps", "always the centre"];
    for (row, name) in names.into_iter().enumerate() {
        let tests = [0, 1, 2, 3].map(|test| mean(errors.iter().map(|errors| errors[row][test])));
        table.row(name, tests.into_iter().chain([mean(tests)]).map(two_places));
    }
    page.put("free-viewing", table)
}

/// Table 2 and Fig. 4.
fn trajectories(page: &mut Page) -> anyhow::Result<()> {
    let mut table = Table::new(["", "`sugano`", "`choi`"]);
    table.row("the paper", [1.58, 0.95]);
    for (name, noise) in [("a close-up camera", CLOSE_UP), ("an everyday webcam", 1.0)] {
        let subject = |seed| {
            let (recording, viewing) = trajectory(seed, WATCHED_MS, noise);
            let fits = METHODS.map(|method| fit(method, &viewing, MapSource::Saliency));
            fits.map(|fit| recording.error_deg(&fit, 0.0..WATCHED_MS).unwrap_or(f64::NAN))
        };
        let errors: Vec<_> = (0..SUBJECTS).into_par_iter().map(subject).collect();
        let means = [0, 1].map(|method| mean(errors.iter().map(|errors| errors[method])));
        table.row(format!("{name} (noise {noise})"), means.map(two_places));
    }
    let (recording, viewing) = trajectory(0, WATCHED_MS, CLOSE_UP);
    let at = |point: ScreenPx| (point.x / LAPTOP.width_px, point.y / LAPTOP.height_px);
    let stretch = || recording.during(1000.0..35_000.0).step_by(3);
    let panels = METHODS.map(|method| {
        let fit = fit(method, &viewing, MapSource::Saliency);
        let gaze = stretch().filter_map(|(sample, _)| fit.gaze(sample).point());
        let panel =
            Panel::screen(method).with("truth", Mark::Line, stretch().map(|f| at(f.1.gaze)));
        panel.with("estimate", Mark::Dots, gaze.map(at))
    });
    draw("trajectory", &panels)?;
    page.put("trajectory", table)
}
