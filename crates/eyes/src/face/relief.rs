//! The skin's surface: a lid-covered ball in a socket between nose, brow, cheek and temple.

use crate::random::Random;
use crate::shapes::{bump, edge, positive, softly_positive};
use crate::space::Vector;

#[derive(Clone, Copy, Debug)]
pub struct Relief {
    /// Of the eyeball with its lids.
    radius: f32,
    socket_z: f32,
    /// Over how many millimetres the ball blends into the socket.
    blend: f32,
    nose_height: f32,
    nose_x: f32,
    brow_height: f32,
    brow_y: f32,
    cheek_height: f32,
    temple_curve: f32,
}

impl Relief {
    /// `flatness` runs from 0, for deep-set eyes, to 1, for a low nose and full lids.
    pub fn new(random: &mut Random, eyeball_radius: f32, flatness: f32) -> Self {
        Self {
            radius: eyeball_radius + random.between(1.0, 2.5),
            socket_z: random.between(3.0, 7.0) + 3.0 * flatness,
            blend: random.between(1.5, 4.5),
            nose_height: random.between(7.0, 15.0) - 5.0 * flatness,
            nose_x: random.between(17.0, 24.0),
            brow_height: random.between(3.5, 10.0) - 3.0 * flatness,
            brow_y: -random.between(13.0, 20.0),
            cheek_height: random.between(1.0, 6.0),
            temple_curve: random.between(0.006, 0.03),
        }
    }

    #[inline(always)]
    pub fn at(&self, x: f32, y: f32) -> Vector {
        let inside = self.radius * self.radius - x * x - y * y;
        let ball = softly_positive(inside, 30.0).sqrt() - 0.02 * positive(-inside);
        let outwards = positive(-x - 4.0);
        let socket = self.socket_z
            + self.nose_height * edge(x - self.nose_x, 9.0)
            + self.brow_height * bump(y - self.brow_y, 14.0)
            + self.cheek_height * bump(y - 18.0, 14.0)
            - self.temple_curve * outwards * outwards;
        Vector::new(x, y, socket + softly_positive(ball - socket, self.blend))
    }

    /// Where the ray that passes `through` a point on its way `to_camera` left the skin.
    #[inline(always)]
    pub fn hit(&self, through: Vector, to_camera: Vector) -> Vector {
        let point = through.moved(to_camera, 10.0);
        let point = self.nearer(self.nearer(self.nearer(point, to_camera), to_camera), to_camera);
        self.at(point.x, point.y)
    }

    #[inline(always)]
    fn nearer(&self, point: Vector, along: Vector) -> Vector {
        point.moved(along, (self.at(point.x, point.y).z - point.z) * (0.85 / along.z))
    }

    /// The surface's normal at one of its points, with a z of 1.
    #[inline(always)]
    pub fn slope(&self, Vector { x, y, z }: Vector) -> Vector {
        const STEP: f32 = 0.4;
        let (right, below) = (self.at(x + STEP, y).z, self.at(x, y + STEP).z);
        Vector::new((z - right) * (1.0 / STEP), (z - below) * (1.0 / STEP), 1.0)
    }

    /// The share of a lamp that nose and brow let through to a point.
    #[inline(always)]
    pub fn exposure(&self, point: Vector, to_lamp: Vector, softness: f32) -> f32 {
        let (near, far) = (point.moved(to_lamp, 6.0), point.moved(to_lamp, 15.0));
        edge(near.z - self.at(near.x, near.y).z + 1.2, 0.7 * softness)
            * edge(far.z - self.at(far.x, far.y).z + 2.0, 1.5 * softness)
    }
}

#[cfg(test)]
mod tests {
    use tacit_vision::Point;

    use super::*;

    #[test]
    fn a_slanted_ray_finds_the_point_of_the_lid_that_it_left() {
        let to_camera = Vector::towards(Point::new(0.25, -0.2));
        for seed in 0..20 {
            let relief = Relief::new(&mut Random::new(seed), 12.0, 0.5);
            for (x, y) in [(0.0, -5.0), (6.0, 4.0), (-6.0, 3.0)] {
                let point = relief.at(x, y);
                let through = point.moved(to_camera, -point.dot(to_camera));
                let miss = relief.hit(through, to_camera).moved(point, -1.0);
                assert!(miss.dot(miss).sqrt() < 0.05, "{miss:?}");
            }
        }
    }
}
