//! What anatomy says about the weights of a webcam sample's features.

use nalgebra::{DMatrix, DVector};

use crate::mapping::linear::features::{FEATURE_COUNT, LANDMARKS, within_eye};

/// Time steps of viewing at which the ridge penalty is the square of each feature's noise.
const PENALTY_STEPS: f64 = 1000.0;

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

/// The diagonal of Λ, the ridge penalty that holds each weight to the average's, for a fit on this
/// many time steps: as if its feature had this much more noise, over 100 s of viewing.
pub(super) fn ridge_penalty(steps: f64) -> DVector<f64> {
    DVector::from_fn(FEATURE_COUNT, |index, _| {
        let noise = match within_eye(index) {
            None => 0.008,
            Some(0..LANDMARKS) => 0.004,
            Some(_) => 0.1,
        };
        noise * noise * PENALTY_STEPS / steps
    })
}
