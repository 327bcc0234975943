//! An eyeball in its socket, seen in perspective.

use nalgebra::{Rotation3, Vector2, Vector3};
use tacit_gaze::geometry::EyePoint;
use tacit_gaze::sample::Eye;

use super::picture::{Complexion, Outline};
use crate::head::heading;
use crate::random::Random;

/// Landmark noise in corner distances.
const IRIS_NOISE: f64 = 0.009;
const LID_NOISE: f64 = 0.011;
/// The corners are misplaced too, which moves all else against them.
const CORNER_NOISE: f64 = 0.005;

/// What one frame shows, in the camera's frame.
pub(super) struct EyeState {
    pub between_eyes: Vector3<f64>,
    pub camera_from_head: Rotation3<f64>,
    pub target: Vector3<f64>,
    /// The yaw and pitch by which the eyes seem to look elsewhere than they do.
    pub misread_rad: Vector2<f64>,
    pub closure: f64,
    pub light: Vector2<f64>,
}

pub(super) struct Anatomy {
    pupil_distance_mm: f64,
    eyeball_to_iris_mm: f64,
    iris_radius_mm: f64,
    corner_distance_mm: f64,
    /// From the eyeball's centre to midway between the corners: outwards, down and back.
    corners_mm: Vector3<f64>,
    /// How much further back the outer corner is than the inner.
    corner_slant_mm: f64,
    /// The optical axis against the visual one: outwards and down.
    kappa_rad: Vector2<f64>,
    /// How far the upper and the lower lid are from the corners' line, looking straight ahead.
    lids_mm: [f64; 2],
    /// The share of the iris's rise and fall that each lid makes.
    lids_follow: [f64; 2],
    /// The share of the iris's true movement that its landmark makes, across and down.
    landmark_gain: Vector2<f64>,
    complexion: Complexion,
}

impl Anatomy {
    pub fn new(random: &mut Random) -> Self {
        Self {
            pupil_distance_mm: random.normal(63.0, 3.0),
            eyeball_to_iris_mm: random.normal(10.5, 0.6),
            iris_radius_mm: random.normal(5.85, 0.25),
            corner_distance_mm: random.normal(27.0, 1.5),
            corners_mm: Vector3::from(
                [(0.3, 0.4), (1.0, 0.5), (-6.5, 0.8)].map(|(mean, sd)| random.normal(mean, sd)),
            ),
            corner_slant_mm: random.normal(4.0, 1.0),
            kappa_rad: Vector2::new(random.normal(4.0, 1.5), random.normal(1.5, 1.5))
                .map(f64::to_radians),
            lids_mm: [random.normal(5.3, 0.6), random.normal(3.7, 0.4)],
            lids_follow: [random.between(0.6, 0.9), random.between(0.15, 0.35)],
            landmark_gain: Vector2::new(random.between(0.5, 0.75), random.between(0.3, 0.5)),
            complexion: Complexion::new(random),
        }
    }

    /// The eye on the image's left (`side` 0) or right. `noise` draws with a given deviation.
    pub fn observe(
        &self,
        side: usize,
        state: &EyeState,
        noise: &mut impl FnMut(f64) -> f64,
    ) -> Eye {
        let outwards = if side == 0 { -1.0 } else { 1.0 };
        let eyeball = Vector3::new(outwards * self.pupil_distance_mm / 2.0, 0.0, 0.0);
        let project = |from_eyeball: Vector3<f64>| {
            let point = state.between_eyes + state.camera_from_head * (eyeball + from_eyeball);
            point.xy() / point.z
        };
        let middle = self.corners_mm.component_mul(&Vector3::new(outwards, 1.0, 1.0));
        let half =
            Vector3::new(self.corner_distance_mm, 0.0, outwards * self.corner_slant_mm) / 2.0;
        let (left, right) = (project(middle - half), project(middle + half));
        let along = (right - left) / (right - left).norm_squared();
        let slip = Vector2::new(noise(CORNER_NOISE), noise(CORNER_NOISE));
        let level = |from_eyeball| {
            let offset = project(from_eyeball) - (left + right) / 2.0;
            Vector2::new(along.dot(&offset), along.perp(&offset)) + slip
        };

        let target = state.camera_from_head.inverse() * (state.target - state.between_eyes);
        let (yaw, pitch) = heading(target - eyeball);
        let yaw = yaw + state.misread_rad.x + outwards * self.kappa_rad.x;
        let pitch = pitch + state.misread_rad.y + self.kappa_rad.y;
        let iris_mm = Vector3::new(pitch.cos() * yaw.sin(), pitch.sin(), -pitch.cos() * yaw.cos())
            * self.eyeball_to_iris_mm;

        let lower_mm = middle.y + self.lids_mm[1] + self.lids_follow[1] * iris_mm.y;
        let open_mm = middle.y - self.lids_mm[0] + self.lids_follow[0] * iris_mm.y;
        let upper_mm = (open_mm + (lower_mm - open_mm) * state.closure).min(lower_mm);
        let lid = |y_mm| level(Vector3::new(middle.x + 0.15 * iris_mm.x, y_mm, -11.5));
        let outline = Outline {
            iris: level(iris_mm),
            iris_radius: self.iris_radius_mm / self.corner_distance_mm,
            upper: lid(upper_mm),
            lower: lid(lower_mm),
            middle: slip,
        };

        let mut landmark = |point: Vector2<f64>, deviation| {
            let point = point + state.light * 0.012;
            EyePoint::new((point.x + noise(deviation)) as f32, (point.y + noise(deviation)) as f32)
        };
        let usual = slip + Vector2::new(0.0, -0.04);
        let iris = usual + (outline.iris - usual).component_mul(&self.landmark_gain);
        let iris = landmark(iris, IRIS_NOISE);
        let lids: [EyePoint; 6] = std::array::from_fn(|index| {
            let peak = if index < 3 { outline.upper } else { outline.lower };
            let usual_y = if index < 3 { -0.19 } else { 0.14 } + slip.y;
            let peak = Vector2::new(peak.x, usual_y + 0.55 * (peak.y - usual_y));
            let x = slip.x + 0.2 * ((index % 3) as f64 - 1.0);
            landmark(Vector2::new(x, outline.lid_y(peak, x)), LID_NOISE)
        });
        let grid = outline.picture(&self.complexion, outwards, state.light, noise);
        Eye { iris, lids, openness: (lids[4].y - lids[1].y).max(0.0), grid }
    }
}
