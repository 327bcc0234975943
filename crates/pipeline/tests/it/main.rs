//! Simulated sessions, from their batches to their trials, against what the simulator knows.

mod lag;
mod pages;
mod rooms;
mod setups;
mod trials;

use std::collections::HashMap;

use tacit_demo::Script;
use tacit_gaze::{Method, Sample};
use tacit_pipeline::{
    Analysed, AnalysisInput, Quality, Recipe, Record, RecordBuilder, SessionCalibration,
    SessionGaze, SessionViewing, analyse, assess, surfaces,
};
use tacit_protocol::session::NewRun;
use tacit_protocol::study::{Design, Step, StepKind};

/// One page load.
struct Run<'a> {
    camera: &'a str,
    feature_version: u16,
    script: &'a Script,
    samples: &'a [Sample],
}

/// Each run begins this long after the one before.
const RUN_MS: f64 = 100_000.0;

fn record(runs: &[Run]) -> Record {
    let mut record = RecordBuilder::default();
    for (number, run) in (1..).zip(runs) {
        let (screen, camera) = (run.script.path.screen, Some(run.camera.to_owned()));
        record.add_run(
            NewRun { clock_ms: 0.0, screen, camera, rig: None, client: None },
            f64::from(number - 1) * RUN_MS,
        );
        for mut batch in run.script.batches(number, run.samples) {
            batch.feature_version = run.feature_version;
            let end_ms = batch.span_ms().map(|(_, end_ms)| end_ms);
            record.add_batch(batch, end_ms).expect("its run is there");
        }
    }
    record.finish()
}

struct Outcome {
    calibration: SessionCalibration,
    gaze: SessionGaze,
    quality: Quality,
    analysed: Analysed,
}

/// The steps `first` and `second` are warm-ups, and `trial` is kept out of the fit.
fn process(record: Record, recipe: Recipe) -> Outcome {
    let steps = ["first", "second", "trial"].map(|id| Step::new(id, StepKind::Warmup)).to_vec();
    let design = &Design { steps, ..Design::default() };
    let settings = tacit_pipeline::FitSettings {
        use_in_fit: [("trial".into(), false)].into(),
        ..Default::default()
    };
    process_design(record, design, &settings, recipe)
}

fn process_design(
    record: Record,
    design: &Design,
    settings: &tacit_pipeline::FitSettings,
    recipe: Recipe,
) -> Outcome {
    let (viewing, timeline) = &SessionViewing::assemble(record, design, settings, &HashMap::new());
    let calibration = viewing.calibrate(Method::Fused, &Default::default()).calibration;
    let gaze = viewing.gaze(&calibration);
    let quality = assess(Default::default(), &calibration, viewing, timeline, &gaze);
    let (surfaces, measures) = (&surfaces(design, timeline), &quality.measures);
    let input = AnalysisInput { timeline, design, videos_ms: &HashMap::new(), surfaces, measures };
    let analysed =
        analyse(&input, SessionGaze::from_stored(gaze.to_stored(), &calibration), &recipe);
    Outcome { calibration, gaze, quality, analysed }
}
