//! What the docs claim of `fused`, on a few simulated people.

use rayon::prelude::*;
use tacit_gaze::calibration::{Reason, State};
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::methods::Settings;
use tacit_gaze::sample::Reading;
use tacit_gaze::statistics::mean;
use tacit_gaze::viewing::StimulusFixation;
use tacit_gaze::{Gaze, Method, calibrate};
use tacit_sim::{LightChange, WebcamSubject};

use crate::effects::{self, BIASED, BIASED_IN_VIDEO, Group, PLAIN, without_warmup};
use crate::more_data::Addition;
use crate::stability;
use crate::verdicts::{self, Viewer};
use tacit_bench_science::session::{Session, error_deg, fit};

fn means(people: u64, trial: impl Fn(u64) -> [f64; 2] + Send + Sync) -> [f64; 2] {
    let pairs: Vec<_> = (0..people).into_par_iter().map(trial).collect();
    [0, 1].map(|side| mean(pairs.iter().map(|pair| pair[side])))
}

#[test]
fn the_warmup_alone_calibrates_and_a_sweep_leaves_the_screen_in_order() {
    let mut session = Session::new(1).warmup(0.7);
    let test = session.test(15.0);
    let screen = session.path.screen;
    let stops = [0.6, 0.8, 1.0, 1.2, 1.4].map(|x| {
        session.path.fixate(ScreenPx::new(x * screen.width_px, screen.centre().y), 2000.0)
    });
    let recording = WebcamSubject::new(1).record(&session.path);
    let calibration = session.fused(&recording);
    assert_eq!(calibration.state, State::Ready);
    assert!(error_deg(&recording, &calibration, &test) < 2.6);

    let gaze = stops.map(|stop| {
        recording.during(stop).map(|(sample, _)| calibration.gaze(sample)).collect::<Vec<_>>()
    });
    let across = gaze.iter().map(|stop| mean(stop.iter().filter_map(|gaze| Some(gaze.point()?.x))));
    assert!(across.is_sorted());
    assert!(!gaze[4][5..].iter().any(|gaze| matches!(gaze, Gaze::OnScreen(_))));
}

#[test]
fn the_cameras_lag_is_found_within_a_frame() {
    for seed in [0, 1, 4] {
        assert!(stability::lag_miss_ms(seed, Some(120.0)) < 33.0);
    }
}

#[test]
fn a_change_of_posture_and_drift_add_less_than_a_fifth() {
    for [before, after] in
        [means(4, stability::posture_errors_deg), means(1, stability::drift_errors_deg)]
    {
        assert!(after < 1.2 * before, "{before} to {after}");
    }
}

#[test]
fn unwatched_presses_barely_move_the_fit() {
    let trial = |seed| {
        [0.0, 0.3]
            .map(|share| stability::press_error_deg(Session::new(seed).warmup(0.7), seed, share))
    };
    let [watched, unwatched] = means(2, trial);
    assert!(unwatched < watched + 0.2, "{watched} to {unwatched}");
}

#[test]
fn on_infrared_it_matches_nine_points() {
    let [explicit, fused] = means(6, stability::infrared_errors_deg);
    assert!(fused < explicit + 0.1, "{fused} against {explicit}");
}

#[test]
fn a_groups_preference_and_bias_come_back() {
    let preference =
        effects::difference([0.7, 0.3].map(|left_share| Group { left_share, ..PLAIN }), 2, |m| {
            m.left_share
        });
    let bias = effects::difference(BIASED, 2, |m| m.mean_x_px);
    for [fused, truth] in [preference, bias] {
        assert!((fused / truth - 1.0).abs() < 0.1, "{fused} against {truth}");
    }
}

#[test]
fn the_warmup_keeps_a_bias_in_one_stimulus_from_becoming_a_finding_in_another() {
    let [fused, _] = effects::findings(BIASED_IN_VIDEO, 12, 6);
    assert!(fused < 0.1, "{fused}");
    // Without a warm-up the fit takes the bias for an offset, which shows that the check can fail.
    let [fused, truth] = effects::findings(without_warmup(BIASED_IN_VIDEO), 12, 6);
    assert!(fused > 0.4 && truth < 0.1, "{fused} against {truth}");
}

#[test]
fn only_those_who_watch_are_ready() {
    Viewer::ALL.par_iter().for_each(|&(viewer, name)| {
        let watches = matches!(viewer, Viewer::Attentive | Viewer::AvoidsFaces);
        assert_eq!(viewer.calibration(1).state == State::Ready, watches, "{name}");
    });
    assert_eq!(Viewer::LeavesEarly.calibration(1).reason, Some(Reason::TooLittleViewing));
}

