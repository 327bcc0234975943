//! A webcam sample as a list of numbers, and what anatomy says about them.

use nalgebra::{DMatrix, DVector};

use crate::sample::{GRID_COLUMNS, GRID_CONTRAST, GRID_ROWS, WebcamFeatures};

const HEAD: usize = 5;
const LANDMARKS: usize = 14;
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

/// The direction from the eyes to the camera, which geometry gives exactly, as weights on the
/// head's x / z and y / z. Only the gaze's angle from there shows in the picture.
pub(super) fn to_camera() -> DMatrix<f64> {
    DMatrix::from_fn(FEATURE_COUNT, 2, |index, axis| match (index, axis) {
        (0, 0) => 1.0,
        (1, 1) => -1.0,
        _ => 0.0,
    })
}

/// An average head's weights for the angle from the camera. The eye's corners turn with the head,
/// so the irises show less than the whole angle; up and down, the lids make up most of that.
pub(super) fn average_head() -> DMatrix<f64> {
    DMatrix::from_fn(FEATURE_COUNT, 2, |index, axis| match (index, axis) {
        (0 | 2, 0) => -0.62,
        (1 | 3, 1) => 0.25,
        _ => 0.0,
    })
}

/// Average eyes' weights: the irises move sideways, and with the upper lids up and down.
pub(super) fn average_eyes() -> DMatrix<f64> {
    DMatrix::from_fn(FEATURE_COUNT, 2, |index, axis| match (within_eye(index), axis) {
        (Some(0), 0) => -2.3,
        (Some(1), 1) => 2.0,
        (Some(3 | 5 | 7), 1) => 0.7,
        _ => 0.0,
    })
}

/// How firmly each weight is held to the average's: as if its feature had this much more noise,
/// over 100 s of viewing.
pub(super) fn stiffness() -> DVector<f64> {
    DVector::from_fn(FEATURE_COUNT, |index, _| match within_eye(index) {
        None => 0.008,
        Some(0..LANDMARKS) => 0.004,
        Some(_) => 0.1,
    })
}

fn within_eye(index: usize) -> Option<usize> {
    index.checked_sub(HEAD).map(|index| index % PER_EYE)
}
