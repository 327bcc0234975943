//! What can keep an open eye out of a picture.

use crate::light::Lit;
use crate::random::Random;
use crate::shapes::{blotches, edge, mix};
use crate::space::Vector;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    /// The eye is shut.
    Lid,
    Hand,
    Hair,
    /// An eye patch, a plaster or dark glasses.
    Patch,
    /// The landmarks lie on the cheek or the brow.
    Skin,
}

impl Cover {
    pub const ALL: [Self; 5] = [Self::Lid, Self::Hand, Self::Hair, Self::Patch, Self::Skin];
}

/// A striped sheet in front of the face: fingers, strands of hair or cloth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sheet {
    /// The direction across its stripes, in the sight's axes.
    across: Vector,
    stripes_per_mm: f32,
    contrast: f32,
    /// Its albedo is this, plus `skin` times the person's.
    albedo: f32,
    skin: f32,
    /// It has gaps where its stripes, which run from -1 to 1, are below this.
    gaps_below: f32,
    /// It ends this far from the eye's centre.
    reach: f32,
    seed: u32,
}

impl Sheet {
    /// A few strands of a fringe, which leave the eye in view.
    pub fn strands(random: &mut Random) -> Self {
        Self { gaps_below: random.between(0.45, 0.8), ..Self::hair(random) }
    }

    pub fn of(cover: Cover, random: &mut Random) -> Option<Self> {
        let hair = Self::hair(random);
        let (sin, cos) = random.between(0.0, std::f32::consts::TAU).sin_cos();
        let solid = Self { across: Vector::new(cos, sin, 0.0), gaps_below: -2.0, ..hair };
        match cover {
            Cover::Lid | Cover::Skin => None,
            Cover::Hair => Some(hair),
            Cover::Hand => Some(Self {
                stripes_per_mm: random.between(0.06, 0.2),
                albedo: 0.0,
                skin: random.between(0.7, 1.6),
                ..solid
            }),
            Cover::Patch => {
                Some(Self { contrast: random.up_to(0.3), albedo: random.scale(0.01, 0.8), ..solid })
            }
        }
    }

    fn hair(random: &mut Random) -> Self {
        let (sin, cos) = random.normal(0.5).sin_cos();
        Self {
            across: Vector::new(cos, sin, 0.0),
            stripes_per_mm: random.between(0.3, 1.0),
            contrast: random.between(0.2, 0.9),
            albedo: random.scale(0.01, 0.3),
            skin: 0.0,
            gaps_below: random.between(-1.5, -0.7),
            reach: random.between(13.0, 45.0),
            seed: random.seed(),
        }
    }

    /// The `radiance` at a point in the sight's axes, with this sheet in front of it.
    #[inline(always)]
    pub fn over(&self, radiance: f32, at: Vector, lit: Lit) -> f32 {
        let (across, along) = (at.dot(self.across), at.y * self.across.x - at.x * self.across.y);
        let stripes = blotches(across * self.stripes_per_mm, along * 0.04, self.seed);
        let own =
            (self.albedo * lit.white + self.skin * lit.skin) * (1.0 + self.contrast * stripes);
        let inside = self.reach - (across * across + 0.4 * along * along).sqrt();
        mix(radiance, own, edge(stripes - self.gaps_below, 0.3) * edge(inside, 1.5))
    }
}
