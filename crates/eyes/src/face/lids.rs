//! The lids: two arches between the eye's corners, which follow the gaze.

use tacit_vision::Point;

use crate::random::Random;
use crate::shapes::{edge, mix, unit};
use crate::space::Vector;

#[derive(Clone, Copy, Debug)]
struct Arch {
    height: f32,
    /// Above 1 the peak lies towards the nose.
    skew: f32,
    /// From 0, an almond's pointed ends, to 1, an ellipse's round ones.
    roundness: f32,
}

impl Arch {
    #[inline(always)]
    fn at(&self, along: f32) -> f32 {
        let along = along / (along + self.skew * (1.0 - along));
        let parabola = 4.0 * along * (1.0 - along);
        self.height * mix(parabola, parabola.sqrt(), self.roundness)
    }
}

#[derive(Clone, Copy, Debug)]
struct Lid {
    /// While the eye looks straight ahead.
    rest: Arch,
    mm_per_rad_down: f32,
    skew_per_rad_inwards: f32,
}

impl Lid {
    fn arch(&self, height: f32, gaze: Vector) -> Arch {
        let skew = self.rest.skew * (self.skew_per_rad_inwards * gaze.x).exp();
        Arch { height, skew, ..self.rest }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Lids {
    /// The outer corner, then the inner.
    pub corners: [Point; 2],
    upper: Lid,
    lower: Lid,
}

impl Lids {
    /// A `fold` of 1 is an epicanthic one; a `size` below 1 is a child's.
    pub fn new(random: &mut Random, fold: f32, size: f32) -> Self {
        let outer = Point::new(-random.between(11.3, 15.0), random.between(0.2, 4.2) - fold);
        let inner = Point::new(random.between(12.0, 16.5) - fold, random.between(2.0, 5.2));
        let upper = Lid {
            rest: Arch {
                height: random.between(5.8, 9.6) - 0.8 * fold,
                skew: random.scale(0.75, 1.55),
                roundness: random.between(-0.1, 0.6) + 0.2 * fold,
            },
            mm_per_rad_down: random.between(7.0, 12.0),
            skew_per_rad_inwards: random.between(0.3, 1.4),
        };
        let lower = Lid {
            rest: Arch {
                height: random.between(1.2, 3.8) - 0.4 * fold,
                skew: random.scale(0.55, 1.15),
                roundness: random.between(-0.3, 0.4),
            },
            mm_per_rad_down: random.between(2.0, 6.0),
            skew_per_rad_inwards: random.between(0.0, 0.7),
        };
        Self { corners: [outer * size, inner * size], upper, lower }
    }

    /// The gap for a gaze in the head's axes. `widening` lifts the upper lid by that many
    /// millimetres, and `squint` the lower.
    pub fn open(&self, gaze: Vector, widening: f32, squint: f32) -> Opening {
        let lower =
            (self.lower.rest.height + self.lower.mm_per_rad_down * gaze.y - squint).max(0.3);
        let upper = self.upper.rest.height - self.upper.mm_per_rad_down * gaze.y + widening;
        let [outer, inner] = self.corners;
        Opening {
            outer: Vector::new(outer.x, outer.y, 0.0),
            span: Vector::new(inner.x - outer.x, inner.y - outer.y, 0.0),
            upper: self.upper.arch(upper.max(3.5 - lower), gaze),
            lower: self.lower.arch(lower, gaze),
        }
    }
}

/// The lids at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Opening {
    outer: Vector,
    span: Vector,
    upper: Arch,
    lower: Arch,
}

/// Where a point of the skin lies against the lids.
#[derive(Clone, Copy)]
pub struct Place {
    /// From 0 at the outer corner to 1 at the inner.
    pub along: f32,
    /// How far above the line between the corners.
    pub above_corners: f32,
    pub above_upper: f32,
    pub below_lower: f32,
}

impl Opening {
    /// With the upper lid down, but for a slit of this height.
    pub fn shut(self, slit: f32) -> Self {
        Self { upper: Arch { height: slit - self.lower.height, ..self.lower }, ..self }
    }

    #[inline(always)]
    pub fn place(&self, point: Vector) -> Place {
        let along = (point.x - self.outer.x) * (1.0 / self.span.x);
        let above_corners = self.outer.y + self.span.y * along - point.y;
        Place {
            along,
            above_corners,
            above_upper: above_corners - self.upper.at(unit(along)),
            below_lower: -above_corners - self.lower.at(unit(along)),
        }
    }
}

impl Place {
    /// 1 where the eyeball shows.
    #[inline(always)]
    pub fn openness(&self) -> f32 {
        edge(-self.above_upper, 0.55)
            * edge(-self.below_lower, 0.55)
            * edge(-self.above_upper - self.below_lower - 0.4, 0.4)
    }
}
