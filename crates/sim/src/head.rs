//! A head that sways, follows the gaze, slumps and changes its posture.

use nalgebra::{Rotation3, Vector3};
use tacit_gaze::geometry::{Screen, ScreenMm, ScreenPx};

use crate::random::{Random, Wobble, ease};

/// From between the eyes to the point of the neck about which the head turns.
const NECK_MM: Vector3<f64> = Vector3::new(0.0, 60.0, 85.0);
const FOLLOWING_MS: f64 = 400.0;
const POSTURE_CHANGE_MS: f64 = 1000.0;

/// Offsets run along the screen's axes: right, down and away from the screen.
#[derive(Clone, Debug)]
pub struct HeadMotion {
    /// Where the eyes rest, from the screen's centre.
    pub rest_mm: [f64; 3],
    /// The deviation of the slow sway, along each axis.
    pub sway_mm: f64,
    pub sway_deg: f64,
    /// The share of a sideways gaze shift that the head makes; up and down it makes half of that.
    pub follows_gaze: f64,
    /// A steady slump.
    pub drift_mm_per_minute: [f64; 3],
    pub changes: Vec<PostureChange>,
}

/// A lasting move that takes a second.
#[derive(Clone, Copy, Debug, Default)]
pub struct PostureChange {
    pub time_ms: f64,
    pub shift_mm: [f64; 3],
    /// Positive towards the screen's right.
    pub turn_deg: f64,
    /// Positive down.
    pub nod_deg: f64,
}

impl HeadMotion {
    pub(crate) fn natural(random: &mut Random, height_mm: f64, distance_mm: f64) -> Self {
        Self {
            rest_mm: [(0.0, 25.0), (-height_mm, 20.0), (distance_mm, 35.0)]
                .map(|(mean, deviation)| random.normal(mean, deviation)),
            sway_mm: 6.0,
            sway_deg: 1.2,
            follows_gaze: random.between(0.03, 0.25),
            drift_mm_per_minute: [0.0; 3],
            changes: Vec::new(),
        }
    }

    /// Puts the head in a chin rest.
    pub fn hold_still(&mut self) {
        (self.sway_mm, self.sway_deg, self.follows_gaze) = (0.0, 0.0, 0.0);
    }
}

/// A head in the frame of an ideal webcam: x to the screen's left, y down, z away from the screen.
pub(crate) struct Pose {
    pub between_eyes: Vector3<f64>,
    pub world_from_head: Rotation3<f64>,
}

pub(crate) fn world_from_screen(screen: &Screen, point: ScreenMm) -> Vector3<f64> {
    let webcam = screen.webcam();
    Vector3::new(webcam.x - point.x, point.y - webcam.y, point.z)
}

pub(crate) fn screen_from_world(screen: &Screen, point: Vector3<f64>) -> ScreenMm {
    let webcam = screen.webcam();
    ScreenMm::new(webcam.x - point.x, webcam.y + point.y, point.z)
}

/// Turns -z towards +x by `yaw` and towards +y by `pitch`.
pub(crate) fn rotation(yaw: f64, pitch: f64, roll: f64) -> Rotation3<f64> {
    Rotation3::from_axis_angle(&Vector3::y_axis(), -yaw)
        * Rotation3::from_axis_angle(&Vector3::x_axis(), pitch)
        * Rotation3::from_axis_angle(&Vector3::z_axis(), roll)
}

/// The yaw and pitch of [`rotation`] that turn -z to `direction`.
pub(crate) fn heading(direction: Vector3<f64>) -> (f64, f64) {
    (direction.x.atan2(-direction.z), direction.y.atan2(direction.x.hypot(direction.z)))
}

/// A [`HeadMotion`] under way.
pub(crate) struct Head {
    motion: HeadMotion,
    screen: Screen,
    sway: Wobble<6>,
    time_ms: f64,
    followed_rad: (f64, f64),
}

impl Head {
    pub fn new(motion: &HeadMotion, screen: Screen, seed: u64) -> Self {
        let sway = Wobble::new(&mut Random::new(seed, "sway"), 25_000.0);
        Self { motion: motion.clone(), screen, sway, time_ms: 0.0, followed_rad: (0.0, 0.0) }
    }

    /// Moves on to a later time, at which the person looks at `gaze`.
    pub fn advance(&mut self, time_ms: f64, gaze: ScreenPx) -> Pose {
        let Self { motion, screen, .. } = &*self;
        let offset = |[x, y, z]: [f64; 3]| Vector3::new(-x, y, z);
        let world = |point| world_from_screen(screen, screen.mm_from_px(point));
        let rest = world(screen.centre()) + offset(motion.rest_mm);
        let ahead = heading(world(screen.centre()) - rest);
        let wanted = heading(world(gaze) - rest);
        let caught_up = 1.0 - (-(time_ms - self.time_ms).max(0.0) / FOLLOWING_MS).exp();
        let (mut yaw, mut pitch) = self.followed_rad;
        yaw += caught_up * (motion.follows_gaze * (wanted.0 - ahead.0) - yaw);
        pitch += caught_up * (0.5 * motion.follows_gaze * (wanted.1 - ahead.1) - pitch);
        let followed_rad = (yaw, pitch);

        let [x, y, z, turn, nod, tilt] = self.sway.at(time_ms);
        let sway_rad = motion.sway_deg.to_radians();
        let mut neck = rest + NECK_MM + Vector3::new(x, 0.5 * y, z) * motion.sway_mm;
        neck += offset(motion.drift_mm_per_minute) * (time_ms / 60_000.0);
        for change in &motion.changes {
            let done = ease((time_ms - change.time_ms) / POSTURE_CHANGE_MS);
            neck += offset(change.shift_mm) * done;
            yaw -= change.turn_deg.to_radians() * done;
            pitch += change.nod_deg.to_radians() * done;
        }
        let turned = rotation(yaw + sway_rad * turn, pitch + sway_rad * nod, sway_rad * tilt);
        (self.time_ms, self.followed_rad) = (time_ms, followed_rad);
        Pose {
            between_eyes: neck - turned * NECK_MM,
            world_from_head: rotation(ahead.0, 0.5 * ahead.1, 0.0) * turned,
        }
    }
}
