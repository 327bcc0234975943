//! When the warm-up ends, and the lag that its light shows.

use tacit_gaze::correction::mirror;
use tacit_gaze::sample::Reading;
use tacit_gaze::warmup::progress::{GOOD_DEG, Progress};
use tacit_gaze::warmup::{LEG_MS, LONGEST_MS, SHORTEST_MS, position};
use tacit_sim::{Camera, LAPTOP, Room, Scanpath, WebcamSubject};

/// When a warm-up that is followed for this share of the time is found good.
fn end_ms(subject: &WebcamSubject, share: f64, mirrored: bool) -> Option<f64> {
    let (mut path, rect) = (Scanpath::new(LAPTOP, subject.seed), LAPTOP.rect());
    path.follow(LONGEST_MS, share, |time_ms| rect.screen_from_stimulus(position(time_ms)));
    let (mut progress, mut next_ms) = (Progress::default(), SHORTEST_MS);
    for (mut sample, _) in subject.film(&path) {
        if sample.time_ms > next_ms {
            if progress.error_deg(&LAPTOP, rect, 50.0).is_some_and(|deg| deg < GOOD_DEG) {
                return Some(next_ms);
            }
            next_ms += LEG_MS;
        }
        if let (Reading::Webcam(features), true) = (&mut sample.reading, mirrored) {
            mirror(features);
        }
        progress.add(sample.time_ms, sample);
    }
    None
}

#[test]
fn it_ends_early_for_the_attentive_later_for_others_and_never_for_those_who_ignore_it() {
    for seed in 0..6 {
        let subject = WebcamSubject::new(seed);
        let attentive = end_ms(&subject, 1.0, seed % 2 == 0).expect("it ends");
        assert!((15_000.0..=21_000.0).contains(&attentive), "{attentive}");
        assert!(end_ms(&subject, 0.55, false).is_none_or(|later| later > attentive));
        assert_eq!(end_ms(&subject, 0.0, false), None);
        assert_eq!(end_ms(&WebcamSubject { noise: 4.0, ..subject }, 1.0, false), None);
    }
}

#[test]
fn a_lag_comes_back_within_20_ms_or_not_at_all_and_always_in_a_dim_room() {
    for seed in 0..300 {
        let (lag_ms, rate_hz) =
            (30.0 + 1.9 * seed as f64, [30.0, 30.0, 15.0, 24.0, 10.0][seed as usize % 5]);
        let (room, camera, gentle) =
            (Room::new(seed), Camera { lag_ms, rate_hz, ..Camera::default() }, seed % 3 == 0);
        match room.measured_lag_ms(&camera, gentle) {
            Some(found_ms) => {
                assert!((found_ms - lag_ms).abs() <= 20.0, "{found_ms} for {camera:?} in {room:?}")
            }
            None => assert!(
                room.screen_share < 0.3 || rate_hz < 24.0 || gentle,
                "{camera:?} in {room:?}"
            ),
        }
        assert_eq!(Room { screen_share: 0.0, ..room }.measured_lag_ms(&camera, gentle), None);
    }
}
