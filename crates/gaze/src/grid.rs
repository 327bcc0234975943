//! A small map of numbers over a picture.

use crate::geometry::StimulusPoint;
use crate::statistics::mean;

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

    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    pub fn sum(&self) -> f32 {
        self.values.iter().sum()
    }

    pub fn mean(&self) -> f32 {
        mean(self.values.iter().copied())
    }

    pub fn map(mut self, change: impl Fn(f32) -> f32) -> Self {
        self.values.iter_mut().for_each(|value| *value = change(*value));
        self
    }

    /// Combines this grid with another of the same size, cell by cell.
    pub fn zip(&self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        let values = self.values.iter().zip(&other.values).map(|(&a, &b)| combine(a, b)).collect();
        Self { values, ..*self }
    }

    /// Adds a multiple of another grid of the same size.
    pub fn add(&mut self, other: &Self, weight: f32) {
        add_scaled(&mut self.values, &other.values, weight);
    }

    /// Adds the outer product of a value for each column and a value for each row.
    pub(crate) fn add_product(&mut self, across: &[f32], down: &[f32]) {
        for (row, &weight) in self.values.chunks_exact_mut(self.width).zip(down) {
            if weight > 0.0 {
                add_scaled(row, across, weight);
            }
        }
    }

    /// A grid of another size, each of whose cells is the mean of what it covers.
    pub fn resize(&self, width: usize, height: usize) -> Self {
        let area = |cells: usize, from: usize| {
            let step = from as f32 / cells as f32;
            move |cell: usize| {
                let (start, end) = (cell as f32 * step, (cell + 1) as f32 * step);
                (start as usize..end.ceil() as usize).map(move |source| {
                    let covered = end.min(source as f32 + 1.0) - start.max(source as f32);
                    (source as isize, covered / step)
                })
            }
        };
        self.mix_rows(height, area(height, self.height)).mix_rows(width, area(width, self.width))
    }

    /// Filters both axes with `kernel` and keeps every `step`th cell. The edges repeat.
    pub fn filter(&self, kernel: &[f32], step: usize) -> Self {
        let reach = (kernel.len() as isize - 1) / 2;
        let taps = |cell: usize| ((cell * step) as isize - reach..).zip(kernel.iter().copied());
        self.mix_rows(self.height / step, taps).mix_rows(self.width / step, taps)
    }

    /// A Gaussian kernel for [`Self::filter`] that sums to 1 and reaches 2.5 sigmas.
    pub fn gaussian(sigma_cells: f32) -> Vec<f32> {
        let reach = (2.5 * sigma_cells).ceil() as i32;
        let bell = |cell: i32| (-0.5 * (cell as f32 / sigma_cells).powi(2)).exp();
        let sum: f32 = (-reach..=reach).map(bell).sum();
        (-reach..=reach).map(|cell| bell(cell) / sum).collect()
    }

    /// The square roots of these brightnesses, with a mean near 0 and a deviation near 1 in the
    /// neighbourhood of each cell that `around` weighs.
    pub fn evened_out(self, around: &[f32]) -> Self {
        /// Smooth skin keeps a low contrast, so that its noise is not amplified.
        const CONTRAST_FLOOR: f32 = 0.3;

        let grey = self.map(|cell| cell.max(0.0).sqrt());
        let mean = grey.mean();
        let variance = grey.clone().map(|cell| (cell - mean).powi(2)).mean();
        let floor = CONTRAST_FLOOR.powi(2) * variance + 1e-6;
        let detail = grey.zip(&grey.filter(around, 1), |cell, around| cell - around);
        let power = detail.clone().map(|cell| cell * cell).filter(around, 1);
        detail.zip(&power, |cell, power| cell / (power + floor).sqrt())
    }

    /// Makes `count` rows from weighted rows of this grid and transposes them, so that a second
    /// call treats the other axis.
    fn mix_rows<T: Iterator<Item = (isize, f32)>>(
        &self,
        count: usize,
        taps: impl Fn(usize) -> T,
    ) -> Self {
        let mut mixed = Self::zeros(self.width, count);
        for (y, row) in mixed.values.chunks_exact_mut(self.width).enumerate() {
            for (source, weight) in taps(y) {
                add_scaled(
                    row,
                    self.row(source.clamp(0, self.height as isize - 1) as usize),
                    weight,
                );
            }
        }
        Self::from_fn(mixed.height, mixed.width, |x, y| mixed.at(y, x))
    }
}

fn add_scaled(sum: &mut [f32], values: &[f32], weight: f32) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

/// The two cells around a fraction of an axis, and the second one's weight.
fn neighbours(fraction: f64, cells: usize) -> (usize, usize, f32) {
    let position = (fraction * cells as f64 - 0.5).clamp(0.0, (cells - 1) as f64);
    let first = position as usize;
    (first, (first + 1).min(cells - 1), (position - first as f64) as f32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn resizing_keeps_the_mean(from in (1..40usize, 1..40usize), to in (1..40usize, 1..40usize)) {
            let grid = Grid::from_fn(from.0, from.1, |x, y| ((x * 7 + y * 13) % 11) as f32);
            prop_assert!((grid.mean() - grid.resize(to.0, to.1).mean()).abs() < 1e-3);
        }
    }
}
