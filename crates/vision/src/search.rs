//! Finds faces anew, and which way up the camera is.

use crate::crop::Crop;
use crate::detect::{Detection, windows};
use crate::frame::Frame;
use crate::landmarks::Mesh;
use crate::networks::Networks;

/// Low, because the mesh checks each detection.
const MIN_DETECTION_SCORE: f32 = 0.25;
const MAX_CANDIDATES: usize = 2;
const MIN_PRESENCE: f32 = 0.5;
/// The detector takes a face that is upside down for a doubtful upright one.
const SURELY_UPRIGHT: f32 = 0.8;
/// Another way up must score this much better.
const TURNING_MARGIN: f32 = 0.1;

pub struct Found {
    pub mesh: Mesh,
    /// The detector's, or 0 for a face that lies on its side.
    upright_score: f32,
}

impl Found {
    pub fn is_surely_upright(&self) -> bool {
        self.upright_score > SURELY_UPRIGHT
    }
}

impl Networks {
    /// The mesh of the face in `crop`, from a second and better crop if that one was off.
    pub(crate) fn settle(&self, frame: &Frame, crop: Crop, tolerance: f32) -> Option<Mesh> {
        let mut mesh = self.mesh(frame, crop)?;
        if mesh.crop_error(crop) > tolerance {
            mesh = self.mesh(frame, mesh.crop())?;
        }
        (mesh.presence >= MIN_PRESENCE).then_some(mesh)
    }

    /// The first face that is `wanted`, trying large ones near the `last` first. After the whole
    /// frame it takes a closer look at one end, by `turn`, or with none at both.
    pub(crate) fn search(
        &self,
        frame: &Frame,
        turn: Option<usize>,
        last: Option<Crop>,
        mut wanted: impl FnMut(&Mesh) -> bool,
    ) -> Option<Found> {
        let windows = windows(frame);
        let (whole, closer) = windows.split_at(1);
        let one_closer = |turn: usize| closer.chunks(1).cycle().nth(turn % 2).unwrap_or_default();
        let preference = |face: &Detection| {
            let moved = |last: Crop| (face.centre - last.centre).norm() / last.side_px();
            face.score * face.side / (1.0 + last.map_or(0.0, moved))
        };
        [whole, turn.map_or(closer, one_closer)].into_iter().find_map(|windows| {
            let mut faces = self.detect(frame, windows, MIN_DETECTION_SCORE);
            faces.sort_by(|a, b| preference(b).total_cmp(&preference(a)));
            faces.iter().take(MAX_CANDIDATES).find_map(|face| {
                let mesh = self.settle(frame, face.crop(), 0.0).filter(&mut wanted)?;
                Some(Found { mesh, upright_score: upright_score(face) })
            })
        })
    }

    /// The quarter turns with which the frame shows a face best, if they are not the `present` ones.
    pub(crate) fn better_turns(&self, frame: &Frame, present: u8) -> Option<u8> {
        let score = |turns: u8| {
            let frame = frame.turned(turns);
            let faces = self.detect(&frame, &windows(&frame)[..1], 2.0 * MIN_DETECTION_SCORE);
            let best = faces.iter().map(upright_score).fold(0.0, f32::max);
            (best + if turns == present { TURNING_MARGIN } else { 0.0 }, turns)
        };
        let (_, best) = (0..4).map(score).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (best != present).then_some(best)
    }
}

fn upright_score(face: &Detection) -> f32 {
    if face.eye_line.x > face.eye_line.y.abs() { face.score } else { 0.0 }
}
