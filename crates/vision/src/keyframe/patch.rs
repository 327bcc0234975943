//! Follows a patch of one frame into later ones, to a fraction of a pixel (Lucas and Kanade 1981).

use nalgebra::Matrix2;

use crate::{Frame, Point};

const ITERATIONS: usize = 3;
/// Keeps an edge from sliding along itself, as a share of the patch's contrast.
const DAMPING: f32 = 0.02;
/// The mean change that a shift may leave unexplained, over the brightness.
const MAX_CHANGE: f32 = 0.08;
/// In its reach. Further than this, a patch is lost.
const MAX_MOVED: f32 = 2.0;

pub struct Patch {
    spots: Vec<Spot>,
    reach_px: f32,
    /// Of the spots' normal equations. A blank patch has none.
    inverse: Option<Matrix2<f32>>,
    max_unexplained: f32,
}

struct Spot {
    place: Point,
    grey: f32,
    gradient: Point,
}

impl Patch {
    /// The patch at `places`, which is best followed within `reach_px`.
    pub fn new(frame: &Frame, places: impl Iterator<Item = Point>, reach_px: f32) -> Self {
        let step_px = reach_px.max(1.0);
        let spot = |place: Point| {
            let slope = |step: Point| {
                (frame.grey(place + step) - frame.grey(place - step)) / (2.0 * step_px)
            };
            let gradient = Point::new(slope(Point::x() * step_px), slope(Point::y() * step_px));
            Spot { place, grey: frame.grey(place), gradient }
        };
        let spots: Vec<_> = places.map(spot).collect();
        let normal: Matrix2<f32> =
            spots.iter().map(|spot| spot.gradient * spot.gradient.transpose()).sum();
        let inverse = (normal + Matrix2::identity() * DAMPING * normal.trace()).try_inverse();
        let max_unexplained = MAX_CHANGE * spots.iter().map(|spot| spot.grey).sum::<f32>();
        Self { spots, reach_px, inverse, max_unexplained }
    }

    /// Its shift in `frame`, and how many times its reach that is from `guess`, unless it is lost.
    pub fn follow(&self, frame: &Frame, guess: Point) -> Option<(Point, f32)> {
        let spots = || self.spots.iter();
        let inverse = self.inverse?;
        let change = |spot: &Spot, shift: Point| frame.grey(spot.place + shift) - spot.grey;
        let mut shift = guess;
        for _ in 0..ITERATIONS {
            shift -=
                inverse * spots().map(|spot| spot.gradient * change(spot, shift)).sum::<Point>();
        }
        let unexplained: f32 = spots().map(|spot| change(spot, shift).abs()).sum();
        let moved = (shift - guess).norm() / self.reach_px;
        (moved < MAX_MOVED && unexplained < self.max_unexplained).then_some((shift, moved))
    }
}

/// The middles of `columns` by `rows` cells that cover a square from -1 to 1.
pub fn lattice(columns: usize, rows: usize) -> impl Iterator<Item = Point> {
    let middle = |cell: usize, cells: usize| (2 * cell + 1) as f32 / cells as f32 - 1.0;
    (0..rows * columns)
        .map(move |cell| Point::new(middle(cell % columns, columns), middle(cell / columns, rows)))
}
