//! The editor's changes to keyframes, which need no browser.

#[path = "../../../../web/dashboard/src/results/areas/keyframes.rs"]
mod editor;

use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::analysis::{Keyframe, Region, Shape};

const SQUARE: [(f64, f64); 4] = [(0.0, 0.0), (0.25, 0.0), (0.25, 0.25), (0.0, 0.25)];
/// The square, with a corner added to its right side, and with one added to its left too.
const ARROW: [(f64, f64); 5] = [(0.0, 0.0), (0.25, 0.0), (0.5, 0.125), (0.25, 0.25), (0.0, 0.25)];
const BOTH: [(f64, f64); 6] =
    [(0.0, 0.0), (0.25, 0.0), (0.5, 0.125), (0.25, 0.25), (0.0, 0.25), (-0.25, 0.125)];

fn polygon(corners: &[(f64, f64)], left: f64) -> Shape {
    Shape::Polygon {
        points: corners.iter().map(|(x, y)| StimulusPoint::new(left + x, *y)).collect(),
    }
}

/// One for each second.
fn keyframes(shapes: impl IntoIterator<Item = Shape>) -> Vec<Keyframe> {
    let key = |(shape, second)| Keyframe { time_ms: f64::from(second) * 1e3, shape: Some(shape) };
    shapes.into_iter().zip(0_u32..).map(key).collect()
}

fn at(keyframes: &[Keyframe], time_ms: f64) -> Option<Shape> {
    Region::Shape { keyframes: keyframes.to_vec() }.shape_at(time_ms)
}

/// The square with a corner on its right side, this far across.
fn pointed(tip: f64, left: f64) -> Shape {
    polygon(&[SQUARE[0], SQUARE[1], (tip, 0.125), SQUARE[2], SQUARE[3]], left)
}

#[test]
fn an_area_begins_where_it_was_drawn() {
    let square = polygon(&SQUARE, 0.0);
    let mut late = editor::beginning_at(8e3, square.clone());
    assert_eq!([at(&late, 7_999.0), at(&late, 8e3)], [None, Some(square.clone())]);
    editor::set(&mut late, 9e3, None);
    editor::set(&mut late, 10e3, Some(square.clone()));
    assert_eq!(editor::periods(&late), [(8e3, Some(9e3)), (10e3, None)]);
    assert_eq!(editor::beginning_at(0.0, square.clone()), keyframes([square]));
    // Without a hidden keyframe before it, the first holds from the start.
    assert_eq!(editor::periods(&late[1..]), [(0.0, Some(9e3)), (10e3, None)]);
}

#[test]
fn a_polygon_glides_after_gaining_or_losing_a_corner() {
    let squares = keyframes([polygon(&SQUARE, 0.0), polygon(&SQUARE, 0.5)]);
    let mut keys = squares.clone();
    editor::add_corner(&mut keys, 1e3, 1, polygon(&ARROW, 0.5));
    assert_eq!(at(&keys, 0.0), Some(pointed(0.25, 0.0)));
    assert_eq!(at(&keys, 500.0), Some(pointed(0.375, 0.25)));
    assert_eq!(editor::without_corner(&keys, 500.0, 2), Some(squares));
}

#[test]
fn a_corner_stays_if_any_keyframe_would_collapse_without_it() {
    let mut keys = keyframes([0.0, 0.5].map(|left| polygon(&SQUARE[..3], left)));
    assert_eq!(editor::without_corner(&keys, 0.0, 0), None);
    editor::add_corner(&mut keys, 1e3, 1, polygon(&ARROW[..4], 0.5));
    assert_eq!(editor::without_corner(&keys, 1e3, 0), None);
}

#[test]
fn a_stored_polygon_that_jumps_is_mended_without_changing_its_outlines() {
    let stored = keyframes([polygon(&SQUARE, 0.0), polygon(&ARROW, 0.5), polygon(&SQUARE, 0.25)]);
    let mut keys = stored.clone();
    editor::match_corners(&mut keys);
    assert_eq!([editor::jumps(&stored), editor::jumps(&keys)], [true, false]);
    assert_eq!(keys, keyframes([pointed(0.25, 0.0), polygon(&ARROW, 0.5), pointed(0.25, 0.25)]));

    // The square's third corner is the other polygon's fourth.
    let stored = keyframes([polygon(&SQUARE, 0.0), polygon(&BOTH, 0.5)]);
    let fewer = editor::without_corner(&stored, 0.0, 2).expect("five corners are left");
    let rest = [BOTH[0], BOTH[1], BOTH[2], BOTH[4], BOTH[5]];
    assert_eq!(at(&fewer, 1e3), Some(polygon(&rest, 0.5)));
}
