//! Simulated listeners in a visual-world study.

use serde_json::json;
use tacit_demo::visual_world::{self, LATENCY_MS, STEP};
use tacit_pipeline::Recipe;
use tacit_pipeline::experiment::{Experiment, Performance, RowLooks, summaries, time_course};
use tacit_protocol::analysis::{Alignment, Contrast, SessionQuality, TimeCourse};
use tacit_protocol::event::EventKind;
use tacit_protocol::trials::{Trials, Turn};
use uuid::Uuid;

use super::{Outcome, Run, process_design, record};

const ROWS: usize = 48;

fn listen(
    number: u64,
    effect: f64,
    change: impl FnOnce(&mut tacit_demo::Script, &mut Vec<tacit_gaze::Sample>),
) -> Outcome {
    let (design, trials) =
        (visual_world::design(Uuid::nil(), ROWS), visual_world::trials(Uuid::nil(), ROWS));
    let plan = trials.plan(Turn { condition: None, number: number as u32, seed: number });
    let (mut script, mut samples) = visual_world::listen(number, &trials, &plan, effect);
    change(&mut script, &mut samples);
    let feature_version = tacit_gaze::sample::FEATURE_VERSION;
    let record =
        record(&[Run { camera: "Camera", feature_version, script: &script, samples: &samples }]);
    process_design(record, &design, &Default::default(), Recipe::new(Default::default()))
}

fn listeners(count: u64, effect: f64) -> Vec<(SessionQuality, Vec<RowLooks>)> {
    let one = |number: u64| {
        let id = Uuid::from_u128(number.into());
        let session = json!({
            "session_id": id, "subject_id": id, "pseudonym": "p", "state": "finished", "simulated": true,
            "started_at": "2026-01-01T00:00:00Z", "steps": [], "reasons": [], "degrees_estimated": false, "methods": [],
        });
        (
            serde_json::from_value(session).expect("it is whole"),
            listen(number, effect, |_, _| ()).analysed.rows,
        )
    };
    (0..count).map(one).collect()
}

fn performances<'a>(
    experiment: &'a Experiment,
    all: &'a [(SessionQuality, Vec<RowLooks>)],
) -> Vec<Performance<'a>> {
    all.iter().map(|(session, rows)| Performance { session, experiment, rows }).collect()
}

fn shares(course: &TimeCourse, role: &str, value: &str) -> Vec<f64> {
    let curve = course
        .curves
        .iter()
        .find(|curve| curve.role == role && curve.value.as_deref() == Some(value));
    curve
        .expect("it has a curve")
        .shares
        .iter()
        .map(|share| share.as_ref().expect("there is gaze").mean)
        .collect()
}

#[test]
fn the_onset_and_the_size_of_a_words_effect_come_back() {
    const EFFECT: f64 = 0.7;
    let (all, trials) = (listeners(16, EFFECT), visual_world::trials(Uuid::nil(), ROWS));
    let experiment = Experiment::new(STEP, &trials);
    let all = performances(&experiment, &all);
    let alignment =
        Alignment { event: None, from_ms: Some(-200.0), to_ms: Some(1_000.0), bin_ms: Some(20.0) };
    let course =
        time_course(&all, "word", &alignment, Some("competitor_type"), &Contrast::default());
    let (target, mean) = (shares(&course, "target", "unrelated"), |bins: &[f64]| {
        bins.iter().sum::<f64>() / bins.len() as f64
    });
    let (before, after) = (mean(&target[..18]), mean(&target[35..]));
    let half = before.midpoint(after);
    let bin = target.iter().position(|share| *share > half).expect("it rises");
    let onset_ms =
        -190.0 + 20.0 * (bin as f64 - (target[bin] - half) / (target[bin] - target[bin - 1]));
    // Whoever wanders is on the target in a quarter of the time.
    let (size, true_size) = (after - before, 0.75 * EFFECT);
    println!("onset {onset_ms:.0} ms; size {size:.3} for {true_size:.3}");
    assert!((onset_ms - LATENCY_MS).abs() < 35.0, "{onset_ms}");
    assert!((size / true_size - 1.0).abs() < 0.1, "{size}");

    let competitor = |value| {
        course
            .curves
            .iter()
            .position(|curve| curve.role == "competitor" && curve.value.as_deref() == Some(value))
    };
    let contrast = Contrast { first: competitor("cohort"), second: competitor("unrelated") };
    let test = time_course(&all, "word", &alignment, Some("competitor_type"), &contrast)
        .test
        .expect("both have people");
    let found = test
        .clusters
        .iter()
        .find(|cluster| cluster.p < 0.05)
        .expect("cohort competitors draw looks");
    assert!(
        test.paired && found.mass > 0.0 && (found.first_bin..=found.last_bin).contains(&33),
        "{test:?}"
    );

    let [summary] = &summaries(&all, None)[..] else { panic!("there is one group") };
    let share = |estimate: &Option<tacit_protocol::analysis::Estimate>| {
        estimate.as_ref().expect("it is known").mean
    };
    assert!((share(&summary.correct) - 0.97).abs() < 0.02, "{summary:?}");
    assert!((share(&summary.roles[0].last_look) - (0.25 + true_size)).abs() < 0.08, "{summary:?}");
}

