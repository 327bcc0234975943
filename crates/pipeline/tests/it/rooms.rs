//! What happens in real rooms gives the right gaze, or is marked with its cause.

use tacit_demo::Script;
use tacit_gaze::Gaze;
use tacit_gaze::calibration::{Reason, State};
use tacit_gaze::correction::mirror;
use tacit_gaze::geometry::Screen;
use tacit_gaze::sample::{Gap, Reading, WebcamFeatures};
use tacit_gaze::statistics::mean;
use tacit_pipeline::Recipe;
use tacit_protocol::analysis::{TrialExclusion, TrialFlag};
use tacit_protocol::event::{Event, EventKind};
use tacit_sim::{LAPTOP, PostureChange, Recording, Span, WebcamSubject};

use crate::{Outcome, Run, process, record};

/// A warm-up, and then a trial that is kept out of the fit.
struct Sitting {
    script: Script,
    recording: Recording,
    trial: Span,
}

impl Sitting {
    fn new() -> Self {
        Self::of(WebcamSubject::new(1), |_| {})
    }

    fn of(subject: WebcamSubject, before_the_trial: impl FnOnce(&mut Script)) -> Self {
        let mut script = Script::new(LAPTOP, 1);
        script.watch("first", |path| path.warmup(0.8));
        before_the_trial(&mut script);
        let trial = script.watch("trial", |path| path.uniform(8000.0));
        Self { recording: subject.record(&script.path), script, trial }
    }

    fn changed(mut self, from_ms: f64, change: impl Fn(&mut WebcamFeatures)) -> Self {
        for sample in self.recording.samples.iter_mut().filter(|it| it.time_ms >= from_ms) {
            if let Reading::Webcam(features) = &mut sample.reading {
                change(features);
            }
        }
        self
    }

    fn process(&self) -> Outcome {
        let Self { script, recording: Recording { samples, .. }, .. } = self;
        let run = Run { camera: "built in", feature_version: 2, script, samples };
        process(record(&[run]), Recipe::new(Default::default()))
    }

    fn trial_error_deg(&self) -> f64 {
        let calibration = self.process().calibration.last;
        assert_eq!(calibration.state, State::Ready, "{:?}", calibration.message);
        self.recording.error_deg(&calibration, self.trial.clone()).expect("there is gaze")
    }
}

fn cover_the_left_eye(features: &mut WebcamFeatures) {
    features.eyes[0] = Default::default();
    if let Some([left, _]) = &mut features.estimates {
        (left.presence, left.angles_rad) = (0.02, [0.3, -0.3]);
    }
}

#[test]
fn a_mirrored_camera_is_found_out_and_gives_the_same_gaze() {
    let (plain, mirrored) =
        (Sitting::new().process(), Sitting::new().changed(0.0, mirror).process());
    assert!(
        mirrored.calibration.last.correction.mirrored
            && !plain.calibration.last.correction.mirrored
    );
    assert_eq!(mirrored.gaze.samples, plain.gaze.samples);
}

#[test]
fn with_one_eye_patched_throughout_the_other_calibrates() {
    let patched = Sitting::new().changed(0.0, cover_the_left_eye);
    assert_eq!(patched.process().calibration.last.correction.only_eye, Some(1));
    assert!(patched.trial_error_deg() < 1.5 * Sitting::new().trial_error_deg());
}

#[test]
fn an_eye_that_is_covered_later_gives_gaps_and_costs_only_that_trial() {
    let sitting = Sitting::new();
    let from_ms = sitting.trial.start + 1000.0;
    let Outcome { gaze, analysed, .. } = sitting.changed(from_ms, cover_the_left_eye).process();
    let mut later = gaze.samples.iter().filter(|sample| sample.time_ms > from_ms);
    assert!(later.all(|sample| matches!(sample.gaze, Gaze::Gap(Gap::EyeCovered | Gap::Blink))));
    let [first, second] = &analysed.trials[..] else { panic!("there were two") };
    assert_eq!((first.exclusion, &first.quality.flags[..]), (None, &[][..]));
    assert_eq!(second.exclusion, Some(TrialExclusion::DataLoss));
    assert_eq!(second.quality.flags, [TrialFlag::EyesCovered]);
}

#[test]
fn a_zoom_that_the_tracker_missed_is_flagged_and_raises_that_trial_s_expected_error_alone() {
    let trials = |zoom: f32| {
        let sitting = Sitting::new();
        let from_ms = sitting.trial.start;
        let zoomed = sitting.changed(from_ms, |features| features.head.position.z /= zoom);
        let trials = zoomed.process().analysed.trials;
        let expected_deg = trials[1].quality.expected_error_deg.expect("fused gives one");
        assert!(
            (expected_deg / zoomed.trial_error_deg()).ln().abs() < 0.4,
            "{expected_deg} at {zoom}"
        );
        trials
    };
    let [plain, zoomed, extreme] = [1.0, 1.5, 2.5].map(trials);
    assert_eq!(plain[1].quality.flags, []);
    assert_eq!(
        (zoomed[1].exclusion, &zoomed[1].quality.flags[..]),
        (None, &[TrialFlag::Moved][..])
    );
    assert_eq!(
        (extreme[0].exclusion, extreme[1].exclusion),
        (None, Some(TrialExclusion::ExpectedError))
    );
}

