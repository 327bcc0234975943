use tacit_gaze::methods::{Parameters, Settings};
use tacit_gaze::sample::Reading;
use tacit_gaze::statistics::mean;
use tacit_gaze::{Method, calibrate};
use tacit_sim::{LAPTOP, Scanpath, Scene, WebcamSubject, trajectory};

use crate::Trial;

#[test]
fn a_still_head_following_a_point_is_tracked_within_the_budget() {
    for method in [Method::Choi, Method::Sugano] {
        let error = |seed| {
            let (recording, viewing) = trajectory(seed, 120_000.0, 0.3);
            let calibration = calibrate(method, &viewing, &Settings::default()).calibration;
            assert_eq!(calibration.reason, None);
            recording.error_deg(&calibration, 0.0..120_000.0).unwrap()
        };
        let error = mean((0..3).map(error));
        assert!(error < 1.2, "{method}: {error}");
    }
}

#[test]
fn free_viewing_calibrates_and_strange_eyes_have_a_wider_variance() {
    let (scene, mut path) = (Scene::new(1, 300_000.0), Scanpath::new(LAPTOP, 1));
    path.replay(&scene.fixations(0), LAPTOP.rect(), 300_000.0);
    let mut subject = WebcamSubject::new(1);
    subject.head.hold_still();
    let trial = Trial::new(path, &scene, |path| subject.record(path));
    let error = trial.error_deg(Method::Choi, &Settings::default());
    assert!(error < 5.0, "{error}");

    let parameters = trial.calibrate(Method::Choi, &Settings::default()).parameters;
    let Some(Parameters::GaussianProcess(model)) = parameters else { panic!("{parameters:?}") };
    assert!(model.clusters[0].map.iter().flatten().any(|&value| value == 255));
    let variance = model.variance().unwrap();
    let usual = trial.recording.samples.iter().find(|sample| sample.webcam().is_some()).unwrap();
    let mut strange = usual.clone();
    if let Reading::Webcam(features) = &mut strange.reading {
        features.eyes[0].grid.as_flattened_mut().iter_mut().for_each(|cell| *cell = !*cell);
    }
    assert!(variance(usual).unwrap() >= model.noise_px.powi(2));
    assert!(variance(&strange).unwrap() > 1.5 * variance(usual).unwrap());
}
