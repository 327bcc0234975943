use tacit_gaze::Method;
use tacit_gaze::methods::wang_ji::{EyeModel, KappaRegion, Variant, WangJiSettings};
use tacit_gaze::methods::{Parameters, Settings};
use tacit_gaze::sample::Reading;
use tacit_gaze::statistics::mean;
use tacit_sim::{
    InfraredSubject, LAPTOP, MONITOR, Scanpath, Scene, WebcamSubject, corner_lights_rig,
};

use crate::Trial;

const WATCHED_MS: f64 = 120_000.0;

fn infrared(mut subject: InfraredSubject, watch: impl Fn(&mut Scanpath, &Scene)) -> Trial {
    let (mut path, scene) = (Scanpath::new(MONITOR, subject.seed), Scene::new(1, WATCHED_MS));
    watch(&mut path, &scene);
    subject.camera.rate_hz = 8.0;
    Trial::new(path, &scene, |path| subject.record(&corner_lights_rig(&MONITOR), path))
}

fn uniform(path: &mut Scanpath, _: &Scene) {
    path.uniform(WATCHED_MS);
}

fn model(trial: &Trial, method: Method, wang_ji: WangJiSettings) -> EyeModel {
    match trial.calibrate(method, &Settings { wang_ji, ..Default::default() }).parameters {
        Some(Parameters::Eye(model)) => *model,
        other => panic!("{other:?}"),
    }
}

fn kappa_miss_deg(model: &EyeModel, subject: &InfraredSubject) -> f64 {
    (model.kappa.pitch_deg - subject.kappa_pitch_deg)
        .hypot(model.kappa.yaw_deg - subject.kappa_yaw_deg)
}

#[test]
fn pupil_and_glints_give_back_the_corneas_centre() {
    for (seed, lights) in [(1, 4), (2, 3), (3, 2)] {
        let mut rig = corner_lights_rig(&MONITOR);
        rig.lights.truncate(lights);
        rig.camera.position.x += 40.0;
        let mut path = Scanpath::new(MONITOR, seed);
        let span = path.uniform(10_000.0);
        for (sample, truth) in InfraredSubject::textbook(seed).record(&rig, &path).during(span) {
            if let Reading::Infrared(features) = &sample.reading {
                let miss_mm = rig.optical_axis(features).unwrap().cornea.distance(truth.eye);
                assert!(miss_mm < 0.1, "{miss_mm} mm with {lights} lights");
            }
        }
    }
}

#[test]
fn explicit_calibration_gives_back_kappa() {
    for subject in (0..5).map(InfraredSubject::textbook) {
        let found =
            model(&infrared(subject.clone(), uniform), Method::Explicit, Default::default());
        assert!(kappa_miss_deg(&found, &subject) < 0.02, "{found:?} {subject:?}");
    }
}

#[test]
fn on_uniform_gaze_every_variant_comes_close_to_nine_points_despite_glances() {
    let watch = |path: &mut Scanpath, _: &Scene| {
        let span = path.uniform(WATCHED_MS);
        path.glance_away(span, 0.05);
    };
    let trials: Vec<_> = (0..8).map(|seed| infrared(InfraredSubject::new(seed), watch)).collect();
    let error = |method, variant| {
        let mut settings = Settings::default();
        settings.wang_ji.variant = variant;
        mean(trials.iter().map(|trial| trial.error_deg(method, &settings)))
    };
    let explicit = error(Method::Explicit, Variant::default());
    for variant in [Variant::Refitted, Variant::Frozen, Variant::RegionMiddle] {
        let implicit = error(Method::WangJi, variant);
        assert!(implicit < explicit + 0.5, "{variant:?}: {implicit} against {explicit}");
    }
}

#[test]
fn each_constraint_can_be_switched_off() {
    let subject = InfraredSubject {
        kappa_pitch_deg: 4.0,
        kappa_yaw_deg: -6.0,
        ..InfraredSubject::textbook(1)
    };
    let trial = infrared(subject.clone(), |path, _| _ = path.centred(WATCHED_MS));
    let fit = |settings| model(&trial, Method::WangJi, settings);
    let soft = WangJiSettings { boundary_constraint: false, ..Default::default() };
    let search = fit(soft.clone()).search.unwrap();
    assert_eq!(search.feasible_region, search.bounds);
    assert!(kappa_miss_deg(&fit(soft.clone()), &subject) < 0.8);

    let unmoved = fit(WangJiSettings { centre_weight: 0.0, ..soft.clone() }).kappa;
    assert!(unmoved.yaw_deg.hypot(unmoved.pitch_deg) < 0.2);

    let frozen = WangJiSettings { variant: Variant::Frozen, ..soft.clone() };
    assert!(kappa_miss_deg(&fit(frozen.clone()), &subject) > 5.0);
    assert!(
        kappa_miss_deg(&fit(WangJiSettings { complementary_weight: 0.0, ..frozen }), &subject)
            < 0.8
    );

    let narrow = WangJiSettings { bounds: KappaRegion::within(2.0), ..soft };
    assert!((fit(narrow.clone()).kappa.yaw_deg + 2.0).abs() < 0.01);
    assert!(
        kappa_miss_deg(&fit(WangJiSettings { angular_constraint: false, ..narrow }), &subject)
            < 0.8
    );
}

#[test]
fn the_baselines_find_kappa_where_their_priors_hold() {
    let subject = InfraredSubject::textbook(4);
    let centred = infrared(subject.clone(), |path, _| _ = path.centred(WATCHED_MS));
    assert!(
        kappa_miss_deg(&model(&centred, Method::CentrePrior, Default::default()), &subject) < 0.8
    );
    let salient = infrared(subject.clone(), |path, scene| {
        path.looks(&scene.looks(0), MONITOR.rect(), WATCHED_MS);
    });
    assert!(
        kappa_miss_deg(&model(&salient, Method::SaliencyPrior, Default::default()), &subject) < 0.3
    );
}

#[test]
fn webcams_get_personal_gains_and_beat_the_screens_centre() {
    let scene = Scene::new(2, WATCHED_MS);
    let trial = |seed| {
        let mut path = Scanpath::new(LAPTOP, seed);
        path.looks(&scene.looks(seed as u32), LAPTOP.rect(), WATCHED_MS);
        Trial::new(path, &scene, |path| WebcamSubject::new(seed).record(path))
    };
    let trials: Vec<_> = (0..4).map(trial).collect();
    // Always answering the centre is 10 degrees off.
    for (method, budget_deg) in [
        (Method::WangJi, 6.0),
        (Method::CentrePrior, 6.0),
        (Method::SaliencyPrior, 6.0),
        (Method::Explicit, 3.0),
    ] {
        let error = mean(trials.iter().map(|trial| trial.error_deg(method, &Settings::default())));
        assert!(error < budget_deg, "{method}: {error}");
    }
    assert!(model(&trials[0], Method::WangJi, Default::default()).gains[0] > 1.1);
}
