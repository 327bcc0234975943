//! What changes from frame to frame.

use tacit_vision::{Point, Side};

use crate::cover::Cover;

/// Angles are from the line between the eye and the camera: towards the image's right, and down.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub gaze_rad: Point,
    /// Where the nose points.
    pub head_rad: Point,
    /// Clockwise in the image.
    pub roll_rad: f32,
    /// How many millimetres the upper lid and the lower are above where the gaze puts them.
    pub lids_lift: [f32; 2],
    /// Which eye is photographed.
    pub side: Side,
    pub cover: Option<Cover>,
}

impl Moment {
    /// The same moment in a mirror, where it is the other eye's.
    pub(crate) fn mirrored(self) -> Self {
        Self {
            gaze_rad: mirrored(self.gaze_rad),
            head_rad: mirrored(self.head_rad),
            roll_rad: -self.roll_rad,
            side: if self.side == Side::Left { Side::Right } else { Side::Left },
            ..self
        }
    }
}

pub(crate) fn mirrored(point: Point) -> Point {
    Point::new(-point.x, point.y)
}
