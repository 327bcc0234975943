use tacit_gaze::Method;
use tacit_gaze::calibration::{Reason, State};
use tacit_gaze::geometry::StimulusPoint;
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

fn video(path: &mut Scanpath, scene: &Scene) {
    path.replay(&scene.fixations(0), path.screen.rect(), WATCHED_MS);
}

/// Someone before a webcam who follows the warm-up, whose gaze reaches every edge.
fn after_warmup(seed: u64) -> Trial {
    let mut path = Scanpath::new(LAPTOP, seed);
    let span = path.warmup(0.8);
    Trial::new(path, &Scene::new(seed, span.end), |path| WebcamSubject::new(seed).record(path))
}

fn variant(variant: Variant) -> WangJiSettings {
    WangJiSettings { variant, ..Default::default() }
}

fn with(wang_ji: WangJiSettings) -> Settings {
    Settings { wang_ji, ..Default::default() }
}

fn model(trial: &Trial, method: Method, wang_ji: WangJiSettings) -> EyeModel {
    match trial.calibrate(method, &with(wang_ji)).parameters {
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
    let error = |method, which| {
        mean(trials.iter().map(|trial| trial.error_deg(method, &with(variant(which)))))
    };
    let explicit = error(Method::Explicit, Variant::default());
    for variant in [Variant::Refitted, Variant::Frozen, Variant::RegionMiddle] {
        let implicit = error(Method::WangJi, variant);
        assert!(implicit < explicit + 0.5, "{variant:?}: {implicit} against {explicit}");
    }
}

/// Real gaze is like that, and only then do the variants differ.
#[test]
fn the_default_variant_is_the_most_accurate_on_gaze_that_is_off_centre_and_spares_the_edges() {
    let off_centre = |path: &mut Scanpath, scene: &Scene| {
        let mut fixations = scene.fixations(0);
        for StimulusPoint { x, y } in fixations.iter_mut().map(|fixation| &mut fixation.point) {
            [*x, *y] = [*x, *y].map(|at| 0.1 + 0.8 * at.powf(1.4));
        }
        path.replay(&fixations, MONITOR.rect(), WATCHED_MS);
    };
    let trials: Vec<_> =
        (0..8).map(|seed| infrared(InfraredSubject::new(seed), off_centre)).collect();
    let error =
        |settings| mean(trials.iter().map(|trial| trial.error_deg(Method::WangJi, &settings)));
    let default = error(Settings::default());
    for other in [Variant::Refitted, Variant::Frozen] {
        let other_deg = error(with(variant(other)));
        assert!(default < other_deg, "{default} against {other_deg} by {other:?}");
    }
}

#[test]
fn hard_em_converges_within_its_default_limit_and_is_not_ready_before() {
    let centred = |path: &mut Scanpath, _: &Scene| _ = path.centred(WATCHED_MS);
    let infrared = (0..4).map(|seed| infrared(InfraredSubject::new(seed), centred));
    for trial in infrared.chain((0..4).map(after_warmup)) {
        for which in [Variant::Refitted, Variant::Frozen] {
            assert!(model(&trial, Method::WangJi, variant(which)).search.unwrap().converged);
        }
        let hurried = WangJiSettings { max_iterations: 1, ..variant(Variant::Refitted) };
        let calibration = trial.calibrate(Method::WangJi, &with(hurried));
        assert_eq!(
            (calibration.state, calibration.reason),
            (State::Failed, Some(Reason::NotConverged))
        );
    }
}

#[test]
fn noise_at_the_edges_leaves_a_feasible_region_that_holds_kappa() {
    let holds = |KappaRegion { low, high }: KappaRegion, yaw_deg, pitch_deg| {
        (low.yaw_deg..=high.yaw_deg).contains(&yaw_deg)
            && (low.pitch_deg..=high.pitch_deg).contains(&pitch_deg)
    };
    for seed in 0..6 {
        let subject = InfraredSubject { noise_px: 0.25, ..InfraredSubject::textbook(seed) };
        let found = model(&infrared(subject.clone(), uniform), Method::WangJi, Default::default());
        let region = found.search.unwrap().feasible_region;
        assert!(
            holds(region, subject.kappa_yaw_deg, subject.kappa_pitch_deg),
            "{region:?} {subject:?}"
        );

        let EyeModel { kappa, search, .. } =
            model(&after_warmup(seed), Method::WangJi, Default::default());
        let region @ KappaRegion { low, high } = search.unwrap().feasible_region;
        assert!(holds(region, kappa.yaw_deg, kappa.pitch_deg), "{region:?} {kappa:?}");
        assert!(
            high.yaw_deg - low.yaw_deg > 1.0 && high.pitch_deg - low.pitch_deg > 1.0,
            "{region:?}"
        );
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
    let soft = WangJiSettings { boundary_constraint: false, ..variant(Variant::Refitted) };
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
    let salient = infrared(subject.clone(), video);
    assert!(
        kappa_miss_deg(&model(&salient, Method::SaliencyPrior, Default::default()), &subject) < 0.3
    );
}

#[test]
fn webcams_get_personal_gains_and_beat_the_screens_centre() {
    let scene = Scene::new(2, WATCHED_MS);
    let trial = |seed| {
        let mut path = Scanpath::new(LAPTOP, seed);
        path.replay(&scene.fixations(seed as u32), LAPTOP.rect(), WATCHED_MS);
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
