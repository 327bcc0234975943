//! The real networks on the drawn face, whose gaze and head are known.

use nalgebra::{DMatrix, DVector};
use tacit_gaze::framing::Advice;
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::sample::{Gap, Reading};
use tacit_sim::LAPTOP;
use tacit_sim::face::DrawnFace;
use tacit_vision::{Frame, Networks, Point};

use crate::{Film, NETWORKS, face_at, picture};

#[test]
fn irises_and_lids_follow_the_gaze_on_both_axes() {
    let (face, mut film) = (DrawnFace::new(LAPTOP), Film::new());
    let targets: Vec<_> = (0..49)
        .map(|i| ScreenPx::new(f64::from(i % 7) * 240.0, f64::from(i / 7) * 150.0))
        .collect();
    let seen: Vec<_> = targets.iter().map(|&target| film.look(&face, target)).collect();
    // A plane through one feature of each kind, which leaves it no room to memorise.
    let features = DMatrix::from_fn(seen.len(), 4, |row, column| {
        let of_eye = |eye: &tacit_gaze::sample::Eye| [1.0, eye.iris.x, eye.iris.y, eye.openness];
        seen[row].eyes.iter().map(|eye| f64::from(of_eye(eye)[column])).sum()
    });
    let fit = |axis: fn(&ScreenPx) -> f64| {
        let truth = DVector::from_iterator(targets.len(), targets.iter().map(axis));
        let weights = features.clone().svd(true, true).solve(&truth, 1e-9).unwrap();
        ((&features * &weights - truth).abs().mean(), weights)
    };
    let ((x_error_px, x_weights), (y_error_px, _)) = (fit(|at| at.x), fit(|at| at.y));
    // A degree is 46 pixels; guessing the centre would be off by 410 and 260.
    assert!(x_error_px < 46.0 && y_error_px < 60.0, "{x_error_px} and {y_error_px} px");
    assert!(x_weights[1] < 0.0, "the screen's right is the image's left");
}

#[test]
fn each_eye_s_estimate_turns_as_the_gaze_does() {
    let face = DrawnFace::new(LAPTOP);
    let angles = |x, y| {
        let estimates = Film::new().look(&face, ScreenPx::new(x, y)).estimates.unwrap();
        estimates.map(|estimate| Point::from(estimate.angles_rad))
    };
    // The screen's right is the image's left.
    for (from, to, truth_rad) in [
        (angles(0.0, 450.0), angles(1440.0, 450.0), Point::new(-0.53, 0.0)),
        (angles(720.0, 0.0), angles(720.0, 900.0), Point::new(0.0, 0.33)),
    ] {
        for turn_rad in [to[0] - from[0], to[1] - from[1]] {
            assert!((turn_rad - truth_rad).norm() < 0.4 * truth_rad.norm(), "{turn_rad:?}");
        }
    }
}

#[test]
fn a_covered_eye_is_absent_and_the_other_is_not() {
    let face = DrawnFace::new(LAPTOP);
    for covered in 0..2 {
        let (mut film, mut pixels) = (Film::new(), picture(&face));
        film.show(&pixels);
        let [left, right] = film.tracker.landmarks().unwrap().corners(covered);
        for (index, pixel) in pixels.chunks_mut(3).enumerate() {
            let at = Point::new((index % 640) as f32, (index / 640) as f32);
            if (at - (left + right) / 2.0).norm() < 0.7 * (right - left).norm() {
                pixel.copy_from_slice(&[190, 150, 130]);
            }
        }
        let Reading::Webcam(seen) = film.show(&pixels) else { panic!("no face") };
        let presence = seen.estimates.unwrap().map(|estimate| estimate.presence);
        assert!(presence[covered] < 0.2 && presence[1 - covered] > 0.8, "{presence:?}");
    }
}

#[test]
fn the_head_is_placed_in_millimetres() {
    for face in
        [face_at(151.0, 30.0, 550.0), face_at(60.0, 0.0, 450.0), face_at(260.0, 70.0, 750.0)]
    {
        let head = Film::new().look(&face, LAPTOP.centre()).head;
        let error_mm = LAPTOP.screen_from_camera(head.position).distance(face.head);
        assert!(error_mm < 0.08 * face.head.z, "{head:?} for {:?}", face.head);
        assert!(head.roll_rad.abs() < 0.06, "{head:?}");
    }
}

#[test]
fn a_swaying_head_is_followed_in_every_frame() {
    let mut film = Film::new();
    // A third of a millimetre a frame is less than half a pixel, so most frames reuse a mesh.
    let error_mm = |frame| {
        let face = face_at(151.0 + f64::from(frame) / 3.0, 30.0, 550.0);
        LAPTOP.screen_from_camera(film.look(&face, LAPTOP.centre()).head.position).x - face.head.x
    };
    let errors_mm: Vec<_> = (0..24).map(error_mm).collect();
    let steps_mm =
        DVector::from_iterator(19, errors_mm[4..].windows(2).map(|pair| pair[1] - pair[0]));
    // Holding the mesh still between its runs would give 0.5.
    assert!(steps_mm.abs().mean() < 0.2, "{errors_mm:?}");
}

