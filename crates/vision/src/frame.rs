//! A camera image in the format it came in. Only the pixels that are looked at get converted.

use crate::Point;

/// The order of a pixel's bytes.
#[derive(Clone, Copy, Debug)]
pub enum Packing {
    Rgb,
    Rgba,
    Bgra,
}

/// Whether black and white are 16 and 235, as in most video, or 0 and 255.
#[derive(Clone, Copy, Debug)]
pub enum YuvRange {
    Limited,
    Full,
}

/// One channel's bytes.
#[derive(Clone, Copy)]
pub struct Plane<'a> {
    pub data: &'a [u8],
    /// Bytes from one row to the next.
    pub stride: usize,
    /// Bytes from one pixel to the next.
    pub step: usize,
}

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    width: usize,
    height: usize,
    planes: [Plane<'a>; 3],
    /// Set when the planes are luma and two of chroma at half the size; else they are RGB.
    yuv: Option<YuvRange>,
    /// How many quarter turns anticlockwise the stored picture needs to be upright. All points
    /// are in the upright one.
    turns: u8,
}

/// The four pixels around a point.
struct Between {
    x: usize,
    y: usize,
    right: f32,
    down: f32,
}

impl Between {
    /// For a plane of at least 2x2 pixels.
    #[inline(always)]
    fn new(point: Point, width: usize, height: usize) -> Self {
        let axis = |at: f32, size: usize| {
            let at = (at - 0.5).clamp(0.0, size as i32 as f32 - 1.001);
            let whole = at as i32;
            (whole as usize, at - whole as f32)
        };
        let ((x, right), (y, down)) = (axis(point.x, width), axis(point.y, height));
        Self { x, y, right, down }
    }

    #[inline(always)]
    fn read(&self, plane: &Plane) -> f32 {
        let start = self.y * plane.stride + self.x * plane.step;
        let row = |start: usize| {
            let left = f32::from(plane.data[start]);
            left + (f32::from(plane.data[start + plane.step]) - left) * self.right
        };
        let above = row(start);
        above + (row(start + plane.stride) - above) * self.down
    }
}

impl<'a> Frame<'a> {
    const SIDES: std::ops::RangeInclusive<usize> = 4..=16_384;

    /// Three bytes a pixel, row after row.
    pub fn rgb(width: usize, height: usize, data: &'a [u8]) -> Self {
        Self::packed(width, height, Packing::Rgb, data)
    }

    /// Whole pixels, row after row.
    pub fn packed(width: usize, height: usize, packing: Packing, data: &'a [u8]) -> Self {
        let (step, offsets) = match packing {
            Packing::Rgb => (3, [0, 1, 2]),
            Packing::Rgba => (4, [0, 1, 2]),
            Packing::Bgra => (4, [2, 1, 0]),
        };
        let plane =
            |at| Plane { data: data.get(at..).unwrap_or_default(), stride: width * step, step };
        Self { width, height, planes: offsets.map(plane), yuv: None, turns: 0 }
    }

