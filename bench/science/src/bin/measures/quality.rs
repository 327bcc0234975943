//! The quality measures beside ETDQualitizer's, on the same samples.

use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::json;
use tacit_bench_science::page::Table;
use tacit_bench_science::python::Python;
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::measures::{TargetResult, Validation, during, gaze_samples};
use tacit_gaze::statistics::mean;
use tacit_gaze::{Method, Viewing, calibrate};
use tacit_sim::{LAPTOP, Scanpath, WebcamSubject, target_grid};

const TOLERANCE: f64 = 1e-6;

type Measure = (&'static str, fn(&TargetResult) -> f64);

const MEASURES: [Measure; 6] = [
    ("accuracy (degrees)", |target| target.accuracy.deg),
    ("RMS sample-to-sample (degrees)", |target| target.precision_rms.deg),
    ("STD (degrees)", |target| target.precision_std.deg),
    ("BCEA (square degrees)", |target| target.bcea_deg2),
    ("data loss (%)", |target| 100.0 * target.data_loss),
    ("effective rate (Hz)", |target| target.rate_hz),
];

pub fn table() -> anyhow::Result<Table> {
    let mut path = Scanpath::new(LAPTOP, 1);
    let calibration_targets = path.targets(&target_grid(3));
    let targets = path.targets(&target_grid(5));
    let viewing = Viewing { calibration_targets, ..WebcamSubject::new(1).record(&path).viewing() };
    let calibration = calibrate(Method::Explicit, &viewing, &Default::default()).calibration;
    let (mut samples, eye) = (gaze_samples(&viewing, &calibration), LAPTOP.typical_eye());
    // ETDQualitizer takes the eye to be in front of the screen's centre.
    samples.iter_mut().for_each(|sample| sample.eye = Some(eye));
    let ours = Validation::measure(&LAPTOP, &samples, &targets).context("no gaze")?.targets;

    let centred = |point: ScreenPx| [point.x - LAPTOP.centre().x, point.y - LAPTOP.centre().y];
    let given = ours.iter().map(|result| {
        let samples = during(&samples, result.start_ms, result.end_ms).iter();
        let (seconds, gaze): (Vec<_>, Vec<_>) =
            samples.map(|s| (s.time_ms / 1000.0, s.gaze.point().map(centred))).unzip();
        json!({ "target": centred(result.target), "seconds": seconds, "gaze": gaze })
    });
    let screen = [LAPTOP.width_mm, LAPTOP.height_mm, LAPTOP.width_px, LAPTOP.height_px, eye.z];
    let input = json!({ "screen": screen, "targets": given.collect::<Vec<_>>() });
    let script = Path::new("bench/science/src/bin/measures/oracle.py");
    let theirs: Vec<[f64; 6]> = Python::with(&["ETDQualitizer==1.2.0"])?.call(script, &input)?;

    let mut table =
        Table::new(["mean over 25 targets", "Tacit", "ETDQualitizer", "largest difference"]);
    for (index, (name, measure)) in MEASURES.into_iter().enumerate() {
        let pairs =
            || ours.iter().zip(&theirs).map(|(ours, theirs)| [measure(ours), theirs[index]]);
        let largest = pairs().map(|[ours, theirs]| (ours - theirs).abs()).fold(0.0, f64::max);
        ensure!(largest < TOLERANCE, "{name} differs from ETDQualitizer's by {largest}");
        let [ours, theirs] = [0, 1].map(|side| mean(pairs().map(|pair| pair[side])));
        table.row(name, [format!("{ours:.4}"), format!("{theirs:.4}"), format!("{largest:.0e}")]);
    }
    Ok(table)
}
