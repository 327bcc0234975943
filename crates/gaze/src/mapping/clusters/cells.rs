//! The paper's eye feature: a grey picture of 3 by 5 cells, here of both eyes.

use crate::sample::{GRID_COLUMNS, GRID_CONTRAST, GRID_ROWS, WebcamFeatures};

const ROWS: usize = 3;
const COLUMNS: usize = 5;
pub const CELLS: usize = 2 * ROWS * COLUMNS;
/// With zeros added, so that sums run in whole SIMD registers.
pub const PADDED: usize = CELLS.next_multiple_of(LANES);
const LANES: usize = 8;

pub type Cells = [f32; PADDED];

/// For each eye, row by row, the mean of the grid over each cell as (value - 128) / 36.
pub fn cells(features: &WebcamFeatures) -> [f32; CELLS] {
    let mut cells = [(0.0, 0.0); CELLS];
    for (eye, cells) in features.eyes.iter().zip(cells.chunks_mut(ROWS * COLUMNS)) {
        for (row, values) in eye.grid.iter().enumerate() {
            for (column, &value) in values.iter().enumerate() {
                let cell =
                    &mut cells[row * ROWS / GRID_ROWS * COLUMNS + column * COLUMNS / GRID_COLUMNS];
                *cell = (cell.0 + f32::from(value), cell.1 + 1.0);
            }
        }
    }
    cells.map(|(sum, count)| (sum / count - 128.0) / GRID_CONTRAST)
}

pub fn padded(cells: &[f32]) -> Cells {
    std::array::from_fn(|index| cells.get(index).copied().unwrap_or(0.0))
}

#[inline]
pub fn minus(a: &Cells, b: &Cells) -> Cells {
    let mut difference = *a;
    add_scaled(&mut difference, -1.0, b);
    difference
}

#[inline]
pub fn add_scaled(sum: &mut Cells, weight: f32, cells: &Cells) {
    sum.iter_mut().zip(cells).for_each(|(sum, cell)| *sum += weight * cell);
}

#[inline]
pub fn distance_squared(a: &Cells, b: &Cells) -> f32 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            lanes[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]);
        }
    }
    lanes.iter().sum()
}
