//! A small map of numbers over a picture.

use crate::geometry::StimulusPoint;

/// Values row by row, each standing for the middle of its cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    width: usize,
    height: usize,
    values: Vec<f32>,
}

impl Grid {
    /// A grid of at least one cell, filled by column and row.
    pub fn from_fn(
        width: usize,
        height: usize,
        mut value: impl FnMut(usize, usize) -> f32,
    ) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            values.extend((0..width).map(|x| value(x, y)));
        }
        Self { width, height, values }
    }

    pub fn zeros(width: usize, height: usize) -> Self {
        Self::from_fn(width, height, |_, _| 0.0)
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.values[y * self.width + x]
    }

    /// The middle of the cell with this index into [`Self::values`].
    pub fn cell_centre(&self, index: usize) -> StimulusPoint {
        StimulusPoint::new(
            ((index % self.width) as f64 + 0.5) / self.width as f64,
            ((index / self.width) as f64 + 0.5) / self.height as f64,
        )
    }

    /// The value at a point, interpolated; past the outer cells' middles it stays level.
    pub fn sample(&self, point: StimulusPoint) -> f32 {
        let (x0, x1, across) = neighbours(point.x, self.width);
        let (y0, y1, down) = neighbours(point.y, self.height);
        let row = |y| self.at(x0, y) * (1.0 - across) + self.at(x1, y) * across;
        row(y0) * (1.0 - down) + row(y1) * down
    }
}

/// The two cells around a fraction of an axis, and the second one's weight.
fn neighbours(fraction: f64, cells: usize) -> (usize, usize, f32) {
    let position = (fraction * cells as f64 - 0.5).clamp(0.0, (cells - 1) as f64);
    let first = position as usize;
    (first, (first + 1).min(cells - 1), (position - first as f64) as f32)
}