#[test]
fn many_looks_past_the_screen_are_not_folded_inwards() {
    let sitting = Sitting::of(WebcamSubject::new(1), |script| {
        script.path.glance_away(0.0..script.path.duration_ms(), 0.45);
    });
    assert!(sitting.trial_error_deg() < 1.25 * Sitting::new().trial_error_deg());
    let Outcome { gaze, analysed, .. } = sitting.process();
    let screen = LAPTOP.rect();
    let well_past = gaze.samples.iter().zip(&sitting.recording.truth).filter(|(sample, truth)| {
        let at = screen.stimulus_from_screen(truth.gaze);
        sample.gaze.point().is_some() && (at.x - 0.5).abs().max((at.y - 0.5).abs()) > 0.75
    });
    let share =
        mean(well_past.map(|(sample, _)| f64::from(matches!(sample.gaze, Gaze::OffScreen(_)))));
    assert!(share > 0.95, "{share}");
    assert_eq!(analysed.trials[0].quality.flags, [TrialFlag::LookedAway]);
}

fn late(lag_ms: f64) -> Sitting {
    let mut subject = WebcamSubject::new(1);
    subject.camera.lag_ms = lag_ms;
    Sitting::of(subject, |_| {})
}

#[test]
fn a_lag_of_up_to_a_second_is_found_and_flagged_unless_it_was_measured() {
    let own_ms = late(0.0).process().calibration.last.lag_ms;
    for lag_ms in [350.0, 500.0, 950.0] {
        let mut sitting = late(lag_ms);
        let Outcome { calibration, analysed, .. } = sitting.process();
        assert!(
            (calibration.last.lag_ms - own_ms - lag_ms).abs() < 60.0,
            "{}",
            calibration.last.lag_ms
        );
        assert!(sitting.trial_error_deg() < 2.5);
        assert_eq!(
            (analysed.lag_ms, &analysed.trials[1].quality.flags[..]),
            (50.0, &[TrialFlag::Late][..])
        );

        sitting.script.events.push(Event::new(16_000.0, EventKind::CameraLag { lag_ms }));
        let Outcome { analysed, quality, .. } = sitting.process();
        assert_eq!((analysed.lag_ms, &analysed.trials[1].quality.flags[..]), (lag_ms, &[][..]));
        let eye_delay_ms = quality.measures.eye_delay_ms.expect("both lags are known");
        assert!((eye_delay_ms - sitting.script.path.eye_lag_ms).abs() < 35.0, "{eye_delay_ms}");
    }
}

#[test]
fn clocks_that_drift_or_are_far_apart_are_named_as_the_cause() {
    let mut drifting = Sitting::new();
    drifting.recording.samples.iter_mut().for_each(|sample| sample.time_ms *= 1.02);
    for sitting in [drifting, late(1400.0), late(-600.0)] {
        assert_eq!(sitting.process().calibration.last.reason, Some(Reason::ClocksDisagree));
    }
}

#[test]
fn a_monitor_of_another_shape_is_another_setup_within_one_run() {
    let moved_to = |screen: Screen| {
        let mut sitting = Sitting::new();
        sitting
            .script
            .events
            .push(Event::new(sitting.trial.start - 1.0, EventKind::Screen(screen)));
        let Outcome { quality, analysed, .. } = sitting.process();
        (quality.measures.all_setups().len(), analysed.trials[1].exclusion)
    };
    assert_eq!(
        moved_to(Screen::new(1440.0, 600.0, 800.0, 333.0)),
        (2, Some(TrialExclusion::DataLoss))
    );
    assert_eq!(moved_to(Screen { width_px: 1152.0, height_px: 720.0, ..LAPTOP }), (1, None));
}

#[test]
fn a_size_that_cannot_be_true_at_that_distance_counts_as_a_guess() {
    let mut sitting = Sitting::new();
    sitting.script.path.screen = Screen { width_mm: 2154.0, height_mm: 1346.0, ..LAPTOP };
    assert_eq!(sitting.process().quality.measures.screen, Screen::estimated(1440.0, 900.0));
    assert!(sitting.trial_error_deg() < 2.5);
}

#[test]
fn the_firefly_s_return_mends_what_a_change_has_spoilt() {
    let error_deg = |comes_back: bool| {
        let mut subject = WebcamSubject::new(1);
        subject.head.changes.push(PostureChange {
            time_ms: 45_000.0,
            shift_mm: [60.0, 30.0, 40.0],
            turn_deg: 14.0,
            nod_deg: 8.0,
        });
        subject.drift_deg_per_minute = [0.7, 1.0];
        let sitting = Sitting::of(subject, |script| {
            script.path.uniform(150_000.0);
            let rect = LAPTOP.rect();
            let path = |time_ms| rect.screen_from_stimulus(tacit_gaze::warmup::position(time_ms));
            let span = script.path.follow(tacit_gaze::warmup::refresh::DURATION_MS, 0.9, path);
            let firefly = Event::new(span.start, EventKind::Firefly { media_ms: 0.0, rect });
            script.events.extend(comes_back.then_some(firefly));
        });
        sitting.trial_error_deg()
    };
    let [without, with] = [false, true].map(error_deg);
    assert!(with < 0.8 * without, "{without} to {with}");
}