#[test]
fn the_expected_error_ranks_sessions() {
    let outcomes: Vec<_> = (0..12).into_par_iter().map(verdicts::mixed_simulated).collect();
    let [spearman, covered] = verdicts::agreement(outcomes.iter());
    assert!(spearman > 0.7 && covered > 0.7, "{spearman}, {covered}");
}

#[test]
fn a_contribution_owes_nothing_to_the_cohort() {
    let session = Session::new(2).warmup(0.7).video(20.0, true);
    let mut viewing = session.viewing(&WebcamSubject::new(2).record(&session.path));
    let others: Vec<StimulusFixation> = std::mem::take(&mut viewing.stimuli[1].reference);
    let alone = calibrate(Method::Fused, &viewing, &Settings::default());
    viewing.stimuli[1].cohort = others;
    let helped = calibrate(Method::Fused, &viewing, &Settings::default());
    assert!(!alone.contribution[1].is_empty());
    assert_eq!(helped.contribution, alone.contribution);
    assert_ne!(helped.calibration, alone.calibration);
}

#[test]
fn misleading_data_adds_less_than_a_fifth() {
    Addition::ALL.par_iter().for_each(|&(addition, name)| {
        let with_warmup =
            matches!(addition, Addition::WarmupLookedAround | Addition::WarmupStaredAt);
        let [without, with] = means(2, |seed| addition.errors_deg(seed, with_warmup));
        assert!(with < 1.2 * without, "{name}: {without} to {with}");
    });
}

#[test]
fn a_new_light_after_the_viewing_raises_the_expected_error_and_leaves_the_parameters() {
    let mut session = Session::new(3).warmup(0.7);
    let time_ms = session.test(15.0).start + 500.0;
    let [same, changed] = [0.0, 1.5].map(|across| {
        let mut subject = WebcamSubject::new(3);
        subject.light_changes.push(LightChange { time_ms, across, down: across });
        session.fused(&subject.record(&session.path))
    });
    assert_eq!(same.parameters, changed.parameters);
    let [same, changed] = [same, changed].map(|fit| fit.expected_error.unwrap().mean_deg);
    assert!(changed > 1.15 * same, "{same} to {changed}");
}

#[test]
fn frames_that_the_eye_model_doubts_count_for_less() {
    let mut session = Session::new(4).warmup(0.7);
    let test = session.test(15.0);
    let recording = WebcamSubject::new(4).record(&session.path);
    let sunken = WebcamSubject { drift_deg_per_minute: [0.0, 12.0], ..WebcamSubject::new(4) };
    let sunken = sunken.record(&session.path);
    let [trusted, doubted] = [1.0, 10.0].map(|doubt| {
        let mut viewing = session.viewing(&recording);
        // Two frames of five have lids that sink, which passes for a look down.
        let pairs = viewing.samples.iter_mut().zip(&sunken.samples).enumerate();
        for (_, (sample, other)) in pairs.filter(|(index, _)| index % 5 < 2) {
            *sample = other.clone();
            let Reading::Webcam(features) = &mut sample.reading else { continue };
            for eye in features.estimates.iter_mut().flatten() {
                eye.deviation_rad = eye.deviation_rad.map(|deviation| deviation * doubt);
            }
        }
        error_deg(&recording, &fit(Method::Fused, &viewing), &test)
    });
    assert!(doubted < 0.95 * trusted, "{doubted} against {trusted}");
}

#[test]
fn samples_without_estimates_calibrate_and_their_calibration_reads_later_ones() {
    let mut session = Session::new(5).warmup(0.7);
    let test = session.test(15.0);
    let new = WebcamSubject::new(5).record(&session.path);
    let mut old = new.clone();
    for sample in &mut old.samples {
        if let Reading::Webcam(features) = &mut sample.reading {
            features.estimates = None;
        }
    }
    for method in [Method::Fused, Method::WangJi] {
        let [by_old, by_new] = [&old, &new].map(|samples| fit(method, &session.viewing(samples)));
        assert_eq!((by_old.feature_version, by_new.feature_version), (1, 2));
        assert_eq!(error_deg(&old, &by_old, &test), error_deg(&new, &by_old, &test));
        assert!(error_deg(&old, &by_old, &test) < 5.0);
        assert!(old.samples.iter().all(|sample| by_new.gaze(sample).point().is_none()));
    }
}
