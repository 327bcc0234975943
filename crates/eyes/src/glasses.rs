//! Spectacles: a rim in front of the face, its shadow, and what the lens mirrors.

use crate::light::Lit;
use crate::random::Random;
use crate::shapes::{bump, edge, mix, positive};
use crate::space::Vector;

#[derive(Clone, Copy, Debug)]
pub struct Glasses {
    /// The lens's middle, in the head's axes.
    centre: Vector,
    half_width: f32,
    half_height: f32,
    /// From 0, an oval, to 1, a rounded box.
    boxiness: f32,
    /// Half the rim's thickness, in lens radii.
    rim: f32,
    rim_albedo: f32,
}

impl Glasses {
    pub(crate) fn new(random: &mut Random) -> Self {
        Self {
            centre: Vector::new(
                random.between(-5.0, 2.0),
                random.between(-1.0, 6.0),
                random.between(19.0, 27.0),
            ),
            half_width: random.between(21.0, 28.0),
            half_height: random.between(12.0, 22.0),
            boxiness: random.between(0.1, 1.0),
            rim: random.between(0.02, 0.12),
            rim_albedo: random.scale(0.007, 0.4),
        }
    }

    /// These glasses as they sit on the nose today, in today's light.
    pub(crate) fn worn(self, random: &mut Random) -> Worn {
        let centre = Vector { y: self.centre.y + random.normal(1.0), ..self.centre };
        Worn {
            glasses: Self { centre, ..self },
            shadow: random.between(0.0, 0.45),
            shadow_offset: Vector::new(random.normal(2.5), 2.0 + random.normal(2.5), 0.0),
            glare: if random.chance(0.6) { random.up_to(2.4) } else { 0.0 },
            glare_centre: Vector::new(
                random.between(-20.0, 20.0),
                random.between(-12.0, 12.0),
                0.0,
            ),
            glare_half_width: random.between(1.5, 11.0),
            glare_half_height: random.between(1.0, 7.0),
        }
    }

    /// 1 on the rim, and less on the lens.
    #[inline(always)]
    fn radius(&self, point: Vector) -> f32 {
        let x = (point.x - self.centre.x) * (1.0 / self.half_width);
        let y = (point.y - self.centre.y) * (1.0 / self.half_height);
        let (x, y) = (x * x, y * y);
        mix(x + y, (x * x + y * y).sqrt(), self.boxiness).sqrt()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Worn {
    glasses: Glasses,
    shadow: f32,
    shadow_offset: Vector,
    /// The mirrored screen or window, in units of the skin's brightness.
    pub glare: f32,
    glare_centre: Vector,
    glare_half_width: f32,
    glare_half_height: f32,
}

impl Worn {
    /// The `radiance` of the skin at `point`, seen along `to_camera` through the glasses.
    #[inline(always)]
    pub fn over(&self, radiance: f32, point: Vector, to_camera: Vector, lit: Lit) -> f32 {
        /// How far the glare slides over the lens as the head turns.
        const GLARE_MM_PER_RAD: f32 = 60.0;
        let glasses = &self.glasses;
        let on_lens = point.moved(to_camera, (glasses.centre.z - point.z) * (1.0 / to_camera.z));
        let radius = glasses.radius(on_lens);
        let shadow = bump(glasses.radius(point.moved(self.shadow_offset, -1.0)) - 1.0, 0.2);
        let slid = on_lens.moved(to_camera, -GLARE_MM_PER_RAD).moved(self.glare_centre, -1.0);
        let glare = self.glare
            * edge(self.glare_half_width - slid.x.abs(), 1.5)
            * edge(self.glare_half_height - slid.y.abs(), 1.5)
            * edge(1.0 - radius, 0.08);
        let texture = positive(1.0 + 0.8 * lit.pattern);
        mix(
            radiance * (1.0 - self.shadow * shadow) + glare * lit.skin * texture,
            glasses.rim_albedo * lit.white * texture,
            edge(glasses.rim - (radius - 1.0).abs(), 0.035),
        )
    }
}
