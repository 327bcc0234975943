use tacit_gaze::geometry::{ScreenPx, StimulusPoint};
use tacit_gaze::measures::{FixationFilter, GazeSample, Validation, gaze_samples};
use tacit_gaze::sample::Gap;
use tacit_gaze::viewing::Target;
use tacit_gaze::{Gaze, Method, Viewing, calibrate};
use tacit_sim::{LAPTOP, Scanpath, WebcamSubject, target_grid};

#[test]
fn the_same_fixations_are_found_at_any_rate_and_at_irregular_times() {
    let mut path = Scanpath::new(LAPTOP, 1);
    let calibration_targets = path.targets(&target_grid(5));
    let start_ms = path.duration_ms();
    let corners = target_grid(2);
    for (index, &corner) in corners.iter().cycle().take(40).enumerate() {
        path.fixate(LAPTOP.rect().screen_from_stimulus(corner), [300.0, 450.0, 700.0][index % 3]);
    }
    let real = &path.fixations()[25..];
    for (rate_hz, jitter) in [(15.0, 0.05), (30.0, 0.05), (60.0, 0.05), (30.0, 0.45)] {
        let mut subject = WebcamSubject::new(1);
        (subject.camera.rate_hz, subject.camera.jitter) = (rate_hz, jitter);
        subject.camera.blinks_per_minute = 0.0;
        let calibration_targets = calibration_targets.clone();
        let viewing = Viewing { calibration_targets, ..subject.record(&path).viewing() };
        let calibration = calibrate(Method::Explicit, &viewing, &Default::default()).calibration;
        let mut samples = gaze_samples(&viewing, &calibration);
        samples.retain(|sample| sample.time_ms > start_ms);
        let found = FixationFilter::new(&LAPTOP, &samples).fixations(&samples);
        assert!(found.len().abs_diff(real.len()) <= 2, "{} at {rate_hz} Hz", found.len());
        let timely =
            |real: &Target| found.iter().any(|at| (at.start_ms - real.start_ms).abs() < 70.0);
        assert!(real.iter().all(timely), "at {rate_hz} Hz");
    }
}

fn frame(index: u32, gaze: Gaze) -> GazeSample {
    GazeSample { time_ms: f64::from(index) * 20.0, gaze, eye: Some(LAPTOP.typical_eye()) }
}

#[test]
fn gaze_that_alternates_about_an_offset_has_the_measures_of_geometry() {
    let px_per_deg = LAPTOP.typical_eye().z.to_radians() * LAPTOP.width_px / LAPTOP.width_mm;
    let centre = LAPTOP.centre();
    let gaze = |index: u32| match index {
        40.. => Gaze::Gap(Gap::Blink),
        _ => Gaze::OnScreen(ScreenPx::new(
            centre.x + [-1.0, 3.0][index as usize % 2] * px_per_deg,
            centre.y,
        )),
    };
    let samples: Vec<_> = (0..50).map(|index| frame(index, gaze(index))).collect();
    let targets =
        [0.0, 5000.0].map(|start_ms| Target { start_ms, end_ms: start_ms + 1000.0, point: centre });
    let measured = Validation::measure(&LAPTOP, &samples, &targets).unwrap();
    let target = &measured.targets[0];
    let found = [target.accuracy, target.mean_error, target.precision_std, target.precision_rms];
    for (length, expected_deg) in found.iter().zip([1.0, 2.0, 2.0, 4.0]) {
        assert!((length.deg - expected_deg).abs() < 0.01, "{length:?}");
        assert!((length.px / px_per_deg - expected_deg).abs() < 1e-9, "{length:?}");
    }
    assert!((target.data_loss - 0.2).abs() < 1e-9 && (target.rate_hz - 40.0).abs() < 1e-9);
    assert_eq!((measured.targets.len(), measured.targets_shown), (1, 2));
}

#[test]
fn precision_is_measured_when_every_other_frame_is_dropped() {
    let centre = LAPTOP.centre();
    let gaze = |index: u32| match index % 4 {
        0 => Gaze::OnScreen(centre),
        2 => Gaze::OnScreen(ScreenPx::new(centre.x + 30.0, centre.y)),
        _ => Gaze::Gap(Gap::Dropped),
    };
    let samples: Vec<_> = (0..50).map(|index| frame(index, gaze(index))).collect();
    let target = Target { start_ms: 0.0, end_ms: 1000.0, point: centre };
    let measured = Validation::measure(&LAPTOP, &samples, &[target]).unwrap();
    assert!((measured.precision_rms.px - 30.0).abs() < 1e-9, "{:?}", measured.precision_rms);
}

#[test]
fn a_moving_target_that_is_followed_exactly_has_no_error() {
    let at = |index: u32| {
        LAPTOP.rect().screen_from_stimulus(StimulusPoint::new(f64::from(index / 5) / 50.0, 0.5))
    };
    let samples: Vec<_> = (0..250).map(|index| frame(index, Gaze::OnScreen(at(index)))).collect();
    let target = |step: u32| {
        let start_ms = f64::from(step) * 100.0;
        Target { start_ms, end_ms: start_ms + 100.0, point: at(step * 5) }
    };
    let measured =
        Validation::measure(&LAPTOP, &samples, &(0..50).map(target).collect::<Vec<_>>()).unwrap();
    assert_eq!(measured.targets.len(), 5);
    assert!(measured.mean_error.px < 1e-9 && measured.precision_rms.px < 1e-9);
}
