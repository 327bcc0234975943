//! What the eye model sees of an eye. The tracker and the training data both cut it here.

use tacit_gaze::attention::Grid;

use crate::crop::Crop;
use crate::{Frame, Point};

/// An interpolated sample stands for a square of at most this many pixels' width.
const PIXELS_PER_SAMPLE: f32 = 1.5;
const MAX_SAMPLES: f32 = 3.0;
/// Brightness and contrast are evened out over a Gaussian with this sigma, in cells.
const AROUND_CELLS: f32 = 2.5;
const CONTRAST: f32 = 32.0;

/// The half of the face that an eye is in, as the image shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

/// A level view of one eye, centred between its corners, and mirrored where that puts the nose
/// on its right.
#[derive(Clone, Copy, Debug)]
pub struct EyeView(Crop);

impl EyeView {
    pub const COLUMNS: usize = 48;
    pub const ROWS: usize = 32;
    /// In corner distances.
    pub const WIDTH: f32 = 1.7;
    pub const HEIGHT: f32 = Self::WIDTH * Self::ROWS as f32 / Self::COLUMNS as f32;

    /// The view of the eye with these corners, from the image's left.
    pub fn new([left, right]: [Point; 2], side: Side) -> Self {
        let crop = Crop::new((left + right) / 2.0, (right - left) * Self::WIDTH);
        Self(if side == Side::Left { crop } else { crop.mirrored() })
    }

    /// Grey cells row by row, around 128 however the eye is lit. `None` for an unreadable frame.
    pub fn picture(&self, frame: &Frame) -> Option<Vec<u8>> {
        if !frame.is_readable() {
            return None;
        }
        let cell_px = self.0.side_px() / Self::COLUMNS as f32;
        let samples = (cell_px / PIXELS_PER_SAMPLE).ceil().clamp(1.0, MAX_SAMPLES) as usize;
        let (columns, rows) = (Self::COLUMNS * samples, Self::ROWS * samples);
        let (across, down) = (self.0.across / columns as f32, self.0.down / columns as f32);
        let first =
            self.0.centre - (across * (columns - 1) as f32 + down * (rows - 1) as f32) / 2.0;
        let mut cells = Grid::zeros(Self::COLUMNS, Self::ROWS);
        for y in 0..rows {
            let mut point = first + down * y as f32;
            for cell in &mut cells.values_mut()[y / samples * Self::COLUMNS..][..Self::COLUMNS] {
                for _ in 0..samples {
                    *cell += frame.grey(point);
                    point += across;
                }
            }
        }
        let even = cells.evened_out(&Grid::gaussian(AROUND_CELLS));
        Some(even.values().iter().map(|cell| (128.5 + CONTRAST * cell) as u8).collect())
    }

    /// A pair of angles along the image's axes, turned and mirrored into this view's.
    pub fn view_from_image(&self, angles: Point) -> Point {
        Point::new(self.0.across.dot(&angles), self.0.down.dot(&angles)) / self.0.side_px()
    }

    pub fn image_from_view(&self, angles: Point) -> Point {
        (self.0.across * angles.x + self.0.down * angles.y) / self.0.side_px()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The view of a frame with one white spot.
    fn spot_cell(view: EyeView, spot: Point) -> (usize, usize) {
        let shade = |i: usize| {
            let distance =
                (Point::new((i % 200) as f32 + 0.5, (i / 200) as f32 + 0.5) - spot).norm();
            [(250.0 - 60.0 * distance).max(40.0) as u8; 3]
        };
        let data: Vec<u8> = (0..200 * 200).flat_map(shade).collect();
        let picture = view.picture(&Frame::rgb(200, 200, &data)).unwrap();
        let brightest = picture.iter().max().unwrap();
        let index = picture.iter().position(|cell| cell == brightest).unwrap();
        (index % EyeView::COLUMNS, index / EyeView::COLUMNS)
    }

    #[test]
    fn the_inner_corner_is_on_the_right_for_both_eyes_of_a_tilted_head() {
        let corners @ [left, right] = [Point::new(80.0, 90.0), Point::new(120.0, 110.0)];
        for (side, inner) in [(Side::Left, right), (Side::Right, left)] {
            let cell = spot_cell(EyeView::new(corners, side), inner);
            assert!(matches!(cell, (37..=38, 14..=16)), "{cell:?} for {side:?}");
        }
    }

    #[test]
    fn angles_turn_with_the_view_and_come_back() {
        let view = EyeView::new([Point::new(0.0, 0.0), Point::new(30.0, 40.0)], Side::Right);
        let along_the_eye = Point::new(0.3, 0.4);
        assert!((view.view_from_image(along_the_eye) - Point::new(-0.5, 0.0)).norm() < 1e-6);
        assert!((view.image_from_view(Point::new(-0.5, 0.0)) - along_the_eye).norm() < 1e-6);
    }
}
