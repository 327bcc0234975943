//! Notices a camera that repeats one picture. A live one never does, since its sensor is noisy.

use crate::crop::Crop;
use crate::keyframe::lattice;
use crate::{Frame, Point};

const SIDE: usize = 16;
/// A mean change of fewer grey levels than this is a video codec's rounding.
const SAME: f32 = 0.02;
/// Cameras repeat a frame or two in dim light, and codecs a still face for a few more.
const FROZEN_MS: f64 = 500.0;
/// A codec's keyframe redraws a frozen picture, so it takes this many new pictures to thaw it.
const THAWING: usize = 4;

#[derive(Default)]
pub struct Frozen {
    /// Where the last new picture was looked at, what was there, and when it came.
    last: Option<(Crop, Vec<f32>, f64)>,
    /// How many more new pictures it takes.
    to_thaw: usize,
}

impl Frozen {
    /// Looks only at the `face`, since a clock may run on in a frozen picture's corner.
    pub fn is_frozen(&mut self, frame: &Frame, time_ms: f64, face: Option<Crop>) -> bool {
        // Where the face has gone, an empty wall or a closed shutter can well stay the same.
        if face.is_none() {
            *self = Self::default();
        }
        if let Some((area, before, since_ms)) = &self.last {
            let changes = greys(frame, *area).zip(before).map(|(now, before)| (now - before).abs());
            if changes.sum::<f32>() < SAME * before.len() as f32 {
                if time_ms - since_ms >= FROZEN_MS {
                    self.to_thaw = THAWING;
                }
                return self.to_thaw > 0;
            }
        }
        self.to_thaw = self.to_thaw.saturating_sub(1);
        self.last = face.map(|face| (face, greys(frame, face).collect(), time_ms));
        self.to_thaw > 0
    }
}

fn greys(frame: &Frame, face: Crop) -> impl Iterator<Item = f32> {
    let place = move |at: Point| face.image_from_crop(0.5 + 0.25 * at.x, 0.45 + 0.2 * at.y);
    lattice(SIDE, SIDE).map(move |at| frame.grey(place(at)))
}
