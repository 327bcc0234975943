//! Where a group's fixations fell.

use tacit_gaze::attention::Grid;
use tacit_gaze::statistics::median;
use tacit_protocol::analysis::{Heatmap, TimeWindow};

use super::digest::Spot;
use super::viewed::Viewed;

const CELLS_PER_DEGREE: f64 = 3.0;
const MAX_COLUMNS: f64 = 160.0;
const MAX_ROWS: f64 = 1000.0;

/// Each fixation weighs as long as it lasted within the window.
pub fn heatmap(trials: &[Viewed], window: &TimeWindow) -> Heatmap {
    let cells = |axis: usize, most: f64| {
        let degree = median(trials.iter().map(|trial| trial.digest.scanpath.degree[axis]));
        (CELLS_PER_DEGREE / degree.unwrap_or(0.1)).clamp(8.0, most) as usize
    };
    let (columns, rows) = (cells(0, MAX_COLUMNS), cells(1, MAX_ROWS));
    let from_ms = window.from_ms.map_or(f32::MIN, |ms| ms as f32);
    let to_ms = window.to_ms.map_or(f32::MAX, |ms| ms as f32);
    let (mut grid, mut fixations) = (Grid::zeros(columns, rows), 0);
    let cell = |at: f32, cells: usize| ((at * cells as f32) as u16 as usize).min(cells - 1);
    let weights = grid.values_mut();
    for trial in trials {
        for &Spot { fraction: [x, y], start_ms, end_ms } in &trial.digest.spots {
            let weight = end_ms.min(to_ms) - start_ms.max(from_ms);
            if weight > 0.0 {
                weights[cell(y, rows) * columns + cell(x, columns)] += weight;
                fixations += 1;
            }
        }
    }
    let reach = 3 * CELLS_PER_DEGREE as i32;
    let bell = |cell: i32| (-0.5 * (f64::from(cell) / CELLS_PER_DEGREE).powi(2)).exp() as f32;
    let blurred = grid.filter(&(-reach..=reach).map(bell).collect::<Vec<_>>(), 1);
    let peak = blurred.values().iter().fold(f32::MIN_POSITIVE, |peak, &value| peak.max(value));
    Heatmap {
        columns: columns as u32,
        rows: rows as u32,
        values: blurred.values().iter().map(|value| (value / peak * 255.0).round() as u8).collect(),
        trials: trials.len() as u32,
        fixations,
    }
}
