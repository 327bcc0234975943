use tacit_demo::Script;
use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::statistics::mean;
use tacit_pipeline::Recipe;
use tacit_protocol::event::{Event, EventKind};
use tacit_sim::{LAPTOP, Room, WebcamSubject};

use crate::{Run, process, record};

/// When somebody whose eyes are late for everything by `delay_ms` first looks to the left.
fn first_look_ms(seed: u64, delay_ms: f64, measured_lag_ms: Option<f64>, recipe: Recipe) -> f64 {
    let mut script = Script::new(LAPTOP, seed);
    script.watch("first", |path| path.warmup(0.9));
    script.watch("trial", |path| {
        let [right, left] =
            [0.85, 0.15].map(|x| LAPTOP.rect().screen_from_stimulus(StimulusPoint::new(x, 0.5)));
        path.fixate(right, 1000.0).start..path.fixate(left, 1500.0).end
    });
    let mut subject = WebcamSubject::new(seed);
    if let Some(lag_ms) = measured_lag_ms {
        subject.camera.lag_ms = lag_ms;
        let lag_ms = Room { screen_share: 0.3, ..Room::new(seed) }
            .measured_lag_ms(&subject.camera, false)
            .expect("it is dim");
        script.events.push(Event::new(16_000.0, EventKind::CameraLag { lag_ms }));
    }
    let mut samples = subject.record(&script.path).samples;
    samples.iter_mut().for_each(|sample| sample.time_ms += delay_ms);
    let run = Run { camera: "built in", feature_version: 1, script: &script, samples: &samples };
    let fixations = process(record(&[run]), recipe).analysed.trials.remove(1).scanpath.fixations;
    let on_left = fixations
        .iter()
        .skip_while(|each| each.start_ms < 500.0)
        .find(|each| f64::from(each.screen_px[0]) < LAPTOP.width_px / 2.0);
    on_left.expect("a look to the left").start_ms.into()
}

#[test]
fn groups_whose_eyes_differ_by_80_ms_still_do_in_their_first_looks() {
    let difference_ms = |recipe| {
        mean((1..=8).map(|seed| {
            first_look_ms(seed, 80.0, None, recipe) - first_look_ms(seed, 0.0, None, recipe)
        }))
    };
    let recipe = Recipe::new(Default::default());
    let (now, by_fitted_lags) =
        (difference_ms(recipe), difference_ms(Recipe { version: 1, ..recipe }));
    assert!((now - 80.0).abs() < 15.0, "{now}");
    assert!(by_fitted_lags < 40.0, "{by_fitted_lags}");
}

#[test]
fn they_also_do_when_their_cameras_differ_and_are_measured() {
    let recipe = Recipe::new(Default::default());
    let difference_ms = mean((1..=8).map(|seed| {
        first_look_ms(seed, 80.0, Some(40.0), recipe)
            - first_look_ms(seed, 0.0, Some(207.0), recipe)
    }));
    assert!((difference_ms - 80.0).abs() < 15.0, "{difference_ms}");
}
