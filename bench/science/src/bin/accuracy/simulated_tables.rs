//! The tables that need no outside data.

use rayon::prelude::*;
use tacit_bench_science::page::Table;
use tacit_gaze::statistics::mean;
use tacit_sim::{Camera, Room};

use crate::effects::{self, BIASED, BIASED_IN_VIDEO, Group, OTHER_PICTURES, PLAIN, without_warmup};
use crate::more_data::Addition;
use crate::stability;
use crate::verdicts::Viewer;
use tacit_bench_science::session::Session;

type Maker = fn() -> Table;
pub const ALL: [(&str, Maker); 7] = [
    ("stability", stability),
    ("more-data", more_data),
    ("lag", lag),
    ("light", light),
    ("effects", effects),
    ("false-findings", false_findings),
    ("refusals", refusals),
];

const PEOPLE: u64 = 20;

fn people<T: Send>(count: u64, person: impl Fn(u64) -> T + Send + Sync) -> Vec<T> {
    (0..count).into_par_iter().map(person).collect()
}

fn stability() -> Table {
    let mut table = Table::new(["trial", "without", "with"]);
    let mut compare = |name: &str, errors: Vec<[f64; 2]>| {
        table.row(
            name,
            [0, 1].map(|side| format!("{:.2}°", mean(errors.iter().map(|pair| pair[side])))),
        );
    };
    compare(
        "30 s after the head shifts 5 cm and turns 10°",
        people(PEOPLE, stability::posture_errors_deg),
    );
    compare(
        "30 minutes of drift, against the first 3",
        people(PEOPLE / 2, stability::drift_errors_deg),
    );
    let presses = |start: fn(u64) -> Session| {
        people(PEOPLE, |seed| {
            [0.0, 0.3].map(|unwatched| stability::press_error_deg(start(seed), seed, unwatched))
        })
    };
    compare(
        "30% unwatched presses, after the warm-up",
        presses(|seed| Session::new(seed).warmup(0.7)),
    );
    compare("30% unwatched presses, with only presses to fit on", presses(Session::new));
    compare(
        "infrared: `fused` with reference gaze, in place of 9 points",
        people(5 * PEOPLE, stability::infrared_errors_deg),
    );
    table
}

fn more_data() -> Table {
    let mut table = Table::new(["added", "after the warm-up and video", "after video alone"]);
    for (addition, name) in Addition::ALL {
        let cells = [true, false].map(|with_warmup| {
            let errors = people(PEOPLE / 2, |seed| addition.errors_deg(seed, with_warmup));
            let [without, with] = [0, 1].map(|side| mean(errors.iter().map(|pair| pair[side])));
            format!("{without:.2}° to {with:.2}°")
        });
        table.row(name, cells);
    }
    table
}

fn lag() -> Table {
    let mut table = Table::new(["the eye trails a moving thing by", "mean miss", "worst"]);
    for (name, eye_lag_ms) in
        [("120 ms, as Tacit assumes", Some(120.0)), ("80 to 180 ms, by person", None)]
    {
        let misses = people(PEOPLE, |seed| stability::lag_miss_ms(seed, eye_lag_ms));
        let worst = misses.iter().copied().fold(0.0, f64::max);
        table.row(name, [mean(misses), worst].map(|miss_ms| format!("{miss_ms:.0} ms")));
    }
    table
}

fn light() -> Table {
    let mut table = Table::new(["camera", "measured", "mean miss", "worst"]);
    for (name, rate_hz, gentle) in
        [("30 Hz", 30.0, false), ("30 Hz, reduced motion", 30.0, true), ("15 Hz", 15.0, false)]
    {
        let misses = people(1000, |seed| {
            let lag_ms = 30.0 + 0.57 * seed as f64;
            let camera = Camera { lag_ms, rate_hz, ..Camera::default() };
            Some((Room::new(seed).measured_lag_ms(&camera, gentle)? - lag_ms).abs())
        });
        let misses: Vec<f64> = misses.into_iter().flatten().collect();
        let figures = [mean(misses.iter().copied()), misses.iter().copied().fold(0.0, f64::max)];
        let [usual, worst] = figures.map(|miss_ms| format!("{miss_ms:.0} ms"));
        table.row(name, [format!("{} of 1,000", misses.len()), usual, worst]);
    }
    table
}

fn effects() -> Table {
    let mut table = Table::new(["difference between two groups", "`fused`", "true labels"]);
    for (fit_trial, name) in [(false, ""), (true, ", with the trial let into the fit")] {
        let groups = [0.7, 0.3].map(|left_share| Group { left_share, fit_trial, ..PLAIN });
        let shares = effects::difference(groups, PEOPLE, |measures| measures.left_share);
        table.row(
            format!("70% against 30% of fixations on a salient region{name}"),
            shares.map(|share| format!("{:.1} points", 100.0 * share)),
        );
    }
    let bias = effects::difference(BIASED, PEOPLE, |measures| measures.mean_x_px);
    table.row(
        "a leftward bias in all free viewing, the fitted video included",
        bias.map(|px| format!("{px:.1} px")),
    );
    table
}

fn false_findings() -> Table {
    let mut table = Table::new(["the groups differ only in", "warm-up", "`fused`", "true labels"]);
    for (name, groups) in [
        ("where they looked in the video", BIASED_IN_VIDEO),
        ("the trial's picture, which is let into the fit", OTHER_PICTURES),
    ] {
        for (warmup, groups) in [("yes", groups), ("no", without_warmup(groups))] {
            let shares = effects::findings(groups, 100, 20);
            let [fused, truth] = shares.map(|share| format!("{:.1}%", 100.0 * share));
            table.row(name, [warmup, &fused, &truth]);
        }
    }
    table
}

fn refusals() -> Table {
    let mut table = Table::new(["viewer", "`ready`"]);
    for (viewer, name) in Viewer::ALL {
        let ready = people(2 * PEOPLE, |seed| viewer.calibration(seed).reason.is_none());
        table.row(
            name,
            [format!("{} of {}", ready.iter().filter(|ready| **ready).count(), ready.len())],
        );
    }
    table
}
