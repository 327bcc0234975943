//! Tells the participant from other people, by where they sat and what their face looked like a
//! moment ago. This is no face recognition, and nothing of it is kept or sent.

use tacit_gaze::attention::Grid;
use tacit_gaze::statistics::{correlation, mean};

use crate::crop::Crop;
use crate::keyframe::lattice;
use crate::snapshot::Snapshot;
use crate::{Frame, Point};

/// A face is in the sitter's place if it is within this many crop sides of it.
const NEAR: f32 = 0.45;
/// From one sighting to the next, a face's size changes by less than this factor.
const SAME_SIZE: f32 = 1.25;
/// The correlations of portraits above which they are alike, and below which they are not one person's.
const ALIKE: f64 = 0.6;
const UNLIKE: f64 = 0.35;
/// A smaller face elsewhere, however alike, has to wait this long for the sitter to come back.
const PATIENCE_MS: f64 = 3000.0;
const REMEMBER_EVERY_MS: f64 = 2000.0;
const PORTRAIT_CELLS: usize = 20;

pub struct Sitter {
    pub crop: Crop,
    seen_ms: f64,
    memory: Memory,
}

struct Memory {
    portrait: Grid,
    room: Snapshot,
    face: Crop,
    time_ms: f64,
}

impl Sitter {
    pub fn new(frame: &Frame, time_ms: f64, crop: Crop) -> Self {
        Self { crop, seen_ms: time_ms, memory: Memory::new(frame, time_ms, crop) }
    }

    /// What the face looks like is remembered only while it `is_whole`, with both eyes in view.
    pub fn see(&mut self, frame: &Frame, time_ms: f64, crop: Crop, is_whole: bool) {
        (self.crop, self.seen_ms) = (crop, time_ms);
        if is_whole && (time_ms - self.memory.time_ms).abs() > REMEMBER_EVERY_MS {
            self.memory = Memory::new(frame, time_ms, crop);
        }
    }

    /// Whether a face that was followed from the last frame is still of the same size and place.
    pub fn continues(&self, face: Crop) -> bool {
        is_near(self.crop, face) && (self.growth(face).ln().abs() < SAME_SIZE.ln())
    }

    /// Whether a face that was found anew is theirs.
    pub fn is(&self, frame: &Frame, time_ms: f64, face: Crop) -> bool {
        if self.memory.room.size != frame.size() {
            return likeness(&self.memory.portrait, &portrait(frame, face)) > ALIKE;
        }
        let likeness = likeness(&self.memory.portrait, &portrait(frame, face));
        if is_near(self.crop, face) {
            return likeness > if self.continues(face) { UNLIKE } else { ALIKE };
        }
        let is_behind = self.growth(face) < SAME_SIZE.recip();
        likeness > ALIKE
            && !(is_behind && time_ms - self.seen_ms < PATIENCE_MS)
            && !self.was_beside(frame, face)
    }

    fn growth(&self, face: Crop) -> f32 {
        face.side_px() / self.crop.side_px()
    }

    /// Whether that part of the picture looked the same while the sitter was still in their place.
    fn was_beside(&self, frame: &Frame, face: Crop) -> bool {
        let now = Snapshot::new(frame);
        let pair = |at: Point| {
            let place = face.image_from_crop(0.5 + 0.4 * at.x, 0.5 + 0.4 * at.y);
            Some([self.memory.room.grey(place)?, now.grey(place)?].map(f64::from))
        };
        !is_near(self.memory.face, face) && correlation(lattice(12, 12).filter_map(pair)) > 0.8
    }
}

impl Memory {
    fn new(frame: &Frame, time_ms: f64, face: Crop) -> Self {
        Self { portrait: portrait(frame, face), room: Snapshot::new(frame), face, time_ms }
    }
}

fn is_near(a: Crop, b: Crop) -> bool {
    (a.centre - b.centre).norm() < NEAR * a.side_px().max(b.side_px())
}

/// The face with its hair, in any light.
fn portrait(frame: &Frame, face: Crop) -> Grid {
    let cells = Grid::from_fn(PORTRAIT_CELLS, PORTRAIT_CELLS, |x, y| {
        mean(lattice(3, 3).map(|at| {
            let share =
                (Point::new(x as f32, y as f32) + at.add_scalar(1.0) / 2.0) / PORTRAIT_CELLS as f32;
            frame.grey(face.image_from_crop(0.22 + 0.56 * share.x, 0.1 + 0.72 * share.y))
        }))
    });
    cells.evened_out(&Grid::gaussian(3.0))
}

fn likeness(a: &Grid, b: &Grid) -> f64 {
    correlation(a.values().iter().zip(b.values()).map(|(&a, &b)| [a, b].map(f64::from)))
}
