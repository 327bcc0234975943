//! Whole photos, against what geometry says of them.

use tacit_eyes::{Moment, Person, Photo, Random, Sitting};
use tacit_gaze::statistics::mean;
use tacit_vision::{Point, Side};

fn photo(seed: u64, change: impl Fn(Moment) -> Moment) -> (Sitting, Photo) {
    let random = &mut Random::new(seed);
    let sitting = Sitting::new(&Person::new(random), random);
    let photo = sitting.photograph(change(sitting.moment(random)), random);
    (sitting, photo)
}

/// The darkest spot of many people's mean photo, from between the corners in corner distances.
fn pupil(gaze_rad: Point, side: Side) -> Point {
    let offset = |cell: i32| Point::new((cell % 41 - 20) as f32, (cell / 41 - 20) as f32) / 60.0;
    let mut spots: Vec<_> = (0..41 * 41).map(|cell| (offset(cell), 0.0)).collect();
    for seed in 0..300 {
        let ahead = |moment| Moment { gaze_rad, side, head_rad: Point::zeros(), ..moment };
        let (_, Photo { width, pixels, corners: [left, right], .. }) = photo(seed, ahead);
        for (offset, sum) in &mut spots {
            let at = (left + right) / 2.0 + *offset * (right - left).norm();
            *sum += f32::from(pixels[at.y as usize * width + at.x as usize]);
        }
    }
    spots.sort_by(|a, b| a.1.total_cmp(&b.1));
    mean(spots[..130].iter().map(|spot| spot.0))
}

#[test]
fn the_pupil_moves_as_on_a_ball_of_an_eye_s_size() {
    for side in [Side::Left, Side::Right] {
        for turn_rad in [Point::new(0.3, 0.0), Point::new(0.0, 0.2)] {
            let moved = pupil(turn_rad, side) - pupil(-turn_rad, side);
            // It is 11 mm from the centre, in an eye 27 mm wide whose corners follow a little.
            let expected = 2.0 * turn_rad * (11.0 / 27.0 - 0.06);
            assert!((moved - expected).norm() < 0.25 * expected.norm(), "{moved:?} on {side:?}");
        }
    }
}

#[test]
fn the_corners_are_as_far_apart_and_as_tilted_as_asked() {
    for side in [Side::Left, Side::Right] {
        let tilt = |roll_rad| {
            mean((0..50).map(|seed| {
                let (sitting, photo) = photo(seed, |moment| Moment { side, roll_rad, ..moment });
                let across = photo.corners[1] - photo.corners[0];
                assert!((across.norm() - sitting.camera.eye_width_px).abs() < 0.01);
                across.y.atan2(across.x)
            }))
        };
        assert!((tilt(0.3) - tilt(0.0) - 0.3).abs() < 0.02);
    }
}

#[test]
fn a_seed_gives_one_photo() {
    let of_seed = |seed| photo(seed, |moment| moment).1;
    assert_eq!(of_seed(5), of_seed(5));
    assert_ne!(of_seed(5), of_seed(6));
}
