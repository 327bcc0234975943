//! Graph-based visual saliency (Harel, Koch and Perona, NIPS 2006), with its authors' defaults:
//! maps of 32 cells on the long side, from three pyramid levels of colour, intensity and
//! orientation, and for video also flicker and motion.

use super::{Grid, gabor};

const MAP_CELLS: f32 = 32.0;
const PYRAMID_KERNEL: [f32; 6] = [0.03125, 0.15625, 0.3125, 0.3125, 0.15625, 0.03125];
/// A Gaussian with a sigma of 0.64 cells.
const BLUR_KERNEL: [f32; 5] = [0.0047, 0.1838, 0.623, 0.1838, 0.0047];
/// The reach of the graph's edges, as a fraction of the map's mean side.
const EDGE_SIGMA: f32 = 0.15;
const BORDER_CELLS: usize = 4;
const GAMMA: f32 = 2.2;
/// A feature map that varies by less than this holds only rounding errors.
const FLAT: f32 = 2e-3;
/// Linear RGB to the DKL axes: luminance, L - M, and S - (L + M).
const DKL_FROM_RGB: [[f32; 3]; 3] =
    [[0.213, 0.707, 0.080], [0.172, -0.122, -0.050], [-0.195, -0.600, 0.795]];

/// A picture at a quarter, an eighth and a sixteenth of its size.
pub struct Pyramid {
    levels: Vec<Level>,
    map_size: (usize, usize),
}

struct Level {
    rgb: [Grid; 3],
    intensity: Grid,
}

impl Pyramid {
    /// From rows of red, green and blue bytes.
    pub fn new(width: usize, height: usize, pixels: &[u8]) -> Self {
        let halve =
            |planes: &[Grid; 3]| planes.each_ref().map(|plane| plane.filter(&PYRAMID_KERNEL, 2));
        let mut rgb = halve(&std::array::from_fn(|channel| {
            Grid::from_fn(width, height, |x, y| {
                f32::from(pixels[(y * width + x) * 3 + channel]) / 255.0
            })
        }));
        let levels = (0..3).map(|_| {
            rgb = halve(&rgb);
            let intensity = rgb[0].zip(&rgb[1], f32::max).zip(&rgb[2], f32::max);
            Level { rgb: rgb.clone(), intensity }
        });
        let cells = |side: usize| {
            ((side as f32 * MAP_CELLS / width.max(height) as f32).round() as usize).max(1)
        };
        Self { levels: levels.collect(), map_size: (cells(width), cells(height)) }
    }

    /// Saliency from colour, intensity and orientation, in arbitrary units.
    pub fn still_saliency(&self) -> Grid {
        self.activate(self.levels.iter().flat_map(|level| {
            let linear = level.rgb.clone().map(|plane| plane.map(|value| value.powf(GAMMA)));
            let colours = DKL_FROM_RGB.map(|weights| {
                let mut axis = linear[0].zip(&linear[1], |r, g| weights[0] * r + weights[1] * g);
                axis.add(&linear[2], weights[2]);
                axis
            });
            let edges = gabor::energies(&level.intensity).map(|energy| fade(&energy, gabor::REACH));
            colours.into_iter().chain([level.intensity.clone()]).chain(edges)
        }))
    }

    /// Saliency from flicker and motion since an earlier frame of the same size, in the units of
    /// [`Self::still_saliency`].
    pub fn moving_saliency(&self, earlier: &Self) -> Grid {
        self.activate(self.levels.iter().zip(&earlier.levels).flat_map(|(now, before)| {
            let (now, before) = (&now.intensity, &before.intensity);
            let motions = [(1, 0), (1, 1), (0, 1), (-1, 1)].map(|step| motion(now, before, step));
            motions.into_iter().chain([now.zip(before, |a, b| (a - b).abs())])
        }))
    }

    /// Whether this picture has so little in common with an earlier one that it is a new shot.
    pub fn is_cut_from(&self, earlier: &Self) -> bool {
        let [a, b] = [self, earlier].map(|pyramid| {
            let coarse = pyramid.levels[2].intensity.resize(8, 6);
            let mean = coarse.mean();
            coarse.map(|value| value - mean)
        });
        let dot = |a: &Grid, b: &Grid| a.zip(b, |a, b| a * b).sum();
        dot(&a, &b) < 0.7 * (dot(&a, &a) * dot(&b, &b)).sqrt()
    }

    fn activate(&self, features: impl Iterator<Item = Grid>) -> Grid {
        let (width, height) = self.map_size;
        let graph = Graph::new(width, height);
        let mut total = Grid::zeros(width, height);
        for feature in features {
            if let Some(activation) = graph.equilibrium(&feature.resize(width, height)) {
                total.add(&activation.map(|value| value * value.sqrt()), 1.0);
            }
        }
        fade(&total, BORDER_CELLS).filter(&BLUR_KERNEL, 1)
    }
}

