//! Moves a mesh with the face around the eyes.

use super::Carried;
use super::patch::{Patch, lattice};
use crate::crop::Crop;
use crate::landmarks::Mesh;
use crate::{Frame, Point};

/// In distances between the eyes. Turning the head by a degree moves them about this far.
const REACH: f32 = 0.025;

/// A frame in which the mesh was run.
pub struct FaceKeyframe {
    mesh: Mesh,
    time_ms: f64,
    patch: Patch,
}

impl FaceKeyframe {
    pub fn new(frame: &Frame, time_ms: f64, mesh: Mesh) -> Self {
        let [left, right] = mesh.eye_centres();
        let axes = Crop::new((left + right) / 2.0, right - left);
        // From the brows to the nostrils, without the eyes themselves, which move.
        let places = lattice(24, 24)
            .map(|at| Point::new(0.85 * at.x, 0.55 * at.y + 0.1))
            .filter(|at| at.y.abs() > 0.18 || at.x.abs() < 0.22)
            .map(|at| axes.centre + axes.across * at.x + axes.down * at.y);
        Self { mesh, time_ms, patch: Patch::new(frame, places, REACH * axes.side_px()) }
    }

    pub fn carry(&self, frame: &Frame, time_ms: f64) -> Option<Carried<Mesh>> {
        let (shift, moved) = self.patch.follow(frame, Point::zeros())?;
        let mut mesh = self.mesh.clone();
        mesh.points.iter_mut().for_each(|point| *point += shift.push(0.0));
        Carried::new(mesh, time_ms - self.time_ms, moved)
    }
}
