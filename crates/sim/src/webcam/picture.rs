//! Draws an eye's grey grid.

use nalgebra::Vector2;
use tacit_gaze::sample::{EyeGrid, GRID_COLUMNS, GRID_ROWS, GRID_WIDTH, eye_grid};

use crate::random::{Random, ease};

const CELL: f64 = GRID_WIDTH as f64 / GRID_COLUMNS as f64;
/// The sensor's noise in a cell, where white is 1.
const CELL_NOISE: f64 = 0.05;

/// Brightnesses from 0 to 1.
pub(super) struct Complexion {
    skin: f64,
    sclera: f64,
    iris: f64,
    /// Creases, lashes and the rims of glasses, for the eye on the image's right.
    marks: [[f64; GRID_COLUMNS]; GRID_ROWS],
}

impl Complexion {
    pub fn new(random: &mut Random) -> Self {
        Self {
            skin: random.between(0.35, 0.7),
            sclera: random.between(0.65, 0.8),
            iris: random.between(0.08, 0.28),
            marks: std::array::from_fn(|_| std::array::from_fn(|_| random.normal(0.0, 0.04))),
        }
    }
}

/// An eye's shapes in the frame of [`tacit_gaze::geometry::EyePoint`].
pub(super) struct Outline {
    pub iris: Vector2<f64>,
    pub iris_radius: f64,
    /// The peak of each lid.
    pub upper: Vector2<f64>,
    pub lower: Vector2<f64>,
    /// Midway between the true corners.
    pub middle: Vector2<f64>,
}

impl Outline {
    /// The height at `x` of a lid that arches from corner to corner through `peak`.
    pub fn lid_y(&self, peak: Vector2<f64>, x: f64) -> f64 {
        let corner = self.middle.x + 0.5_f64.copysign(x - peak.x);
        let way = (x - peak.x) / (corner - peak.x);
        self.middle.y + (peak.y - self.middle.y) * (1.0 - way * way).max(0.0)
    }

    pub fn picture(
        &self,
        complexion: &Complexion,
        outwards: f64,
        light: Vector2<f64>,
        noise: &mut impl FnMut(f64) -> f64,
    ) -> EyeGrid {
        // The share of a slightly blurred cell that lies past an edge.
        let past = |distance: f64| ease(0.5 + distance / (1.6 * CELL));
        let mut cells = [[0.0; GRID_COLUMNS]; GRID_ROWS];
        for column in 0..GRID_COLUMNS {
            let x = (column as f64 + 0.5 - GRID_COLUMNS as f64 / 2.0) * CELL;
            let (top, bottom) = (self.lid_y(self.upper, x), self.lid_y(self.lower, x));
            let marked = if outwards > 0.0 { column } else { GRID_COLUMNS - 1 - column };
            for (row, cells) in cells.iter_mut().enumerate() {
                let y = (row as f64 + 0.5 - GRID_ROWS as f64 / 2.0) * CELL;
                let (across, down) = (x - self.iris.x, y - self.iris.y);
                let in_iris = past(self.iris_radius - (across * across + down * down).sqrt());
                let ball = complexion.sclera + (complexion.iris - complexion.sclera) * in_iris;
                let lashes = past(y - top + 0.05) - past(y - top);
                let skin = (complexion.skin + complexion.marks[row][marked]) * (1.0 - lashes);
                let open = past(y - top) - past(y - bottom);
                let lit = 1.0 + light.x * x + light.y * y;
                cells[column] = (skin + (ball - skin) * open) * lit + noise(CELL_NOISE);
            }
        }
        eye_grid(cells.map(|row| row.map(|cell| cell as f32)))
    }
}
