//! What the tracker's network would make of an eye.

use nalgebra::{SMatrix, Vector2, Vector3, Vector6};
use tacit_gaze::sample::{EMBEDDING, EMBEDDING_SCALE, EyeEstimate};

use super::eye::EyeState;
use crate::head::heading;
use crate::random::Random;

/// Of one eye's angles from frame to frame, across and down.
const NOISE_DEG: [f64; 2] = [1.6, 2.0];
/// How far a lamp at one side, or a turn of the head, seems to turn the eye.
const RAD_PER_LIGHT: f64 = 0.06;
const RAD_PER_TURN: f64 = 0.1;

/// How the network misreads one person's eyes.
pub(super) struct Estimator {
    gains: Vector2<f64>,
    offset_rad: Vector2<f64>,
    /// For each eye, from its seeming angles, the light and the head's turn to its embedding.
    mixes: [SMatrix<f64, EMBEDDING, 6>; 2],
    random: Random,
    /// Scales the noise, and the deviations that own up to it.
    noise: f64,
}

impl Estimator {
    pub fn new(seed: u64, noise: f64) -> Self {
        let mut random = Random::new(seed, "eye model");
        Self {
            gains: Vector2::new(random.between(0.65, 1.05), random.between(0.5, 0.95)),
            offset_rad: Vector2::new(random.normal(0.0, 2.0), random.normal(0.0, 5.0))
                .map(f64::to_radians),
            mixes: [(); 2].map(|()| SMatrix::from_fn(|_, _| random.normal(0.0, 1.5))),
            random,
            noise,
        }
    }

    pub fn observe(&mut self, state: &EyeState) -> [EyeEstimate; 2] {
        let to_camera = heading(-state.between_eyes);
        let from_camera = |direction: Vector3<f64>| {
            let (yaw, pitch) = heading(direction);
            Vector2::new(yaw - to_camera.0, pitch - to_camera.1)
        };
        let turn = from_camera(state.camera_from_head * -Vector3::z());
        let seeming = (from_camera(state.target - state.between_eyes) + state.misread_rad)
            .component_mul(&self.gains)
            + self.offset_rad
            + state.light * RAD_PER_LIGHT
            + turn * RAD_PER_TURN;
        let doubt = self.noise.max(0.1) * (1.0 + 4.0 * state.closure.max(0.0));
        let deviation = Vector2::from(NOISE_DEG).map(|deg| deg.to_radians() * doubt);
        self.mixes.map(|mix| {
            let at = seeming + deviation.map(|deviation| self.random.normal(0.0, deviation));
            let seen = Vector6::new(at.x, at.y, state.light.x, state.light.y, turn.x, turn.y);
            let embedding = (mix * seen).map(|value| self.random.normal(value, 0.15 * doubt));
            EyeEstimate {
                angles_rad: at.cast().into(),
                deviation_rad: deviation.cast().into(),
                presence: 0.99,
                embedding: embedding.map(|value| (value as f32 * EMBEDDING_SCALE) as i8).into(),
            }
        })
    }
}
