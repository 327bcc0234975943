//! Carries a mesh through the next few frames, while the head is nearly still.
//!
//! The mesh takes half of a frame's time and gives what changes slowly: the head's turn, and where
//! the eyes are. In between, the face around the eyes is followed to a fraction of a pixel (Lucas
//! and Kanade 1981). Irises, lids and grids are measured anew in every frame.

use nalgebra::Matrix2;

use crate::crop::Crop;
use crate::landmarks::Mesh;
use crate::{Frame, Point};

const MOST_AGE_MS: f64 = 125.0;
/// In distances between the eyes. Turning the head by a degree moves them about this far.
const MOST_SHIFT: f32 = 0.025;
/// The mean change that the shift does not explain, over the brightness. The eye network finds an
/// eye in anything, so this is what notices a face that has gone.
const MOST_CHANGE: f32 = 0.08;

const SAMPLES: usize = 24;
const ITERATIONS: usize = 3;

/// A frame in which the mesh was run.
pub struct Anchor {
    mesh: Mesh,
    time_ms: f64,
    eye_distance_px: f32,
    spots: Vec<Spot>,
}

struct Spot {
    place: Point,
    grey: f32,
    gradient: Point,
}

impl Anchor {
    pub fn new(frame: &Frame, time_ms: f64, mesh: Mesh) -> Self {
        let [left, right] = mesh.eye_centres();
        let axes = Crop::new((left + right) / 2.0, right - left);
        let eye_distance_px = axes.side_px();
        let reach_px = (MOST_SHIFT * eye_distance_px).max(1.0);
        let spot = |index: usize| {
            let fraction = |index: usize| (index as f32 + 0.5) / SAMPLES as f32;
            // From the brows to the nostrils, without the eyes themselves, which move.
            let (x, y) =
                (1.7 * fraction(index % SAMPLES) - 0.85, 1.1 * fraction(index / SAMPLES) - 0.45);
            let place = axes.centre + axes.across * x + axes.down * y;
            let slope = |step: Point| {
                (frame.grey(place + step) - frame.grey(place - step)) / (2.0 * reach_px)
            };
            let gradient = Point::new(slope(Point::x() * reach_px), slope(Point::y() * reach_px));
            (y.abs() > 0.18 || x.abs() < 0.22).then(|| Spot {
                place,
                grey: frame.grey(place),
                gradient,
            })
        };
        Self {
            mesh,
            time_ms,
            eye_distance_px,
            spots: (0..SAMPLES * SAMPLES).filter_map(spot).collect(),
        }
    }

    /// The mesh where it is in this frame, if it still holds.
    pub fn carry(&self, frame: &Frame, time_ms: f64) -> Option<Mesh> {
        if !(0.0..MOST_AGE_MS).contains(&(time_ms - self.time_ms)) {
            return None;
        }
        let mut mesh = self.mesh.clone();
        let shift = self.shift(frame)?.push(0.0);
        mesh.points.iter_mut().for_each(|point| *point += shift);
        Some(mesh)
    }

    fn shift(&self, frame: &Frame) -> Option<Point> {
        let spots = || self.spots.iter();
        let normal: Matrix2<f32> =
            spots().map(|spot| spot.gradient * spot.gradient.transpose()).sum();
        let (inverse, mut shift) = (normal.try_inverse()?, Point::zeros());
        let change = |spot: &Spot, shift: Point| frame.grey(spot.place + shift) - spot.grey;
        for _ in 0..ITERATIONS {
            shift -=
                inverse * spots().map(|spot| spot.gradient * change(spot, shift)).sum::<Point>();
        }
        let unexplained: f32 = spots().map(|spot| change(spot, shift).abs()).sum();
        let holds = shift.norm() < MOST_SHIFT * self.eye_distance_px
            && unexplained < MOST_CHANGE * spots().map(|spot| spot.grey).sum::<f32>();
        holds.then_some(shift)
    }
}
