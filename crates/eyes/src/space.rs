//! Directions and turns. These are plain numbers, which the compiler can work on side by side.

use tacit_vision::Point;

#[derive(Clone, Copy, Debug)]
pub struct Vector {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vector {
    pub const TO_CAMERA: Self = Self::new(0.0, 0.0, 1.0);

    #[inline(always)]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// The direction that leans from z by the length of these angles, and towards them.
    pub fn towards(angles_rad: Point) -> Self {
        let lean = angles_rad.norm().max(1e-6);
        let side = angles_rad * (lean.sin() / lean);
        Self::new(side.x, side.y, lean.cos())
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn moved(self, direction: Self, by: f32) -> Self {
        Self::new(self.x + direction.x * by, self.y + direction.y * by, self.z + direction.z * by)
    }

    #[inline(always)]
    pub fn scaled(self, by: f32) -> Self {
        Self::new(self.x * by, self.y * by, self.z * by)
    }

    #[inline(always)]
    pub fn normalised(self) -> Self {
        self.scaled(1.0 / self.dot(self).sqrt())
    }
}

/// The head's axes, in the sight's.
#[derive(Clone, Copy, Debug)]
pub struct Turn([Vector; 3]);

impl Turn {
    /// A head that is tilted clockwise by `roll_rad`, with its nose [`Vector::towards`] the angles.
    pub fn new(angles_rad: Point, roll_rad: f32) -> Self {
        let nose = Vector::towards(angles_rad);
        let halfway = nose.moved(Vector::TO_CAMERA, 1.0);
        let lean = |axis: Vector| axis.moved(halfway, -axis.dot(nose) / halfway.z);
        let (sin, cos) = roll_rad.sin_cos();
        Self([lean(Vector::new(cos, sin, 0.0)), lean(Vector::new(-sin, cos, 0.0)), nose])
    }

    #[inline(always)]
    pub fn head_from_sight(&self, vector: Vector) -> Vector {
        Vector::new(self.0[0].dot(vector), self.0[1].dot(vector), self.0[2].dot(vector))
    }

    #[inline(always)]
    pub fn sight_from_head(&self, vector: Vector) -> Vector {
        self.0[0].scaled(vector.x).moved(self.0[1], vector.y).moved(self.0[2], vector.z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_points_the_nose_and_can_be_undone() {
        let turn = Turn::new(Point::new(0.3, -0.4), 0.2);
        let nose = turn.sight_from_head(Vector::new(0.0, 0.0, 1.0));
        assert!((nose.z - 0.5_f32.cos()).abs() < 1e-6 && (nose.x / nose.y + 0.75).abs() < 1e-6);
        let there = Vector::new(1.0, 2.0, 3.0);
        let miss = turn.head_from_sight(turn.sight_from_head(there)).moved(there, -1.0);
        assert!(miss.dot(miss) < 1e-10);
    }
}
