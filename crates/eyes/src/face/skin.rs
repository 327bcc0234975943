//! The skin's colour and fine shape: blotches, the lid's crease, bags, brow, lashes and make-up.

use super::lids::Place;
use crate::random::Random;
use crate::shapes::{blotches, bump, edge, positive, unit};
use crate::space::Vector;

/// A darker band along a line.
#[derive(Clone, Copy, Debug)]
struct Band {
    offset: f32,
    reach: f32,
    darkness: f32,
}

impl Band {
    fn new(random: &mut Random, offset: (f32, f32), reach: (f32, f32), darkness: f32) -> Self {
        let offset = random.between(offset.0, offset.1);
        Self { offset, reach: random.between(reach.0, reach.1), darkness }
    }

    #[inline(always)]
    fn at(&self, distance: f32) -> f32 {
        self.darkness * bump(distance - self.offset, self.reach)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Skin {
    pub albedo: f32,
    pub shine: f32,
    seed: u32,
    /// The contrast of large, middling and small blotches.
    mottle: [f32; 3],
    wrinkles: f32,
    crease: Band,
    crease_curve: f32,
    crease_mm_per_rad: f32,
    /// Eye shadow, or a lid that is darker or lighter by nature.
    lid_tint: Band,
    ring: Band,
    bag: f32,
    /// The groove that runs down and out from the inner corner, and how steeply.
    trough: Band,
    trough_slope: f32,
    /// The slope of the skin's broad swellings.
    swelling: f32,
    inner_shade: f32,
    brow: Band,
    brow_curve: f32,
    brow_peak_x: f32,
    upper_lashes: Band,
    lash_droop_per_rad: f32,
    /// How far lashes or liner reach past the outer corner, in eye widths.
    wing: f32,
    lower_lashes: Band,
    wet_rim: f32,
}

/// A point of the skin.
pub struct Patch {
    pub albedo: f32,
    /// What its fine shape adds to the relief's slope.
    pub tilt: Vector,
    /// The share of light that gets past the lashes, which also hang over the eyeball.
    pub past_lashes: f32,
    /// A pattern from -1 to 1.
    pub grain: f32,
}

impl Skin {
    /// `age` runs from 0 to 1, and a `fold` of 1 hides the crease.
    pub fn new(random: &mut Random, albedo: f32, age: f32, fold: f32, make_up: bool) -> Self {
        let paint = if make_up { random.between(0.4, 1.0) } else { 0.0 };
        let crease = random.between(0.0, 0.7) * (1.0 - fold * random.between(0.5, 1.0));
        let lid_tint = random.between(-0.1, 0.4) + paint * random.between(-0.4, 0.5);
        let (ring, brow) = (random.between(0.0, 0.35), random.between(0.2, 0.92));
        let trough = random.up_to(1.0);
        let upper_lashes = random.between(0.45, 0.97).max(paint);
        let lower_lashes = random.between(0.0, 0.5) + paint * random.between(0.0, 0.45);
        Self {
            albedo,
            shine: random.between(0.0, 0.16),
            seed: random.seed(),
            mottle: [0.35, 0.22, 0.14].map(|most| random.up_to(most)),
            wrinkles: random.between(0.0, 0.15 + 0.4 * age),
            crease: Band::new(random, (7.5, 12.5), (0.9, 2.1), crease),
            crease_curve: random.between(0.5, 0.9),
            crease_mm_per_rad: random.between(1.0, 6.0),
            lid_tint: Band::new(random, (1.0, 3.0), (4.0, 8.0), lid_tint),
            ring: Band::new(random, (2.5, 7.0), (1.5, 5.0), ring),
            bag: random.between(0.0, 0.6 + 0.5 * age),
            trough: Band::new(random, (2.0, 8.0), (2.0, 5.0), trough),
            trough_slope: random.between(0.3, 1.1),
            swelling: random.between(0.0, 0.5),
            inner_shade: random.between(0.0, 0.4),
            brow: Band::new(random, (11.5, 21.0), (1.5, 4.5), brow),
            brow_curve: random.between(0.0, 0.015),
            brow_peak_x: random.between(-6.0, 4.0),
            upper_lashes: Band::new(random, (-0.3, 0.6), (1.1, 3.0 + paint), upper_lashes),
            lash_droop_per_rad: random.between(0.0, 2.2),
            wing: random.between(0.0, 0.12 + 0.15 * paint),
            lower_lashes: Band::new(random, (0.4, 1.3), (0.8, 1.9), lower_lashes),
            wet_rim: random.between(0.0, 0.5),
        }
    }

    /// The skin at a point in the head's axes, while the eye looks `down_rad` and the brow is
    /// raised by `brow_lift` millimetres.
    #[inline(always)]
    pub fn patch(&self, point: Vector, place: Place, down_rad: f32, brow_lift: f32) -> Patch {
        let Vector { x, y, .. } = point;
        let large = blotches(x * 0.11, y * 0.11, self.seed);
        let middling = blotches(x * 0.3, y * 0.3, self.seed ^ 1);
        let small = blotches(x * 0.9, y * 0.7, self.seed ^ 2);
        let lines =
            blotches(x * 0.13, (place.above_upper - place.below_lower) * 0.3, self.seed ^ 3);

        let from_middle = 2.0 * place.along - 1.0;
        let over_eye = bump(from_middle, 2.0);
        let crease_height = self.crease.offset - self.crease_mm_per_rad * down_rad;
        let above_crease = place.above_corners
            - crease_height * (1.0 - self.crease_curve * from_middle * from_middle);
        let crease = self.crease.darkness * over_eye * bump(above_crease, self.crease.reach);
        let from_peak = x - self.brow_peak_x;
        let from_brow = y + self.brow.offset + brow_lift - self.brow_curve * from_peak * from_peak;
        let brow = edge(self.brow.reach - from_brow.abs() + small, 2.2);
        let albedo = self.albedo
            * (1.0 + self.mottle[0] * large + self.mottle[1] * middling + self.mottle[2] * small)
            * (1.0 - crease)
            * (1.0 - over_eye * self.lid_tint.at(place.above_upper))
            * (1.0 - over_eye * self.ring.at(place.below_lower))
            * (1.0 - self.inner_shade * bump(place.along - 1.04, 0.3) * bump(y, 13.0))
            * (1.0 - self.brow.darkness * brow);

        let below_bag = place.below_lower - 2.5;
        let below_trough = y + self.trough_slope * (x - 15.0);
        let trough = self.trough.at(below_trough) * edge(place.below_lower - 2.0, 2.0);
        let groove = trough * (self.trough.offset - below_trough) * (2.5 / self.trough.reach);
        let swelling = self.swelling * blotches(x * 0.1, y * 0.2, self.seed ^ 4);
        let tilt_x =
            0.5 * self.wrinkles * middling + self.trough_slope * groove + self.swelling * large;
        let tilt_y = groove + swelling + self.wrinkles * lines
            - crease * above_crease * (3.5 / self.crease.reach)
            + self.bag * over_eye * below_bag * 0.65 * bump(below_bag, 3.5);
        Patch {
            albedo: albedo * (1.0 - 0.25 * trough),
            tilt: Vector::new(tilt_x, tilt_y, 0.0),
            past_lashes: self.past_lashes(place, down_rad, small),
            grain: middling,
        }
    }

    #[inline(always)]
    fn past_lashes(&self, place: Place, down_rad: f32, clumps: f32) -> f32 {
        let extent = edge(place.along + self.wing, 0.13) * edge(0.94 - place.along, 0.15);
        let from_line =
            place.above_upper - self.upper_lashes.offset + self.lash_droop_per_rad * down_rad;
        let thickness = self.upper_lashes.reach * (1.25 - 0.7 * unit(place.along));
        let upper = self.upper_lashes.darkness * bump(from_line, thickness) * (1.0 + 0.3 * clumps);
        (1.0 - 0.97 * extent * unit(upper))
            * positive(1.0 - extent * self.lower_lashes.at(place.below_lower))
            * (1.0 + extent * self.wet_rim * bump(place.below_lower - 0.2, 0.9))
    }
}
