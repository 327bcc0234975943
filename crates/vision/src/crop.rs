//! A turned square of the frame, as a network sees it.

use crate::{Frame, Point};

/// An interpolated sample stands for a square of about this many pixels' width.
const PIXELS_PER_SAMPLE: f32 = 2.5;
const MAX_SAMPLES: f32 = 3.0;

#[derive(Clone, Copy, Debug)]
pub struct Crop {
    pub centre: Point,
    /// From its left edge to its right.
    pub across: Point,
    /// From its top edge to its bottom.
    pub down: Point,
}

impl Crop {
    /// A square whose rows run along `across`, and are as long.
    pub fn new(centre: Point, across: Point) -> Self {
        Self { centre, across, down: Point::new(-across.y, across.x) }
    }

    pub fn mirrored(self) -> Self {
        Self { across: -self.across, ..self }
    }

    pub fn side_px(&self) -> f32 {
        self.across.norm()
    }

    /// Where a point given in fractions of the crop lies.
    pub fn image_from_crop(&self, x: f32, y: f32) -> Point {
        self.centre + self.across * (x - 0.5) + self.down * (y - 0.5)
    }

    /// Fills three planes of `side` by `side` with red, green and blue from `black` to 1,
    /// averaging where it shrinks the frame.
    pub fn cut(&self, frame: &Frame, side: usize, black: f32, planes: &mut [f32]) {
        let samples = (self.side_px() / side as f32 / PIXELS_PER_SAMPLE).ceil();
        let samples = samples.clamp(1.0, MAX_SAMPLES) as usize;
        let fine = (side * samples) as f32;
        let weight = (1.0 - black) / 255.0 / (samples * samples) as f32;
        let step = self.across / fine;
        planes.fill(black);
        let (reds, rest) = planes.split_at_mut(side * side);
        let (greens, blues) = rest.split_at_mut(side * side);
        for y in 0..side * samples {
            let mut point = self.image_from_crop(0.5 / fine, (y as f32 + 0.5) / fine);
            let row = y / samples * side..(y / samples + 1) * side;
            let pixels = reds[row.clone()].iter_mut().zip(&mut greens[row.clone()]);
            for ((red, green), blue) in pixels.zip(&mut blues[row]) {
                for _ in 0..samples {
                    let colour = frame.colour(point);
                    *red += colour[0] * weight;
                    *green += colour[1] * weight;
                    *blue += colour[2] * weight;
                    point += step;
                }
            }
        }
    }
}
