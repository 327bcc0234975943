//! Soft edges and textures. Like all code that runs for each ray, they are inlined and free of
//! calls and tables, so that the compiler can trace many rays at once.

/// Keeps a value between 0 and 1.
#[inline(always)]
pub fn unit(value: f32) -> f32 {
    let value = if value < 1.0 { value } else { 1.0 };
    positive(value)
}

#[inline(always)]
pub fn positive(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

/// [`positive`] with its corner rounded off over about `width`.
#[inline(always)]
pub fn softly_positive(value: f32, width: f32) -> f32 {
    0.5 * (value + (value * value + width * width).sqrt())
}

#[inline(always)]
pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Rises smoothly from 0 at `-reach` to 1 at `reach`.
#[inline(always)]
pub fn edge(distance: f32, reach: f32) -> f32 {
    let share = unit(0.5 + distance * (0.5 / reach));
    share * share * (3.0 - 2.0 * share)
}

/// Falls smoothly from 1 at no distance to 0 at `reach`.
#[inline(always)]
pub fn bump(distance: f32, reach: f32) -> f32 {
    let share = distance * (1.0 / reach);
    let left = positive(1.0 - share * share);
    left * left
}

/// A number from -1 to 1 that looks unrelated to those of other keys.
#[inline(always)]
pub fn scatter(key: u32) -> f32 {
    let key = (key ^ (key >> 15)).wrapping_mul(0x2c1b_3c6d);
    let key = (key ^ (key >> 13)).wrapping_mul(0x297a_2d39);
    key as i32 as f32 / i32::MAX as f32
}

/// A smooth pattern from -1 to 1, with blotches of size 1.
#[inline(always)]
pub fn blotches(x: f32, y: f32, seed: u32) -> f32 {
    const STEPS: [u32; 2] = [0x9e37_79b1, 0x85eb_ca77];
    let ((column, right), (row, down)) = (cell(x), cell(y));
    let key = column.wrapping_mul(STEPS[0]).wrapping_add(row.wrapping_mul(STEPS[1]));
    let above = key.wrapping_add(seed);
    let below = above.wrapping_add(STEPS[1]);
    mix(
        mix(scatter(above), scatter(above.wrapping_add(STEPS[0])), right),
        mix(scatter(below), scatter(below.wrapping_add(STEPS[0])), right),
        down,
    )
}

/// A number for the whole unit that a value is in, and the eased way through it.
#[inline(always)]
fn cell(value: f32) -> (u32, f32) {
    /// At this size a float holds only whole numbers, so adding it rounds.
    const WHOLE: f32 = 12_582_912.0;
    let rounded = (value - 0.5) + WHOLE;
    (rounded.to_bits(), edge(value - (rounded - WHOLE) - 0.5, 0.5))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blotches_vary_without_jumps() {
        let line: Vec<_> = (-900..900).map(|i| blotches(i as f32 / 100.0, -2.3, 7)).collect();
        assert!(line.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.04));
        assert!(line.iter().any(|&value| value > 0.3) && line.iter().any(|&value| value < -0.3));
    }
}
