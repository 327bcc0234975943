//! Cuts the coarse grey picture of an eye.

use tacit_gaze::sample::{EyeGrid, GRID_COLUMNS, GRID_ROWS, GRID_WIDTH, eye_grid};

use crate::{Frame, Point};

const MAX_SAMPLES: f32 = 10.0;

/// The grid between two corners. Each cell is the mean over its area, so that the grid changes
/// smoothly as the eye moves by less than a pixel.
pub fn cut(frame: &Frame, [left, right]: [Point; 2]) -> EyeGrid {
    let centre = (left + right) / 2.0;
    let across = (right - left) * GRID_WIDTH / GRID_COLUMNS as f32;
    let down = Point::new(-across.y, across.x);
    let samples = across.norm().ceil().clamp(2.0, MAX_SAMPLES) as usize;
    let offset = |cell: usize, sample: usize, cells: usize| {
        cell as f32 + (sample as f32 + 0.5) / samples as f32 - cells as f32 / 2.0
    };
    let cell = |row, column| {
        let mut sum = 0.0;
        for y in 0..samples {
            let line = centre + down * offset(row, y, GRID_ROWS);
            for x in 0..samples {
                sum += frame.grey(line + across * offset(column, x, GRID_COLUMNS));
            }
        }
        sum / (samples * samples) as f32
    };
    eye_grid(std::array::from_fn(|row| std::array::from_fn(|column| cell(row, column))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid_of(shade: impl Fn(usize, usize) -> u8, corners: [Point; 2]) -> EyeGrid {
        let data: Vec<u8> = (0..200 * 200).flat_map(|i| [shade(i % 200, i / 200); 3]).collect();
        cut(&Frame::rgb(200, 200, &data), corners)
    }

    #[test]
    fn light_and_a_turned_head_leave_the_grid_alone() {
        let level = [Point::new(70.0, 100.0), Point::new(130.0, 100.0)];
        let upright = [Point::new(100.0, 70.0), Point::new(100.0, 130.0)];
        let bright = grid_of(|x, _| x as u8, level);
        let dim_and_turned = grid_of(|_, y| y as u8 / 2, upright);
        assert!(bright[0][0] < 120 && bright[0][GRID_COLUMNS - 1] > 130);
        for (a, b) in bright.as_flattened().iter().zip(dim_and_turned.as_flattened()) {
            assert!(a.abs_diff(*b) <= 4);
        }
    }
}
