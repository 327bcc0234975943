//! What the camera and the landmark networks give of one eye.

use tacit_vision::{Frame, Plane, Point, YuvRange};

use crate::moment::mirrored;

/// The part of a grey camera frame that is around an eye.
#[derive(Clone, Debug, PartialEq)]
pub struct Photo {
    pub width: usize,
    pub pixels: Vec<u8>,
    /// From the image's left, and as far off as a tracker finds them.
    pub corners: [Point; 2],
    /// Where the nose points, as far off as a tracker finds it.
    pub head_rad: Point,
}

impl Photo {
    pub fn frame(&self) -> Frame<'_> {
        let luma = Plane { data: &self.pixels, stride: self.width, step: 1 };
        let colourless = Plane { data: &[128], stride: 0, step: 0 };
        let height = self.pixels.len() / self.width;
        Frame::yuv(self.width, height, [luma, colourless, colourless], YuvRange::Full)
    }

    pub(crate) fn mirrored(mut self) -> Self {
        self.pixels.chunks_mut(self.width).for_each(<[u8]>::reverse);
        let [left, right] = self.corners.map(|at| Point::new(self.width as f32 - at.x, at.y));
        Self { corners: [right, left], head_rad: mirrored(self.head_rad), ..self }
    }
}