impl Film {
    /// How far right the irises are in the image, while the face looks at `x_px`.
    fn irises(&mut self, x_px: f64) -> f64 {
        let seen = self.look(&DrawnFace::new(LAPTOP), ScreenPx::new(x_px, 450.0));
        f64::from(seen.eyes[0].iris.x + seen.eyes[1].iris.x)
    }
}

/// From the screen's edges, between which the networks' noise is small.
fn irises_per_px() -> f64 {
    (Film::new().irises(1440.0) - Film::new().irises(0.0)) / 1440.0
}

#[test]
fn a_slow_glance_is_followed_between_runs_of_the_networks() {
    let mut film = Film::new();
    // A quarter of a degree a frame moves the irises by a twentieth of a pixel.
    let irises: Vec<_> = (0..45).map(|frame| film.irises(f64::from(450 + 12 * frame))).collect();
    let step = 12.0 * irises_per_px();
    let right = irises.windows(2).filter(|pair| ((pair[1] - pair[0]) / step - 1.0).abs() < 0.4);
    // Three frames in eight are a network's turn, whose noise is larger than a step.
    assert!(right.count() >= 26, "each step should be {step}: {irises:?}");
}

#[test]
fn a_saccade_shows_in_its_own_frame() {
    for length_px in [60.0, 700.0] {
        let mut film = Film::new();
        let [.., before] = [(); 4].map(|()| film.irises(400.0));
        let share = (film.irises(400.0 + length_px) - before) / (length_px * irises_per_px());
        assert!((0.7..1.4).contains(&share), "{share} of a saccade of {length_px} px");
    }
}

#[test]
fn each_frame_without_eyes_has_its_reason_and_the_face_is_found_again() {
    let (face, mut film) = (DrawnFace::new(LAPTOP), Film::new());
    let gaps = [
        (picture(&DrawnFace { openness: 0.0, ..face }), Gap::Blink),
        (vec![140; 640 * 480 * 3], Gap::NoFace),
        (vec![2; 640 * 480 * 3], Gap::TooDark),
        (vec![140; 100], Gap::Unreadable),
    ];
    for (pixels, gap) in gaps {
        film.look(&face_at(20.0, 0.0, 600.0), LAPTOP.centre());
        film.look(&face, LAPTOP.centre());
        assert_eq!(film.show(&pixels), Reading::Gap(gap));
    }
}

#[test]
fn a_second_face_is_detected_but_not_followed() {
    let (own, other) = (face_at(300.0, 30.0, 700.0), face_at(30.0, 30.0, 550.0));
    let mut both = picture(&own);
    for (row, other) in both.chunks_mut(640 * 3).zip(picture(&other).chunks(640 * 3)) {
        row[320 * 3..].copy_from_slice(&other[320 * 3..]);
    }
    let mut found = NETWORKS.detect_faces(&Frame::rgb(640, 480, &both));
    found.sort_by(|a, b| a.left.total_cmp(&b.left));
    let middles: Vec<_> = found.iter().map(|face| face.left + face.width / 2.0).collect();
    assert!(matches!(middles[..], [171.0..191.0, 454.0..474.0]), "{middles:?}");

    let mut film = Film::new();
    film.look(&own, LAPTOP.centre());
    for _ in 0..5 {
        assert!(matches!(film.show(&both), Reading::Webcam(seen) if seen.head.position.x < -100.0));
    }
}

#[test]
fn a_still_owes_nothing_to_the_frames_before_it() {
    let pixels = picture(&DrawnFace::new(LAPTOP));
    let (frame, mut film) = (Frame::rgb(640, 480, &pixels), Film::new());
    let first = film.tracker.track_still(&frame);
    film.look(&face_at(140.0, 35.0, 530.0), ScreenPx::new(0.0, 0.0));
    assert!(matches!(first, Reading::Webcam(_)));
    assert_eq!(film.tracker.track_still(&frame), first);
}

#[test]
fn advice_follows_the_head() {
    for (face, advice) in [
        (DrawnFace::new(LAPTOP), Advice::Good),
        (face_at(340.0, 30.0, 600.0), Advice::MoveLeft),
        (face_at(151.0, 30.0, 1400.0), Advice::MoveCloser),
    ] {
        let mut film = Film::new();
        film.show(&picture(&face));
        assert_eq!(film.tracker.framing().advice(), advice);
    }
}

#[test]
fn a_truncated_bundle_is_an_error() {
    let bundle = tacit_models::load(None).unwrap();
    for length in [0, 10, bundle.len() / 2, bundle.len() - 1] {
        assert!(Networks::from_bytes(&bundle[..length]).is_err());
    }
}
