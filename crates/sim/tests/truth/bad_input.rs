//! Input that cannot be calibrated gets a named failure from every method.

use tacit_gaze::calibration::{Reason, State};
use tacit_gaze::methods::Settings;
use tacit_gaze::sample::Reading;
use tacit_gaze::{Method, Sample, Viewing, calibrate};
use tacit_sim::{InfraredSubject, LAPTOP, Scanpath, Scene, WebcamSubject, corner_lights_rig};

use crate::Trial;

/// A webcam's viewing, then an infrared one.
fn viewings() -> [Viewing; 2] {
    let (scene, mut path) = (Scene::new(1, 40_000.0), Scanpath::new(LAPTOP, 1));
    path.replay(&scene.fixations(0), LAPTOP.rect(), 40_000.0);
    let rig = corner_lights_rig(&LAPTOP);
    [
        Trial::new(path.clone(), &scene, |path| WebcamSubject::new(1).record(path)).viewing,
        Trial::new(path, &scene, |path| InfraredSubject::new(1).record(&rig, path)).viewing,
    ]
}

fn reasons(viewing: &Viewing) -> Vec<Reason> {
    let reason = |&method| {
        let calibration = calibrate(method, viewing, &Settings::default()).calibration;
        assert_eq!(calibration.state, State::Failed, "{method}");
        calibration.reason.expect("a failure has a reason")
    };
    Method::ALL.iter().map(reason).collect()
}

#[test]
fn no_samples_or_one() {
    for count in [0, 1] {
        for mut viewing in viewings() {
            viewing.samples.truncate(count);
            assert!(reasons(&viewing).contains(&Reason::TooLittleViewing));
        }
    }
}

#[test]
fn a_frozen_eye() {
    for mut viewing in viewings() {
        let open = |sample: &&Sample| !matches!(sample.reading, Reading::Gap(_));
        let frozen = viewing.samples.iter().find(open).unwrap().reading.clone();
        viewing.samples.iter_mut().for_each(|sample| sample.reading = frozen.clone());
        assert!(reasons(&viewing).contains(&Reason::FrozenEye));
    }
}

#[test]
fn a_stare_with_only_noise_in_it() {
    let mut path = Scanpath::new(LAPTOP, 1);
    path.fixate(LAPTOP.centre(), 100_000.0);
    let [mut webcam, mut infrared] = viewings();
    webcam.samples = WebcamSubject::new(1).record(&path).samples;
    infrared.samples = InfraredSubject::new(1).record(&corner_lights_rig(&LAPTOP), &path).samples;
    for &method in Method::ALL.iter().filter(|&&method| method != Method::Fused) {
        for viewing in [&webcam, &infrared] {
            let calibration = calibrate(method, viewing, &Settings::default()).calibration;
            assert_eq!(calibration.state, State::Failed, "{method}");
        }
    }
}

#[test]
fn numbers_that_are_none() {
    for mut viewing in viewings() {
        for sample in &mut viewing.samples {
            match &mut sample.reading {
                Reading::Webcam(features) => features.eyes[0].iris.x = f32::NAN,
                Reading::Infrared(features) => features.pupil.y = f64::INFINITY,
                Reading::Gap(_) => {}
            }
        }
        assert!(reasons(&viewing).contains(&Reason::TooLittleViewing));
    }
}

#[test]
fn numbers_that_no_face_gives() {
    let [mut viewing, _] = viewings();
    for (sample, &value) in
        viewing.samples.iter_mut().zip([f32::MAX, -1e30, 0.0, 1e-40, 0.3].iter().cycle())
    {
        if let Reading::Webcam(features) = &mut sample.reading {
            features.eyes = Default::default();
            (features.head.position.z, features.head.yaw_rad, features.eyes[0].iris.x) =
                (value, value, value);
        }
    }
    assert!(reasons(&viewing).contains(&Reason::TooLittleViewing));
}

#[test]
fn a_degenerate_rig() {
    let breaks: [fn(&mut tacit_gaze::infrared::InfraredRig); 5] = [
        |rig| rig.lights.clear(),
        |rig| rig.lights = vec![rig.lights[0]; 4],
        |rig| rig.camera.looks_at = rig.camera.position,
        |rig| rig.camera.focal_length_px = 0.0,
        |rig| rig.lights[1].x = f64::NAN,
    ];
    let [_, good] = viewings();
    let broken = breaks.map(|damage| {
        let mut rig = corner_lights_rig(&LAPTOP);
        damage(&mut rig);
        Some(rig)
    });
    for rig in broken.into_iter().chain([None]) {
        let reasons = reasons(&Viewing { rig, ..good.clone() });
        assert!(reasons.iter().all(|&reason| reason == Reason::DegenerateRig));
    }
    let mut misdescribed = good;
    misdescribed.rig.as_mut().unwrap().lights.reverse();
    assert!(reasons(&misdescribed).contains(&Reason::DegenerateRig));
}

#[test]
fn reversed_bounds_are_refused_by_name() {
    let mut settings = Settings::default();
    settings.wang_ji.bounds.high.yaw_deg = -9.0;
    assert!(settings.validate().unwrap_err().to_string().contains("bounds.high.yaw_deg"));
    let fit = calibrate(Method::WangJi, &viewings()[1], &settings);
    assert_eq!(fit.calibration.reason, Some(Reason::InvalidSettings));
}
