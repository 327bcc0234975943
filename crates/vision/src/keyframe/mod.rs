//! Carries what the networks found through the next frames, while little moves.
//!
//! The networks take a hundred times as long as following a patch of the picture does, and their
//! results are no steadier. So one runs at once only when its patches have moved past their reach
//! or are lost. Otherwise they take turns as their keyframes age, which keeps small errors from
//! adding up and no frame waiting long.

mod eye;
mod face;
mod pace;
mod patch;

use self::eye::EyeKeyframe;
use self::face::FaceKeyframe;
use self::pace::Pace;
pub use self::patch::lattice;
use crate::landmarks::Mesh;
use crate::{EyeLandmarks, Frame};

/// From this age on, a keyframe waits for its network's turn.
const TURN_AFTER_MS: f64 = 250.0;
/// The same on a computer that drops frames.
const LATE_TURN_AFTER_MS: f64 = 750.0;
/// Past this, the frame is of another time.
const MAX_AGE_MS: f64 = 1000.0;

/// Each part of the face in the frame in which its network last ran.
#[derive(Default)]
pub struct Keyframes {
    face: Option<FaceKeyframe>,
    eyes: [Option<EyeKeyframe>; 2],
    /// Whether the last frame needed no network.
    rested: bool,
    pace: Pace,
}

/// A part of the face where it is now.
pub struct Carried<T> {
    pub part: T,
    /// Whether its network is to run.
    pub is_due: bool,
    age_ms: f64,
}

pub type CarriedEyes = [Option<Carried<EyeLandmarks>>; 2];

impl<T> Carried<T> {
    /// `moved` is in its patches' reach.
    fn new(part: T, age_ms: f64, moved: f32) -> Option<Self> {
        (0.0..MAX_AGE_MS).contains(&age_ms).then_some(Self { part, is_due: moved >= 1.0, age_ms })
    }
}

impl Keyframes {
    /// The parts that are not lost.
    pub fn carry(&mut self, frame: &Frame, time_ms: f64) -> (Option<Carried<Mesh>>, CarriedEyes) {
        let mut mesh = self.face.as_ref().and_then(|face| face.carry(frame, time_ms));
        let mut eyes = self.eyes.each_ref().map(|eye| eye.as_ref()?.carry(frame, time_ms));
        let mut turn_after_ms = TURN_AFTER_MS;
        if self.pace.is_behind(time_ms) {
            // An eye's patches hold past their reach, but no patch shows how the head has turned.
            eyes.iter_mut().flatten().for_each(|eye| eye.is_due = false);
            turn_after_ms = LATE_TURN_AFTER_MS;
        }
        if let (true, Some(mesh), [Some(left), Some(right)]) = (self.rested, &mut mesh, &mut eyes)
            && !(mesh.is_due || left.is_due || right.is_due)
        {
            let eyes = [left, right].map(|eye| (eye.age_ms, &mut eye.is_due));
            let parts = eyes.into_iter().chain([(mesh.age_ms, &mut mesh.is_due)]);
            if let Some((age_ms, is_due)) = parts.max_by(|a, b| a.0.total_cmp(&b.0)) {
                *is_due = age_ms >= turn_after_ms;
            }
        }
        self.rested = true;
        (mesh, eyes)
    }

    pub fn clear(&mut self) {
        (self.face, self.eyes) = Default::default();
    }

    pub fn hold_face(&mut self, frame: &Frame, time_ms: f64, mesh: Mesh) {
        (self.face, self.rested) = (Some(FaceKeyframe::new(frame, time_ms, mesh)), false);
    }

    pub fn hold_eye(&mut self, frame: &Frame, time_ms: f64, eye: usize, found: EyeLandmarks) {
        (self.eyes[eye], self.rested) = (Some(EyeKeyframe::new(frame, time_ms, found)), false);
    }
}
