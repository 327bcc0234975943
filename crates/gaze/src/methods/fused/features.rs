//! A webcam sample as a list of numbers, and what anatomy says about them.

use crate::sample::{Eye, GRID_COLUMNS, GRID_CONTRAST, GRID_ROWS, WebcamFeatures};

const HEAD: usize = 5;
const LANDMARKS: usize = 14;
const PER_EYE: usize = LANDMARKS + GRID_ROWS * GRID_COLUMNS;
pub const FEATURE_COUNT: usize = HEAD + 2 * PER_EYE;

/// The numbers that a [`super::LinearModel`] weighs: the head's x / z and y / z, its yaw, pitch
/// and roll, then for each eye the x and y of its iris and of its six lid points, and its grid
/// row by row as (value - 128) / 36.
pub fn feature_vector(features: &WebcamFeatures) -> [f32; FEATURE_COUNT] {
    fn eye(eye: &Eye) -> impl Iterator<Item = f32> {
        let landmarks = [eye.iris].into_iter().chain(eye.lids).flat_map(|point| [point.x, point.y]);
        let cells = eye.grid.as_flattened().iter();
        landmarks.chain(cells.map(|&cell| (f32::from(cell) - 128.0) / GRID_CONTRAST))
    }
    let (head, at) = (features.head, features.head.position);
    let head = [at.x / at.z, at.y / at.z, head.yaw_rad, head.pitch_rad, head.roll_rad];
    let mut vector = [0.0; FEATURE_COUNT];
    let values = head.into_iter().chain(features.eyes.iter().flat_map(eye));
    vector.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    vector
}

/// How much each feature may vary, apart from the gaze, without a session showing it.
pub(super) fn unseen_noise(index: usize) -> f64 {
    match index.checked_sub(HEAD).map(|index| index % PER_EYE) {
        None => 0.02,
        Some(0..LANDMARKS) => 0.004,
        Some(_) => 0.15,
    }
}

/// The weights of an average eyeball, for the horizontal and the vertical angle.
pub(super) fn anatomy(index: usize) -> [f64; 2] {
    match (index, index.checked_sub(HEAD).map(|index| index % PER_EYE)) {
        (2, _) => [-0.6, 0.0],
        (3, _) => [0.0, 0.3],
        (_, Some(0)) => [-1.7, 0.0],
        (_, Some(1)) => [0.0, 1.8],
        _ => [0.0; 2],
    }
}