/// With no effect, which slot is the target has nothing to do with gaze. So each new choice of
/// targets makes a new study of the same recordings.
#[test]
fn about_one_in_twenty_studies_without_an_effect_finds_one() {
    const STUDIES: u64 = 400;
    let (all, trials) = (listeners(12, 0.0), visual_world::trials(Uuid::nil(), ROWS));
    let alignment = Alignment { from_ms: Some(0.0), to_ms: Some(1_200.0), ..Alignment::default() };
    let (mut found, mut uncorrected) = (0, 0);
    for study in 0..STUDIES {
        let mut drawn: Trials = trials.clone();
        let order = trials.plan(Turn { condition: None, number: 0, seed: 1_000 + study });
        let [target, competitor] =
            ["target", "competitor"].map(|name| trials.table.column(name).expect("it is there"));
        for (row, other) in drawn.table.rows.iter_mut().zip(order) {
            let (first, step) = (other.row as usize % 4, 1 + other.row as usize / 4 % 3);
            (row[target], row[competitor]) = (row[first].clone(), row[(first + step) % 4].clone());
        }
        let (experiment, contrast) =
            (Experiment::new(STEP, &drawn), Contrast { first: Some(0), second: Some(1) });
        let test =
            time_course(&performances(&experiment, &all), "word", &alignment, None, &contrast)
                .test
                .expect("both have people");
        found += u32::from(test.clusters.iter().any(|cluster| cluster.p < 0.05));
        uncorrected += u32::from(!test.clusters.is_empty());
    }
    let [found, uncorrected] = [found, uncorrected].map(|count| f64::from(count) / STUDIES as f64);
    println!("{found:.3} find an effect; {uncorrected:.3} would bin by bin");
    assert!((0.025..0.08).contains(&found), "{found}");
    assert!(uncorrected > 0.15, "{uncorrected}");
}

#[test]
fn what_is_looked_at_in_a_trial_never_fits_the_calibration() {
    let gaze_on_targets = |effect| {
        let Outcome { gaze, calibration, .. } = listen(3, 0.5, |script, samples| {
            let is_slots = |time_ms: f64| {
                let earlier = script.events.iter().filter(|event| event.time_ms < time_ms - 200.0);
                let last = earlier.rev().find(|event| {
                    matches!(event.kind, EventKind::ScreenShown { .. } | EventKind::TrialEnded)
                });
                let is_ending = script.events.iter().any(|event| {
                    event.kind == EventKind::TrialEnded && (event.time_ms - time_ms).abs() < 300.0
                });
                last.is_some_and(|event| event.kind == EventKind::ScreenShown { screen: 1 })
                    && !is_ending
            };
            // Another order of the same frames is another effect, and leaves all else alike.
            let during = Vec::from_iter(
                (0..samples.len()).filter(|&index| effect && is_slots(samples[index].time_ms)),
            );
            for (&a, &b) in during.iter().zip(during.iter().rev()).take(during.len() / 2) {
                (samples[a].reading, samples[b].reading) =
                    (samples[b].reading.clone(), samples[a].reading.clone());
            }
            assert_eq!(during.len() > 1_000, effect);
        });
        (gaze.to_stored(), calibration.last.parameters)
    };
    let (plain, swapped) = (gaze_on_targets(false), gaze_on_targets(true));
    assert!(plain.0 != swapped.0);
    assert!(plain.1 == swapped.1);
}

#[test]
fn crosses_keep_a_long_session_calibrated() {
    const ROWS: usize = 240;
    let (design, trials) =
        (visual_world::design(Uuid::nil(), ROWS), visual_world::trials(Uuid::nil(), ROWS));
    let errors_deg = |number: u64| {
        let plan = trials.plan(Turn { condition: None, number: 0, seed: number });
        let (script, samples) = visual_world::listen(number, &trials, &plan, 0.8);
        let feature_version = tacit_gaze::sample::FEATURE_VERSION;
        [false, true].map(|is_used| {
            let record = record(&[Run {
                camera: "Camera",
                feature_version,
                script: &script,
                samples: &samples,
            }]);
            let settings = tacit_pipeline::FitSettings {
                use_in_fit: [(STEP.into(), is_used)].into(),
                ..Default::default()
            };
            let measures =
                process_design(record, &design, &settings, Recipe::new(Default::default()))
                    .quality
                    .measures;
            measures.measured_error_deg.expect("there are targets") / 3.0
        })
    };
    let [without, with] =
        (0..3).map(errors_deg).fold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]]);
    println!("after 15 minutes: {without:.2} without the crosses, {with:.2} with them");
    assert!(with < 0.8 * without, "{with} against {without}");
}