    /// Y, U and V with 4:2:0 subsampling, as in I420 and NV12.
    pub fn yuv(width: usize, height: usize, planes: [Plane<'a>; 3], range: YuvRange) -> Self {
        Self { width, height, planes, yuv: Some(range), turns: 0 }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub(crate) fn turned(self, turns: u8) -> Self {
        Self { turns: turns % 4, ..self }
    }

    #[inline(always)]
    pub(crate) fn size(&self) -> Point {
        let stored = Point::new(self.width as f32, self.height as f32);
        if self.turns.is_multiple_of(2) { stored } else { stored.yx() }
    }

    #[inline(always)]
    fn stored(&self, point: Point) -> Point {
        if self.turns == 0 {
            return point;
        }
        let back = self.size() - point;
        match self.turns {
            1 => Point::new(back.y, point.x),
            2 => back,
            _ => Point::new(point.y, back.x),
        }
    }

    /// Whether its bytes cover its size. No pixel of any other frame may be read.
    pub(crate) fn is_readable(&self) -> bool {
        let covers = |(index, plane): (usize, &Plane)| {
            let shrink = if index > 0 && self.yuv.is_some() { 2 } else { 1 };
            let last = |size: usize, step: usize| (size / shrink - 1).saturating_mul(step);
            last(self.height, plane.stride).saturating_add(last(self.width, plane.step))
                < plane.data.len()
        };
        Self::SIDES.contains(&self.width)
            && Self::SIDES.contains(&self.height)
            && self.planes.iter().enumerate().all(covers)
    }

    #[inline(always)]
    pub(crate) fn contains(&self, point: Point) -> bool {
        let size = self.size();
        (0.0..size.x).contains(&point.x) && (0.0..size.y).contains(&point.y)
    }

    /// Red, green and blue from 0 to 255, interpolated; black outside the frame.
    #[inline(always)]
    pub(crate) fn colour(&self, point: Point) -> [f32; 3] {
        if !self.contains(point) {
            return [0.0; 3];
        }
        let ([first, second, third], point) = (&self.planes, self.stored(point));
        let at = Between::new(point, self.width, self.height);
        let Some(range) = self.yuv else {
            return [at.read(first), at.read(second), at.read(third)];
        };
        let luma = range.luma(at.read(first));
        let at = Between::new(point * 0.5, self.width / 2, self.height / 2);
        let (u, v) = (range.chroma(at.read(second)), range.chroma(at.read(third)));
        // BT.601, which webcams use at every size.
        [luma + 1.402 * v, luma - 0.344 * u - 0.714 * v, luma + 1.772 * u]
    }

    /// Brightness from 0 to 255, interpolated; black outside the frame.
    #[inline(always)]
    pub(crate) fn grey(&self, point: Point) -> f32 {
        match self.yuv {
            Some(range) if self.contains(point) => {
                let at = Between::new(self.stored(point), self.width, self.height);
                range.luma(at.read(&self.planes[0]))
            }
            _ => {
                let [red, green, blue] = self.colour(point);
                0.299 * red + 0.587 * green + 0.114 * blue
            }
        }
    }
}

impl YuvRange {
    #[inline(always)]
    fn luma(self, stored: f32) -> f32 {
        match self {
            Self::Limited => (stored - 16.0) * (255.0 / 219.0),
            Self::Full => stored,
        }
    }

    #[inline(always)]
    fn chroma(self, stored: f32) -> f32 {
        match self {
            Self::Limited => (stored - 128.0) * (255.0 / 224.0),
            Self::Full => stored - 128.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_is_read_exactly_between_pixels() {
        let data: Vec<u8> = (0..16).flat_map(|i| [i % 4 * 10, i / 4 * 20, 7]).collect();
        let colour = Frame::rgb(4, 4, &data).colour(Point::new(1.75, 2.0));
        assert_eq!(colour, [12.5, 30.0, 7.0]);
    }

    #[test]
    fn studio_red_is_red() {
        let (y, uv) = ([81; 16], [90, 240].repeat(4));
        let chroma = |at| Plane { data: &uv[at..], stride: 4, step: 2 };
        let planes = [Plane { data: &y, stride: 4, step: 1 }, chroma(0), chroma(1)];
        let frame = Frame::yuv(4, 4, planes, YuvRange::Limited);
        assert!(frame.is_readable());
        for (found, expected) in frame.colour(Point::new(3.9, 3.9)).iter().zip([255.0, 0.0, 0.0]) {
            assert!((found - expected).abs() < 1.5, "{found}");
        }
    }

    #[test]
    fn too_few_bytes_are_unreadable() {
        assert!(Frame::rgb(4, 4, &[0; 48]).is_readable());
        assert!(!Frame::rgb(4, 4, &[0; 47]).is_readable());
        assert!(!Frame::rgb(0, 0, &[]).is_readable());
    }
}
