//! Follows a camera that zooms by itself. A face that grows has either come nearer or been zoomed in
//! on, which give different gaze. Only a zoom enlarges the room too, or happens all at once.

use nalgebra::Vector3;
use tacit_gaze::statistics::mean;

use crate::crop::Crop;
use crate::keyframe::lattice;
use crate::snapshot::Snapshot;
use crate::{Frame, Point};

/// The room is looked at whenever the logarithm of the face's size has changed by this much.
const NOTICEABLE: f32 = 0.04;
/// No head changes its distance by this share within this time.
const SUDDEN: f32 = 0.12;
const SUDDEN_MS: f64 = 110.0;
/// Grey levels by which the room must have changed, and the share of that which a zoom may leave.
const MIN_CHANGE: f32 = 1.0;
const MAX_UNEXPLAINED: f32 = 0.6;
const MIN_POINTS: usize = 100;

pub struct Zoom {
    /// Of the focal length, since the first frame.
    factor: f32,
    before: Option<View>,
    /// The last frame's time and its face's size.
    last: Option<(f64, f32)>,
}

struct View {
    room: Snapshot,
    face: Crop,
    size: f32,
}

impl Default for Zoom {
    fn default() -> Self {
        Self { factor: 1.0, before: None, last: None }
    }
}

impl Zoom {
    /// How many times its first the focal length is now. `size` is the face's, as a share of the
    /// frame's, and does not change as the head turns.
    pub fn follow(&mut self, frame: &Frame, time_ms: f64, face: Crop, size: f32) -> f32 {
        let last = self.last.replace((time_ms, size));
        let jump = last.filter(|last| time_ms - last.0 < SUDDEN_MS).map(|last| size / last.1);
        if self.before.as_ref().is_some_and(|view| (size / view.size).ln().abs() < NOTICEABLE) {
            return self.factor;
        }
        let now = View { room: Snapshot::new(frame), face, size };
        if let Some(before) = self.before.as_ref().filter(|view| view.room.size == now.room.size) {
            let jump = jump.filter(|jump| jump.ln().abs() > SUDDEN);
            let by_room = Comparison::new(before, &now).scale();
            self.factor *= by_room.or(jump).unwrap_or(1.0);
        }
        self.before = Some(now);
        self.factor
    }
}

/// Two views, with the points of the first that show the room and not the person.
struct Comparison<'a> {
    before: &'a View,
    now: &'a View,
    room: Vec<(Point, f32)>,
}

impl<'a> Comparison<'a> {
    fn new(before: &'a View, now: &'a View) -> Self {
        let is_room = |point: &Point| {
            [before.face, now.face].iter().all(|face| {
                let at = (point - face.centre) / face.side_px();
                let (head, shoulders) =
                    (at.x.abs() < 0.55 && at.y > -0.7, at.x.abs() < 1.2 && at.y > 0.3);
                !head && !shoulders
            })
        };
        let points =
            lattice(44, 28).map(|at| at.add_scalar(1.0).component_mul(&before.room.size) / 2.0);
        let room = points.filter(is_room).filter_map(|at| Some((at, before.room.grey(at)?)));
        Self { before, now, room: room.collect() }
    }

    /// By how much the room grew: 1 if it plainly stayed, and nothing if it shows too little.
    fn scale(&self) -> Option<f32> {
        let Self { before, now, .. } = self;
        // A move is a shift in crop sides, and the logarithm of a scale about the face.
        let shift = (now.face.centre - before.face.centre) / before.face.side_px();
        let as_the_face = shift.push((now.size / before.size).ln());
        let (mut best, mut least) = (as_the_face, self.misfit(as_the_face)?);
        let (unmoved, with_the_face) = (self.misfit(Vector3::zeros())?, least);
        if unmoved < MIN_CHANGE {
            return (with_the_face > 2.0 * MIN_CHANGE).then_some(1.0);
        }
        for step in [0.04, 0.02, 0.02, 0.01, 0.01, 0.005, 0.005, 0.0025] {
            for change in [Vector3::x(), Vector3::y(), Vector3::z()]
                .iter()
                .flat_map(|axis| [axis * step, axis * -step])
            {
                if let Some(misfit) = self.misfit(best + change).filter(|&misfit| misfit < least) {
                    (best, least) = (best + change, misfit);
                }
            }
        }
        (least < MAX_UNEXPLAINED * unmoved).then(|| best.z.exp())
    }

    /// The mean difference that a move of the room leaves, apart from a change of exposure.
    fn misfit(&self, moved: Vector3<f32>) -> Option<f32> {
        let (face, scale) = (self.before.face, moved.z.exp());
        let origin = face.centre + moved.xy() * face.side_px();
        let pair = |&(at, grey): &(Point, f32)| {
            Some(Point::new(grey, self.now.room.grey(origin + (at - face.centre) * scale)?))
        };
        let pairs: Vec<_> = self.room.iter().filter_map(pair).collect();
        let level = mean(pairs.iter().copied()).add_scalar(1.0);
        let misfit = mean(pairs.iter().map(|pair| (pair.x - pair.y * level.x / level.y).abs()));
        (pairs.len() >= MIN_POINTS).then_some(misfit)
    }
}
