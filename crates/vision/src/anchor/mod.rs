//! Carries what the networks found through the next frames, while little moves.
//!
//! The networks take a hundred times as long as following a patch of the picture does, and their
//! results are no steadier. So one runs at once only when its patches are lost. Otherwise they take
//! turns as their anchors wear out, which keeps small errors from adding up and no frame waiting long.

mod eye;
mod face;
mod pace;
mod patch;

use self::eye::EyeAnchor;
use self::face::FaceAnchor;
use self::pace::Pace;
use crate::landmarks::Mesh;
use crate::{EyeLandmarks, Frame};

/// An anchor is worn out at this age, however little has moved.
const WORN_AT_MS: f64 = 250.0;
/// A computer that drops frames puts turns off until this wear.
const WEAR_WHEN_BEHIND: f32 = 3.0;
/// Past this many times `WORN_AT_MS`, the frame is of another moment.
const MOST_AGE: f64 = 4.0;

/// Each part of the face in the frame in which its network last ran.
#[derive(Default)]
pub struct Anchors {
    face: Option<FaceAnchor>,
    eyes: [Option<EyeAnchor>; 2],
    /// Whether the last frame needed no network.
    rested: bool,
    pace: Pace,
}

/// A part of the face where it is now.
pub struct Carried<T> {
    pub part: T,
    /// Whether it is its network's turn.
    pub is_due: bool,
    /// At 1 its anchor is worn out, by age or by movement.
    wear: f32,
}

pub type CarriedEyes = [Option<Carried<EyeLandmarks>>; 2];

impl<T> Carried<T> {
    /// `moved` is in its patches' reach.
    fn new(part: T, age_ms: f64, moved: f32) -> Option<Self> {
        let age = age_ms / WORN_AT_MS;
        let wear = moved.max(age as f32);
        (0.0..MOST_AGE).contains(&age).then_some(Self { part, is_due: false, wear })
    }
}

impl Anchors {
    /// The parts that are not lost, of which at most one is due.
    pub fn carry(&mut self, frame: &Frame, time_ms: f64) -> (Option<Carried<Mesh>>, CarriedEyes) {
        let mut mesh = self.face.as_ref().and_then(|face| face.carry(frame, time_ms));
        let mut eyes = self.eyes.each_ref().map(|eye| eye.as_ref()?.carry(frame, time_ms));
        let most_wear = if self.pace.is_behind(time_ms) { WEAR_WHEN_BEHIND } else { 1.0 };
        if let (true, Some(mesh), [Some(left), Some(right)]) = (self.rested, &mut mesh, &mut eyes)
            && !mesh.is_due
        {
            let eyes = [left, right].map(|eye| (eye.wear, &mut eye.is_due));
            let parts = eyes.into_iter().chain([(mesh.wear, &mut mesh.is_due)]);
            if let Some((wear, is_due)) = parts.max_by(|a, b| a.0.total_cmp(&b.0)) {
                *is_due = wear >= most_wear;
            }
        }
        self.rested = true;
        (mesh, eyes)
    }

    pub fn clear(&mut self) {
        (self.face, self.eyes) = Default::default();
    }

    pub fn hold_face(&mut self, frame: &Frame, time_ms: f64, mesh: Mesh) {
        (self.face, self.rested) = (Some(FaceAnchor::new(frame, time_ms, mesh)), false);
    }

    pub fn hold_eye(&mut self, frame: &Frame, time_ms: f64, eye: usize, found: EyeLandmarks) {
        (self.eyes[eye], self.rested) = (Some(EyeAnchor::new(frame, time_ms, found)), false);
    }
}
