//! A webcam sample as a list of numbers.

use crate::sample::{GRID_COLUMNS, GRID_CONTRAST, GRID_ROWS, WebcamFeatures};

const HEAD: usize = 5;
/// How many of an eye's features are landmarks. They come first.
pub const LANDMARKS: usize = 14;
const PER_EYE: usize = LANDMARKS + GRID_ROWS * GRID_COLUMNS;
pub const FEATURE_COUNT: usize = HEAD + 2 * PER_EYE;

/// The numbers that a [`super::LinearModel`] weighs: the head's x / z and y / z, its yaw, pitch
/// and roll, then for each eye the x and y of its iris and of its six lid points, and its grid
/// row by row as (value - 128) / 36.
pub fn feature_vector(features: &WebcamFeatures) -> [f32; FEATURE_COUNT] {
    let (head, at) = (features.head, features.head.position);
    let mut vector = [0.0; FEATURE_COUNT];
    vector[..HEAD].copy_from_slice(&[
        at.x / at.z,
        at.y / at.z,
        head.yaw_rad,
        head.pitch_rad,
        head.roll_rad,
    ]);
    for (slots, eye) in vector[HEAD..].chunks_exact_mut(PER_EYE).zip(&features.eyes) {
        let (landmarks, cells) = slots.split_at_mut(LANDMARKS);
        for (pair, point) in landmarks.chunks_exact_mut(2).zip([eye.iris].iter().chain(&eye.lids)) {
            pair.copy_from_slice(&[point.x, point.y]);
        }
        for (slot, &cell) in cells.iter_mut().zip(eye.grid.as_flattened()) {
            *slot = (f32::from(cell) - 128.0) / GRID_CONTRAST;
        }
    }
    vector
}

/// A feature's place among those of its eye. The head's have none.
pub fn within_eye(index: usize) -> Option<usize> {
    index.checked_sub(HEAD).map(|index| index % PER_EYE)
}