/// A Reichardt detector: what moved by `step`, against what moved the opposite way.
fn motion(now: &Grid, before: &Grid, step: (isize, isize)) -> Grid {
    Grid::from_fn(now.width(), now.height(), |x, y| {
        let x2 = x.saturating_add_signed(step.0).min(now.width() - 1);
        let y2 = y.saturating_add_signed(step.1).min(now.height() - 1);
        (now.at(x2, y2) * before.at(x, y) - now.at(x, y) * before.at(x2, y2)).abs()
    })
}

fn fade(map: &Grid, border: usize) -> Grid {
    let ramp = |cell: usize, cells: usize| {
        let inward = cell.min(cells - 1 - cell) + 1;
        (inward as f32 / (border.min(cells / 2) + 1) as f32).min(1.0)
    };
    Grid::from_fn(map.width(), map.height(), |x, y| {
        map.at(x, y) * ramp(x, map.width()) * ramp(y, map.height())
    })
}

/// The fully connected graph over a map's cells.
struct Graph {
    /// Nearness by offset, with no offset in the middle.
    nearness: Grid,
}

impl Graph {
    fn new(width: usize, height: usize) -> Self {
        let sigma = EDGE_SIGMA * (width + height) as f32 / 2.0;
        let nearness = Grid::from_fn(2 * width - 1, 2 * height - 1, |x, y| {
            let squared = x.abs_diff(width - 1).pow(2) + y.abs_diff(height - 1).pow(2);
            (-(squared as f32) / (2.0 * sigma * sigma)).exp()
        });
        Self { nearness }
    }

    /// Where a walk settles that prefers near and dissimilar cells. The weights are symmetric, so
    /// that is each cell's share of all weight, with no need to iterate.
    fn equilibrium(&self, map: &Grid) -> Option<Grid> {
        let (width, height) = (map.width(), map.height());
        if map.values().iter().all(|value| (value - map.at(0, 0)).abs() < FLAT) {
            return None;
        }
        let mut weights = Grid::zeros(width, height);
        for (y, sums) in weights.values_mut().chunks_exact_mut(width).enumerate() {
            for other_y in 0..height {
                let nearness = self.nearness.row(y + height - 1 - other_y);
                for (other_x, other) in map.row(other_y).iter().enumerate() {
                    let cells = map.row(y).iter().zip(&nearness[width - 1 - other_x..]);
                    for (sum, (value, near)) in sums.iter_mut().zip(cells) {
                        *sum += (value - other).abs() * near;
                    }
                }
            }
        }
        let total = weights.sum();
        Some(weights.map(|weight| weight / total))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::StimulusPoint;

    fn picture(squares: &[((usize, usize), [u8; 3])]) -> Pyramid {
        let pixel = |x: usize, y: usize| {
            let inside =
                squares.iter().find(|(at, _)| x.abs_diff(at.0) < 12 && y.abs_diff(at.1) < 12);
            inside.map_or([90; 3], |(_, colour)| *colour)
        };
        let pixels: Vec<u8> = (0..320 * 200).flat_map(|i| pixel(i % 320, i / 320)).collect();
        Pyramid::new(320, 200, &pixels)
    }

    fn peak(map: &Grid) -> StimulusPoint {
        let cells = map.values().iter().enumerate();
        map.cell_centre(cells.max_by(|a, b| a.1.total_cmp(b.1)).unwrap().0)
    }

    #[test]
    fn the_equilibrium_is_that_of_the_iterated_chain() {
        let map = Grid::from_fn(6, 4, |x, y| ((x * 5 + y * 3) % 7) as f32);
        let weight = |i: usize, j: usize| {
            let squared = (i % 6).abs_diff(j % 6).pow(2) + (i / 6).abs_diff(j / 6).pow(2);
            (map.values()[i] - map.values()[j]).abs()
                * (-(squared as f32) / (2.0 * 0.75 * 0.75)).exp()
        };
        let out: Vec<f32> = (0..24).map(|i| (0..24).map(|j| weight(i, j)).sum()).collect();
        let mut mass = vec![1.0 / 24.0; 24];
        for _ in 0..500 {
            mass =
                (0..24).map(|j| (0..24).map(|i| mass[i] * weight(i, j) / out[i]).sum()).collect();
        }
        let direct = Graph::new(6, 4).equilibrium(&map).unwrap();
        assert!(direct.values().iter().zip(mass).all(|(a, b)| (a - b).abs() < 1e-4));
    }

    #[test]
    fn a_red_square_on_grey_stands_out() {
        let saliency = picture(&[((240, 60), [230, 20, 20])]).still_saliency();
        assert!(peak(&saliency).distance(StimulusPoint::new(0.75, 0.3)) < 0.06);
    }

    #[test]
    fn of_two_like_squares_the_moving_one_stands_out() {
        let frame = |x| picture(&[((240, 100), [250; 3]), ((x, 100), [250; 3])]);
        let saliency = frame(84).moving_saliency(&frame(76));
        assert!(peak(&saliency).distance(StimulusPoint::new(0.25, 0.5)) < 0.08);
    }

    #[test]
    fn a_blank_or_tiny_picture_has_no_saliency() {
        assert_eq!(picture(&[]).still_saliency().sum(), 0.0);
        assert_eq!(Pyramid::new(1, 1, &[9; 3]).still_saliency().sum(), 0.0);
    }
}
