//! What happens in real rooms, acted by the drawn face.

use tacit_gaze::correction::mirror;
use tacit_gaze::sample::{Gap, Reading, WebcamFeatures};
use tacit_sim::LAPTOP;
use tacit_sim::face::{DrawnFace, Ellipse, paint};
use tacit_vision::{Frame, Point};

use crate::{Film, face_at, picture};

/// Faces from the back to the front, before a wall with things on it, through a lens that zooms.
fn room(faces: &[DrawnFace], zoom: f64) -> Vec<u8> {
    let mut ellipses = DrawnFace::new(LAPTOP).ellipses(LAPTOP.centre())[..1].to_vec();
    ellipses.extend((1..40_u8).map(|thing| {
        let chance = |salt: f64| (f64::from(thing) * salt).fract();
        let [x, y, radius_x, radius_y] = [
            640.0 * chance(0.618),
            480.0 * chance(0.414),
            15.0 + 30.0 * chance(0.73),
            15.0 + 30.0 * chance(0.29),
        ];
        let colour = [(60.0 + 170.0 * chance(0.377)) as u8; 3];
        Ellipse { x, y, radius_x, radius_y, colour, softness: 0.1, inside: None }
    }));
    for face in faces {
        let first = ellipses.len() - 1;
        let own = face.ellipses(LAPTOP.centre()).into_iter().skip(1);
        ellipses
            .extend(own.map(|each| Ellipse { inside: each.inside.map(|at| at + first), ..each }));
    }
    for each in &mut ellipses {
        (each.x, each.y) = (320.0 + (each.x - 320.0) * zoom, 240.0 + (each.y - 240.0) * zoom);
        (each.radius_x, each.radius_y) = (each.radius_x * zoom, each.radius_y * zoom);
    }
    paint(&ellipses, 640, 480)
}

