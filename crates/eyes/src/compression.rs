//! The marks of JPEG and of video codecs: each block of 8x8 pixels loses its faint waves.

use std::f32::consts::PI;
use std::sync::LazyLock;

use tacit_gaze::attention::Grid;

const SIDE: usize = 8;
type Block = [[f32; SIDE]; SIDE];

/// The discrete cosine transform, and its inverse.
static WAVES: LazyLock<[Block; 2]> = LazyLock::new(|| {
    let wave = |frequency: usize, at: usize| {
        let scale = if frequency == 0 { 1.0 } else { 2.0 } / SIDE as f32;
        scale.sqrt() * (PI * frequency as f32 * (at as f32 + 0.5) / SIDE as f32).cos()
    };
    [block(wave), block(|at, frequency| wave(frequency, at))]
});

fn block(value: impl Fn(usize, usize) -> f32) -> Block {
    std::array::from_fn(|row| std::array::from_fn(|column| value(row, column)))
}

fn product(left: &Block, right: &Block) -> Block {
    let mut product = Block::default();
    for (sums, weights) in product.iter_mut().zip(left) {
        for (weight, row) in weights.iter().zip(right) {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
        }
    }
    product
}

/// Rounds the coarsest waves to `step` grey levels, and finer ones to more. The first block
/// starts `offset` pixels outside the picture.
pub fn compress(picture: &mut Grid, step: f32, offset: [usize; 2]) {
    let [forward, back] = &*WAVES;
    let (width, height) = (picture.width(), picture.height());
    let steps = block(|row, column| step * (1.0 + 0.45 * (row + column) as f32));
    for top in (0..height + offset[1]).step_by(SIDE) {
        for left in (0..width + offset[0]).step_by(SIDE) {
            let x = |column: usize| (left + column).saturating_sub(offset[0]).min(width - 1);
            let y = |row: usize| (top + row).saturating_sub(offset[1]).min(height - 1);
            let pixels = block(|row, column| picture.at(x(column), y(row)));
            let waves = product(&product(forward, &pixels), back);
            let rounded = block(|row, column| {
                let (wave, step) = (waves[row][column], steps[row][column]);
                (wave / step + 0.5_f32.copysign(wave)) as i32 as f32 * step
            });
            for (row, pixels) in product(&product(back, &rounded), forward).iter().enumerate() {
                for (column, &pixel) in pixels.iter().enumerate() {
                    picture.values_mut()[y(row) * width + x(column)] = pixel;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faint_detail_is_lost_and_a_strong_edge_stays() {
        let edge = Grid::from_fn(16, 16, |x, _| if x < 8 { 40.0 } else { 200.0 });
        let mut picture = Grid::from_fn(16, 16, |x, y| edge.at(x, y) + [2.0, -2.0][(x + y) % 2]);
        compress(&mut picture, 8.0, [0, 0]);
        assert!(picture.zip(&edge, |a, b| (a - b).abs()).values().iter().all(|&miss| miss < 0.1));
    }
}
