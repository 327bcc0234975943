//! A webcam sample as a list of numbers.

use crate::sample::{
    EMBEDDING, EMBEDDING_SCALE, EyeEstimate, GRID_COLUMNS, GRID_CONTRAST, GRID_ROWS, WebcamFeatures,
};

const HEAD: usize = 5;
const LANDMARKS: usize = 14;
const PER_EYE: usize = LANDMARKS + GRID_ROWS * GRID_COLUMNS;
/// Where the eye model's features begin. Feature version 1 has only those before.
const ESTIMATES: usize = HEAD + 2 * PER_EYE;
pub const FEATURE_COUNT: usize = ESTIMATES + 2 + 2 * EMBEDDING;

/// What stands at a place of the [`feature_vector`]. Each number counts from 0 within its kind, and
/// anew for each eye.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Head(usize),
    Landmark(usize),
    GridCell,
    Angle(usize),
    Embedding,
}

impl Feature {
    pub fn at(index: usize) -> Self {
        match index {
            0..HEAD => Self::Head(index),
            HEAD..ESTIMATES => match (index - HEAD) % PER_EYE {
                place @ 0..LANDMARKS => Self::Landmark(place),
                _ => Self::GridCell,
            },
            _ if index < ESTIMATES + 2 => Self::Angle(index - ESTIMATES),
            _ => Self::Embedding,
        }
    }
}

/// How many of the [`feature_vector`]'s numbers a feature version has.
pub fn feature_count(feature_version: u16) -> usize {
    if feature_version < 2 { ESTIMATES } else { FEATURE_COUNT }
}

/// The numbers that a [`super::LinearModel`] weighs: the head's x / z and y / z, its yaw, pitch
/// and roll; for each eye the x and y of its iris and of its six lid points, and its grid row by
/// row as (value - 128) / 36; the [`combined_angles_rad`]; and each eye's embedding, divided by 32.
/// What a sample lacks is 0.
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
    if let Some(estimates) = &features.estimates {
        let (angles, embeddings) = vector[ESTIMATES..].split_at_mut(2);
        angles.copy_from_slice(&combined_angles_rad(estimates));
        for (slot, value) in embeddings.iter_mut().zip(estimates.iter().flat_map(|e| e.embedding)) {
            *slot = f32::from(value) / EMBEDDING_SCALE;
        }
    }
    vector
}

/// No tracker reports a head nearer or further than this, or a larger feature.
pub fn is_plausible(features: &WebcamFeatures) -> bool {
    (100.0..3000.0).contains(&features.head.position.z)
        && feature_vector(features).iter().all(|value| value.abs() <= 4.0)
}

/// The two eyes' mean along each axis, each weighted by its presence over its variance.
pub fn combined_angles_rad(estimates: &[EyeEstimate; 2]) -> [f32; 2] {
    [0, 1].map(|axis| {
        let [a, b] = estimates.map(|eye| eye.precision(axis));
        (a * estimates[0].angles_rad[axis] + b * estimates[1].angles_rad[axis]) / (a + b)
    })
}
