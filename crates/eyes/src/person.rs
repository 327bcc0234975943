//! What stays the same about somebody from day to day.

use tacit_vision::Point;

use crate::face::{Eyeball, Lids, Relief, Skin};
use crate::glasses::Glasses;
use crate::random::Random;

/// How the tracker's landmark networks err on one face.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Misreading {
    /// Of the outer corner and the inner, in corner distances.
    pub corners: [Point; 2],
    /// How far both corners are drawn after the gaze, in corner distances for each radian.
    pub corners_per_rad: Point,
    /// Scales the corners' error from frame to frame.
    pub jitter: f32,
    pub head_rad: Point,
    /// The share of a turn of the head that is reported.
    pub head_gain: Point,
}

#[derive(Clone, Copy, Debug)]
pub struct Person {
    pub is_child: bool,
    pub has_make_up: bool,
    /// Whether the upper lid has an epicanthic fold.
    pub has_fold: bool,
    pub(crate) glasses: Option<Glasses>,
    pub(crate) relief: Relief,
    pub(crate) lids: Lids,
    pub(crate) eyeball: Eyeball,
    pub(crate) skin: Skin,
    pub(crate) pupil_radius: f32,
    /// How they usually hold their head, from the line to the camera.
    pub(crate) posture_rad: Point,
    pub(crate) misreading: Misreading,
}

impl Person {
    pub fn new(random: &mut Random) -> Self {
        let is_child = random.chance(0.15);
        let (has_make_up, has_fold) = (!is_child && random.chance(0.25), random.chance(0.3));
        let size = if is_child { random.between(0.82, 0.95) } else { 1.0 };
        let age = if is_child { 0.0 } else { random.between(0.0, 1.0) };
        let fold = if has_fold { random.between(0.5, 1.0) } else { 0.0 };
        let flatness = random.between(if is_child || has_fold { 0.5 } else { 0.0 }, 1.0);
        let albedo = random.between(0.05_f32.sqrt(), 0.65_f32.sqrt()).powi(2);
        let eyeball = Eyeball::new(random, albedo, size);
        let shift = random.normals(0.02, 0.022);
        Self {
            is_child,
            has_make_up,
            has_fold,
            glasses: random.chance(0.4).then(|| Glasses::new(random)),
            relief: Relief::new(random, eyeball.radius, flatness),
            lids: Lids::new(random, fold, size),
            eyeball,
            skin: Skin::new(random, albedo, age, fold, has_make_up),
            pupil_radius: random.between(1.4, 2.9) - 0.3 * age,
            posture_rad: random.normals(0.08, 0.13) + Point::new(0.0, -0.02),
            misreading: Misreading {
                corners: [0.015, -0.015]
                    .map(|inwards| shift + random.normals(0.035, 0.018) + Point::new(inwards, 0.0)),
                corners_per_rad: Point::new(random.between(0.0, 0.12), random.between(0.0, 0.14)),
                jitter: random.between(0.4, 1.2),
                head_rad: random.normals(0.06, 0.11),
                head_gain: Point::new(random.between(0.85, 1.2), random.between(0.8, 1.25)),
            },
        }
    }

    /// The share of light that the skin gives back, from 0.05 to 0.65.
    pub fn skin_albedo(&self) -> f32 {
        self.skin.albedo
    }

    pub fn has_glasses(&self) -> bool {
        self.glasses.is_some()
    }
}
