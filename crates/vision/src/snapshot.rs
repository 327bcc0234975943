//! A tiny grey copy of a frame, to compare later frames with. It stays inside the tracker.

use tacit_gaze::attention::Grid;
use tacit_gaze::geometry::StimulusPoint;

use crate::keyframe::lattice;
use crate::{Frame, Point};

const COLUMNS: usize = 72;
const ROWS: usize = 48;
/// Of each cell, each way.
const SAMPLES: usize = 2;

#[derive(Clone)]
pub struct Snapshot {
    cells: Grid,
    pub size: Point,
}

impl Snapshot {
    pub fn new(frame: &Frame) -> Self {
        let size = frame.size();
        let cell = size.component_div(&Point::new(COLUMNS as f32, ROWS as f32));
        let cells = Grid::from_fn(COLUMNS, ROWS, |x, y| {
            let place = |at: Point| Point::new(x as f32, y as f32) + at.add_scalar(1.0) / 2.0;
            lattice(SAMPLES, SAMPLES).map(|at| frame.grey(place(at).component_mul(&cell))).sum()
        });
        let cells = cells.map(|sum| sum / (SAMPLES * SAMPLES) as f32);
        Self { cells: cells.filter(&Grid::gaussian(0.8), 1), size }
    }

    /// From 0 to 255.
    pub fn grey(&self, point: Point) -> Option<f32> {
        let share = point.component_div(&self.size);
        let is_inside = share.iter().all(|share| (0.0..1.0).contains(share));
        is_inside.then(|| self.cells.sample(StimulusPoint::new(share.x.into(), share.y.into())))
    }
}
