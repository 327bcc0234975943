//! Edge energy by orientation, for [`super::gbvs`].

use std::f32::consts::FRAC_PI_4;

use super::Grid;

/// How far a filter reaches from its middle.
pub(super) const REACH: usize = 13;
const SIGMA_ACROSS: f32 = 2.0;
const SIGMA_ALONG: f32 = 4.0;
/// Radians a pixel: a period of pi pixels.
const FREQUENCY: f32 = 2.0;
/// Taps where the envelope is fainter than this cost time and change nothing.
const FAINT: f32 = 0.04;

/// A tap and its mirror image through the middle, which the even filter adds and the odd one
/// subtracts.
struct TapPair {
    x: isize,
    y: isize,
    even: f32,
    odd: f32,
}

fn taps(angle_rad: f32) -> Vec<TapPair> {
    let (sin, cos) = angle_rad.sin_cos();
    let reach = REACH as isize;
    let half_plane = (0..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x, y)));
    half_plane
        .filter(|&(x, y)| y > 0 || x > 0)
        .filter_map(|(x, y)| {
            let across = x as f32 * cos + y as f32 * sin;
            let along = y as f32 * cos - x as f32 * sin;
            let envelope =
                (-0.5 * ((across / SIGMA_ACROSS).powi(2) + (along / SIGMA_ALONG).powi(2))).exp();
            let (odd, even) = (FREQUENCY * across).sin_cos();
            (envelope > FAINT).then_some(TapPair {
                x,
                y,
                even: envelope * even,
                odd: envelope * odd,
            })
        })
        .collect()
}

/// The response to edges at 0, 45, 90 and 135 degrees. Flat areas give none.
pub(super) fn energies(image: &Grid) -> [Grid; 4] {
    let (width, height) = (image.width(), image.height());
    let padded = Grid::from_fn(width + 2 * REACH, height + 2 * REACH, |x, y| {
        image.at(x.saturating_sub(REACH).min(width - 1), y.saturating_sub(REACH).min(height - 1))
    });
    let shifted = |y: usize, dx: isize, dy: isize| {
        &padded.row((y + REACH).wrapping_add_signed(dy))[REACH.wrapping_add_signed(dx)..][..width]
    };
    std::array::from_fn(|orientation| {
        let taps = taps(orientation as f32 * FRAC_PI_4);
        let middle = -2.0 * taps.iter().map(|tap| tap.even).sum::<f32>();
        let mut energy = Grid::zeros(width, height);
        let mut odd = vec![0.0; width];
        for (y, even) in energy.values_mut().chunks_exact_mut(width).enumerate() {
            even.iter_mut().zip(image.row(y)).for_each(|(even, value)| *even = middle * value);
            odd.fill(0.0);
            for tap in &taps {
                let pairs = shifted(y, tap.x, tap.y).iter().zip(shifted(y, -tap.x, -tap.y));
                for ((even, odd), (a, b)) in even.iter_mut().zip(&mut odd).zip(pairs) {
                    *even += tap.even * (a + b);
                    *odd += tap.odd * (a - b);
                }
            }
            even.iter_mut().zip(&odd).for_each(|(even, odd)| *even = even.abs() + odd.abs());
        }
        energy
    })
}
