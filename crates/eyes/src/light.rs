//! A room's light: what comes from all around, two lamps or windows, and the screen.

use tacit_vision::Point;

use crate::random::Random;
use crate::shapes::{blotches, bump, edge, softly_positive};
use crate::space::Vector;

/// Directions are in the sight's axes.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    pub direction: Vector,
    pub power: f32,
    /// Over how many millimetres its shadows fade.
    pub softness: f32,
    /// The normal of a surface that mirrors it into the camera.
    mirror: Vector,
    glint_half_width: f32,
    glint_half_height: f32,
    glint: f32,
}

impl Lamp {
    fn new(random: &mut Random, angles_rad: Point, power: f32) -> Self {
        let direction = Vector::towards(angles_rad);
        let size = random.between(0.04, 0.2);
        Self {
            direction,
            power,
            softness: 2.0 + 14.0 * size,
            mirror: direction.moved(Vector::TO_CAMERA, 1.0).normalised(),
            glint_half_width: size,
            glint_half_height: size * random.between(0.5, 1.0),
            glint: random.up_to(0.014) / size.powf(1.5),
        }
    }

    /// How much of it a matt surface takes. Light seeps a little way into its shaded side.
    #[inline(always)]
    pub fn matt(&self, normal: Vector) -> f32 {
        softly_positive(normal.dot(self.direction), 0.3)
    }

    #[inline(always)]
    pub fn sheen(&self, normal: Vector) -> f32 {
        let near = bump(1.0 - normal.dot(self.mirror), 0.25);
        near * near * near
    }

    #[inline(always)]
    pub fn glint(&self, on_cornea: Vector) -> f32 {
        self.glint
            * edge(self.glint_half_width - (on_cornea.x - self.mirror.x).abs(), 0.07)
            * edge(self.glint_half_height - (on_cornea.y - self.mirror.y).abs(), 0.07)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Light {
    pub lamps: [Lamp; 3],
    pub ambient: f32,
    /// How much more of it comes from one side, which is mostly from above.
    pub ambient_lean: Vector,
    /// How much less of the ambient light reaches the socket.
    pub socket_shade: f32,
    /// Scales the upper lid's shadow on the eyeball.
    pub lid_shadow: f32,
    /// How much of the room the cornea mirrors.
    pub mirrored_room: f32,
    /// The contrast of large and of small patches of light and shade.
    dapple: [f32; 2],
    seed: u32,
}

/// The light at one point, for things in front of the face.
#[derive(Clone, Copy)]
pub struct Lit {
    /// The radiance of white, and of this person's skin.
    pub white: f32,
    pub skin: f32,
    /// Stands for the room's things, from -1 to 1.
    pub pattern: f32,
}

impl Light {
    pub fn new(random: &mut Random) -> Self {
        let mut lamp = |most: f32| {
            let angles = Point::new(random.between(-1.4, 1.4), random.between(-1.25, 0.5));
            let power = random.up_to(most);
            Lamp::new(random, angles, power)
        };
        let (main, second) = (lamp(1.7), lamp(0.7));
        let to_screen = Point::new(random.normal(0.15), random.between(0.0, 0.35));
        let power = random.up_to(0.7);
        Self {
            lamps: [main, second, Lamp::new(random, to_screen, power)],
            ambient: random.between(0.07, 0.6),
            ambient_lean: Vector::new(random.normal(0.35), random.between(-0.9, 0.3), 0.0),
            socket_shade: random.between(0.0, 0.6),
            lid_shadow: random.between(0.2, 1.3),
            mirrored_room: random.between(0.0, 0.025),
            dapple: [random.between(0.0, 0.6), random.between(0.0, 0.28)],
            seed: random.seed(),
        }
    }

    /// About the radiance of white that faces the camera.
    pub fn level(&self) -> f32 {
        let taken = |lamp: &Lamp| lamp.power * lamp.matt(Vector::TO_CAMERA);
        self.ambient + self.lamps.iter().map(taken).sum::<f32>()
    }

    /// A gain around 1, for the shadows of hair, blinds and all else that is not drawn.
    #[inline(always)]
    pub fn dapple(&self, at: Vector) -> f32 {
        (1.0 + self.dapple[0] * blotches(at.x * 0.05, at.y * 0.05, self.seed))
            * (1.0 + self.dapple[1] * blotches(at.x * 0.13, at.y * 0.13, self.seed ^ 1))
    }

    #[inline(always)]
    pub fn pattern(&self, at: Vector) -> f32 {
        blotches(at.x * 0.25, at.y * 0.25, self.seed ^ 2)
    }
}
