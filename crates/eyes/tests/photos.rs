//! Whole photos, against what geometry says of them.

use tacit_eyes::{Moment, Person, Photo, Random, Sitting};
use tacit_gaze::statistics::mean;
use tacit_vision::{EyeView, Point, Side};

fn photo(seed: u64, change: impl Fn(Moment) -> Moment) -> (Sitting, Photo) {
    let random = &mut Random::new(seed);
    let sitting = Sitting::new(&Person::new(random), random);
    let photo = sitting.photograph(change(sitting.moment(random)), random);
    (sitting, photo)
}

/// The darkest spot of many people's mean picture, from between the corners in corner distances.
fn pupil(gaze_rad: Point, side: Side) -> Point {
    let mut sums = [0.0; EyeView::COLUMNS * EyeView::ROWS];
    for seed in 0..300 {
        let ahead = |moment| Moment { gaze_rad, side, head_rad: Point::zeros(), ..moment };
        let (_, photo) = photo(seed, ahead);
        // This view does not mirror.
        let picture = EyeView::new(photo.corners, Side::Left).picture(&photo.frame()).unwrap();
        sums.iter_mut().zip(picture).for_each(|(sum, cell)| *sum += f32::from(cell));
    }
    let mut cells: Vec<_> = (0..sums.len()).collect();
    cells.sort_by(|&a, &b| sums[a].total_cmp(&sums[b]));
    let at = |&cell: &usize| {
        Point::new((cell % EyeView::COLUMNS) as f32, (cell / EyeView::COLUMNS) as f32)
    };
    let middle = Point::new(EyeView::COLUMNS as f32 - 1.0, EyeView::ROWS as f32 - 1.0) / 2.0;
    (mean(cells[..30].iter().map(at)) - middle) * EyeView::WIDTH / EyeView::COLUMNS as f32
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
