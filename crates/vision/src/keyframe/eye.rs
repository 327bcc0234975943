//! Moves an eye's iris and its upper lid, each with its own patch, and the rest with its socket.

use std::ops::Range;

use tacit_gaze::statistics::mean;

use super::Carried;
use super::patch::{Patch, lattice};
use crate::crop::Crop;
use crate::{EyeLandmarks, Frame, Point};

/// Of the contour's points.
const CORNERS: [usize; 2] = [0, 8];
const UPPER_LID: Range<usize> = 9..16;

/// These three are in corner distances. The iris moves this far in a glance of about 2.5 degrees.
const OWN_REACH: f32 = 0.02;
const SOCKET_REACH: f32 = 0.07;
/// Within this on average, the network and a keyframe differ by noise, and their mean is steadier.
const MAX_DISAGREEMENT: f32 = 0.04;
/// The network reports about this share of a small movement. Carried points must do the same, since
/// one calibration serves both.
const NETWORK_GAIN: f32 = 0.6;

/// A frame in which the eye network was run.
pub struct EyeKeyframe {
    eye: EyeLandmarks,
    time_ms: f64,
    /// The eye's own downward direction.
    down: Point,
    socket: Patch,
    iris: Patch,
    lid: Patch,
}

impl EyeKeyframe {
    pub fn new(frame: &Frame, time_ms: f64, eye: EyeLandmarks) -> Self {
        let [outer, inner] = CORNERS.map(|corner| eye.contour[corner]);
        let axes = Crop::new((outer + inner) / 2.0, (inner - outer) * (inner.x - outer.x).signum());
        let from = |origin: Point, x: f32, y: f32| origin + axes.across * x + axes.down * y;
        // Beside the eye and below it; the brow and the lids move by themselves.
        let socket = lattice(24, 12)
            .map(|at| Point::new(1.1 * at.x, 0.45 * at.y + 0.15))
            .filter(|at| at.x.abs() > 0.42 || at.y > 0.22)
            .map(|at| from(axes.centre, at.x, at.y));
        let iris = lattice(16, 8).map(|at| from(eye.iris[0], 0.28 * at.x, 0.14 * at.y));
        let lid = (eye.contour[UPPER_LID].iter())
            .flat_map(|&point| lattice(2, 6).map(move |at| from(point, 0.06 * at.x, 0.08 * at.y)));
        let reach_px = OWN_REACH * axes.side_px();
        Self {
            socket: Patch::new(frame, socket, SOCKET_REACH * axes.side_px()),
            iris: Patch::new(frame, iris, reach_px),
            lid: Patch::new(frame, lid, reach_px),
            eye,
            time_ms,
            down: axes.down.normalize(),
        }
    }

    pub fn carry(&self, frame: &Frame, time_ms: f64) -> Option<Carried<EyeLandmarks>> {
        let (socket, socket_moved) = self.socket.follow(frame, Point::zeros())?;
        let (iris, iris_moved) = self.iris.follow(frame, socket)?;
        let (lid, lid_moved) = self.lid.follow(frame, socket)?;
        let (iris, lid) = ((iris - socket) * NETWORK_GAIN, (lid - socket) * NETWORK_GAIN);
        let mut eye = self.eye.clone();
        eye.iris.iter_mut().for_each(|point| *point += socket + iris);
        eye.contour.iter_mut().for_each(|point| *point += socket);
        eye.contour[UPPER_LID]
            .iter_mut()
            .for_each(|point| *point += self.down * self.down.dot(&lid));
        Carried::new(eye, time_ms - self.time_ms, socket_moved.max(iris_moved).max(lid_moved))
    }
}

impl Carried<EyeLandmarks> {
    /// What the network has `found`, steadied by this if they agree.
    pub fn steady(&self, mut found: EyeLandmarks) -> EyeLandmarks {
        let carried = &self.part;
        let [outer, inner] = CORNERS.map(|corner| carried.contour[corner]);
        let apart = |(a, b): (&Point, &Point)| (a - b).norm() / (inner - outer).norm();
        let lids = found.contour[..UPPER_LID.end].iter().zip(&carried.contour);
        let pairs = lids.chain(found.iris.iter().zip(&carried.iris));
        if mean(pairs.map(apart)) < MAX_DISAGREEMENT {
            let old = carried.contour.iter().chain(&carried.iris);
            for (point, old) in found.contour.iter_mut().chain(&mut found.iris).zip(old) {
                *point = point.lerp(old, 0.5);
            }
        }
        found
    }
}
