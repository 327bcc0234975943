use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tacit_demo::Script;
use tacit_gaze::Sample;
use tacit_gaze::calibration::State;
use tacit_gaze::geometry::{Screen, ScreenPx};
use tacit_gaze::measures::during;
use tacit_gaze::sample::Reading;
use tacit_gaze::statistics::mean;
use tacit_pipeline::Recipe;
use tacit_protocol::analysis::TrialExclusion;
use tacit_sim::{LAPTOP, Recording, WebcamSubject};

use crate::{Outcome, RUN_MS, Run, process, record};

/// A camera in another place sees other features for the same gaze, as another seed's face does.
fn filmed(seed: u64, step: &str) -> (Script, Recording) {
    let mut script = Script::new(LAPTOP, seed);
    script
        .watch(step, |path| if step == "trial" { path.uniform(3000.0) } else { path.warmup(0.9) });
    let recording = WebcamSubject::new(seed).record(&script.path);
    (script, recording)
}

fn resumed(parts: &[(Script, Recording); 2], cameras: [&str; 2]) -> Outcome {
    let run = |index: usize| {
        let (script, recording) = &parts[index];
        Run { camera: cameras[index], feature_version: 1, script, samples: &recording.samples }
    };
    process(record(&[run(0), run(1)]), Recipe::new(Default::default()))
}

#[test]
fn a_camera_that_is_changed_on_resuming_gets_a_fit_of_its_own() {
    let parts = [filmed(1, "first"), filmed(2, "second")];
    let worst_deg = |outcome: &Outcome| {
        let error_deg = |(index, (_, recording)): (u8, &(Script, Recording))| {
            let start_ms = f64::from(index) * RUN_MS - 1000.0;
            let frames = during(&outcome.gaze.samples, start_ms, start_ms + RUN_MS)
                .iter()
                .zip(&recording.truth);
            let angle = |gaze: Option<ScreenPx>, truth: &tacit_sim::Truth| {
                Some(LAPTOP.angle_deg(truth.eye, gaze?, truth.gaze))
            };
            mean(frames.filter_map(|(sample, truth)| angle(sample.gaze.point(), truth)))
        };
        (0..).zip(&parts).map(error_deg).fold(0.0, f64::max)
    };
    let (apart, merged) = (resumed(&parts, ["built in", "USB"]), resumed(&parts, ["USB", "USB"]));
    assert_eq!(apart.calibration.other_setups[0].camera.as_deref(), Some("built in"));
    assert!(apart.calibration.all().all(|each| each.state == State::Ready));
    assert!(merged.calibration.other_setups.is_empty());
    assert!(worst_deg(&apart) < 2.0 && worst_deg(&apart) < worst_deg(&merged));

    // Nothing of the second camera has entered the first one's fit.
    let (script, recording) = &parts[0];
    let run = Run { camera: "built in", feature_version: 1, script, samples: &recording.samples };
    let alone = process(record(&[run]), Recipe::new(Default::default())).calibration;
    assert_eq!(apart.calibration.other_setups[0].calibration, alone.last);
}

#[test]
fn a_setup_with_nothing_to_fit_on_loses_its_own_trials_and_no_others() {
    let Outcome { quality, analysed, .. } =
        resumed(&[filmed(1, "first"), filmed(2, "trial")], ["built in", "USB"]);
    assert_eq!(quality.measures.failure, None);
    assert_eq!(
        Vec::from_iter(quality.measures.setups.iter().map(|setup| setup.ready)),
        [true, false]
    );
    let exclusions: Vec<_> = analysed.trials.iter().map(|trial| trial.exclusion).collect();
    assert_eq!(exclusions, [None, Some(TrialExclusion::DataLoss)]);
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn runs_share_a_setup_if_their_camera_screen_and_feature_version_are_the_same(
        runs in prop::collection::vec((0..2_usize, 0..2_usize, 1..=2_u16, 0.5..2.0), 1..8),
    ) {
        let sizes_mm = [(302.0, 189.0), (527.0, 296.0)];
        let script = |&(_, screen, _, zoom): &(usize, usize, u16, f64)| {
            let (width_mm, height_mm) = sizes_mm[screen];
            Script::new(Screen::new(4.0 * zoom * width_mm, 4.0 * zoom * height_mm, width_mm, height_mm), 1)
        };
        let scripts: Vec<_> = runs.iter().map(script).collect();
        let samples = &[Sample { time_ms: 5.0, reading: Reading::Webcam(Box::default()) }];
        let cameras = ["built in", "USB"];
        let run = |(&(camera, _, feature_version, _), script): (&(usize, _, _, _), _)| Run { camera: cameras[camera], feature_version, script, samples };
        let setups = record(&Vec::from_iter(runs.iter().zip(&scripts).map(run))).setups;

        let kinds: std::collections::HashSet<_> = runs.iter().map(|run| (run.0, run.1, run.2)).collect();
        prop_assert_eq!(setups.len(), kinds.len());
        for (number, &(camera, screen, version, _)) in (0_u8..).zip(&runs) {
            let start_ms = f64::from(number) * RUN_MS + 5.0;
            let own = setups.iter().position(|setup| setup.stretches.iter().any(|at| at.start_ms == start_ms)).unwrap();
            let setup = &setups[own];
            prop_assert_eq!((setup.camera.as_deref(), setup.screen.width_mm, setup.feature_version), (Some(cameras[camera]), sizes_mm[screen].0, version));
            prop_assert!(usize::from(number) + 1 < runs.len() || own + 1 == setups.len());
        }
    }
}