fn seen(reading: Reading) -> WebcamFeatures {
    match reading {
        Reading::Webcam(features) => *features,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_face_behind_is_never_read_while_the_participant_is_away_however_alike() {
    let (own, behind) = (face_at(230.0, 30.0, 520.0), face_at(-90.0, 0.0, 900.0));
    let (both, without) = (room(&[behind, own], 1.0), room(&[behind], 1.0));
    let mut film = Film::new();
    let first = seen(film.show(&both)).head.position;
    assert!(first.z < 600.0);
    let away: Vec<_> = (0..120).map(|_| film.show(&without)).collect();
    assert!(
        away.iter().all(|it| matches!(it, Reading::Gap(Gap::OtherFace | Gap::NoFace))),
        "{away:?}"
    );
    assert!(away.contains(&Reading::Gap(Gap::OtherFace)));
    assert!(seen(film.show(&both)).head.position.distance(first) < 20.0);

    film.tracker.meet();
    let met = (0..3).map(|_| film.show(&without)).last().map(seen).unwrap();
    assert!(met.head.position.z > 750.0);
}

#[test]
fn a_participant_who_comes_back_further_away_is_taken_up_again() {
    let mut film = Film::new();
    film.show(&room(&[face_at(230.0, 30.0, 480.0)], 1.0));
    film.show(&room(&[], 1.0));
    let back = room(&[face_at(20.0, 30.0, 700.0)], 1.0);
    let last = (0..100).map(|_| film.show(&back)).last().map(seen).unwrap();
    assert!((last.head.position.z - 700.0).abs() < 60.0);
}

#[test]
fn a_repeated_picture_is_a_gap_within_a_second_and_a_still_sitter_never() {
    let (pixels, mut film) = (picture(&DrawnFace::new(LAPTOP)), Film::new());
    (0..60).for_each(|_| assert!(matches!(film.show(&pixels), Reading::Webcam(_))));
    let frozen = Reading::Gap(Gap::FrozenCamera);
    let repeats: Vec<_> = (0..60).map(|_| film.show_exactly(&pixels)).collect();
    assert!(repeats[..10].iter().all(|reading| *reading != frozen));
    assert!(repeats[30..].iter().all(|reading| *reading == frozen));
    (0..6).map(|_| film.show(&pixels)).last().map(seen);
    let wall = vec![150; pixels.len()];
    assert!((0..60).all(|_| film.show_exactly(&wall) != frozen));
}

#[test]
fn a_zoom_leaves_the_distance_as_it_was_and_leaning_in_does_not() {
    let distance_mm = |frames: u8, view: &dyn Fn(f64) -> Vec<u8>| {
        let mut film = Film::new();
        let shares = (0..=frames + 3).map(|frame| f64::from(frame.min(frames)) / f64::from(frames));
        let distances: Vec<_> =
            shares.map(|share| seen(film.show(&view(share))).head.position.z).collect();
        distances[distances.len() - 1] / distances[0]
    };
    let sitter = [face_at(151.0, 10.0, 650.0)];
    for frames in [1, 20] {
        let zoomed = distance_mm(frames, &|share| room(&sitter, 1.0 + 0.4 * share));
        assert!((zoomed - 1.0).abs() < 0.06, "{zoomed} over {frames} frames");
    }
    let leant = distance_mm(20, &|share| room(&[face_at(151.0, 10.0, 650.0 - 186.0 * share)], 1.0));
    assert!((leant - 1.0 / 1.4).abs() < 0.04, "{leant}");
}

/// The first frame's features, where each pixel of a picture of this size comes from `source`.
fn rearranged(size: [usize; 2], source: impl Fn(usize, usize) -> [usize; 2]) -> WebcamFeatures {
    let pixels = face_at(100.0, 30.0, 550.0).render(Default::default());
    let pixel = |index: usize| {
        let [x, y] = source(index % size[0], index / size[0]);
        [0, 1, 2].map(|channel| pixels[3 * (640 * y + x) + channel])
    };
    let stored: Vec<_> = (0..640 * 480).flat_map(pixel).collect();
    seen(Film::new().tracker.track(&Frame::rgb(size[0], size[1], &stored), 0.0))
}

fn assert_alike(found: &WebcamFeatures, upright: &WebcamFeatures) {
    assert!(found.head.position.distance(upright.head.position) < 10.0, "{:?}", found.head);
    assert!((found.head.yaw_rad - upright.head.yaw_rad).abs() < 0.05, "{:?}", found.head);
    for eye in 0..2 {
        let [own, truth] = [found, upright]
            .map(|it| Point::from(it.estimates.expect("a tracker gives them")[eye].angles_rad));
        assert!((own - truth).norm() < 0.06, "{own} for {truth}");
        assert!(found.eyes[eye].iris.distance(upright.eyes[eye].iris) < 0.03);
    }
}

#[test]
fn a_camera_that_is_upside_down_or_on_its_side_gives_the_upright_features() {
    let upright = rearranged([640, 480], |x, y| [x, y]);
    assert_alike(&rearranged([640, 480], |x, y| [639 - x, 479 - y]), &upright);
    assert_alike(&rearranged([480, 640], |x, y| [y, 479 - x]), &upright);
    assert_alike(&rearranged([480, 640], |x, y| [639 - y, x]), &upright);
}

#[test]
fn mirroring_a_sample_gives_what_the_tracker_makes_of_the_mirror_image() {
    let mut mirrored = rearranged([640, 480], |x, y| [639 - x, y]);
    mirror(&mut mirrored);
    assert_alike(&mirrored, &rearranged([640, 480], |x, y| [x, y]));
}

#[test]
fn a_masked_face_is_tracked_where_it_is() {
    let face = DrawnFace::new(LAPTOP);
    let mut ellipses = face.ellipses(LAPTOP.centre());
    let skin = ellipses[6];
    let (y, radius_y) = (skin.y + 0.55 * skin.radius_y, 0.52 * skin.radius_y);
    ellipses.push(Ellipse { y, radius_y, colour: [150, 200, 230], softness: 0.0, ..skin });
    let masked = seen(Film::new().show(&paint(&ellipses, 640, 480)));
    let bare = Film::new().look(&face, LAPTOP.centre());
    assert_eq!(masked.covered_eyes(), [false; 2]);
    assert!(masked.head.position.distance(bare.head.position) < 40.0, "{:?}", masked.head);
}
