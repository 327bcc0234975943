//! From landmarks to what a sample says of an eye.

use tacit_gaze::geometry::EyePoint;
use tacit_gaze::sample::Eye;
use tacit_gaze::statistics::mean;

use crate::{Frame, Landmarks, Point, grid};

/// Points of each eye's contour: three on the upper lid, then three on the lower, from the
/// image's left.
const LIDS: [[usize; 6]; 2] = [[10, 12, 14, 2, 4, 6], [14, 12, 10, 6, 4, 2]];
/// Pairs of points that face each other across the middle of an eye.
const ACROSS: [(usize, usize); 3] = [(11, 3), (12, 4), (13, 5)];

pub fn eye(frame: &Frame, landmarks: &Landmarks, eye: usize) -> Eye {
    let corners @ [left, right] = landmarks.corners(eye);
    let (centre, axis) = ((left + right) / 2.0, (right - left) / (right - left).norm_squared());
    let eye_from_image = |point: Point| {
        let offset = point - centre;
        EyePoint::new(axis.dot(&offset), axis.perp(&offset))
    };
    let found = &landmarks.eyes[eye];
    let lid = |index: usize| eye_from_image(found.contour[index]);
    let gaps = ACROSS.map(|(upper, lower)| lid(lower).y - lid(upper).y);
    Eye {
        iris: eye_from_image(mean(found.iris.iter().copied())),
        lids: LIDS[eye].map(lid),
        openness: mean(gaps).max(0.0),
        grid: grid::cut(frame, corners),
    }
}
