//! What shows between the lids: sclera, iris, pupil and the flesh in the inner corner.

use super::lids::Place;
use crate::random::Random;
use crate::shapes::{bump, edge, mix, positive};
use crate::space::Vector;

/// The radius of the cornea's curve.
const CORNEA_RADIUS: f32 = 7.8;

#[derive(Clone, Copy, Debug)]
pub struct Eyeball {
    pub radius: f32,
    iris_radius: f32,
    /// From the centre to the iris's rim.
    iris_depth: f32,
    /// To where the cornea's refraction makes the pupil appear.
    pupil_depth: f32,
    /// Over how many millimetres the iris fades into the sclera.
    limbus: f32,
    iris_albedo: f32,
    dark_rim: f32,
    bright_collar: f32,
    sclera_albedo: f32,
    veins: f32,
    /// The share of the eye's width that the caruncle takes.
    caruncle: f32,
    caruncle_albedo: f32,
    /// The darkness and the reach of each lid's shadow.
    upper_shadow: (f32, f32),
    lower_shadow: f32,
    /// How far the upper lid and its lashes stand out.
    overhang: f32,
    /// In the outer corner, then the inner.
    corner_shadows: [f32; 2],
}

impl Eyeball {
    pub fn new(random: &mut Random, skin_albedo: f32, size: f32) -> Self {
        let radius = random.between(11.3, 13.0) * size.sqrt();
        let iris_radius = random.between(5.3, 6.4);
        let iris_depth = (radius.powi(2) - iris_radius.powi(2)).sqrt() + random.between(-1.2, 0.4);
        let is_light = skin_albedo > 0.25 && random.chance(0.45);
        Self {
            radius,
            iris_radius,
            iris_depth,
            pupil_depth: iris_depth + random.between(-0.4, 0.6),
            limbus: random.between(0.45, 1.2),
            iris_albedo: if is_light { random.scale(0.05, 0.22) } else { random.scale(0.01, 0.07) },
            dark_rim: random.between(0.0, 0.7),
            bright_collar: random.between(-0.4, 0.4),
            sclera_albedo: random.between(0.25, 0.7),
            veins: random.between(0.0, 0.25),
            caruncle: random.between(0.05, 0.19),
            caruncle_albedo: skin_albedo * random.between(0.5, 1.1),
            upper_shadow: (random.between(0.35, 0.75), random.between(2.0, 6.0)),
            lower_shadow: random.between(0.0, 0.35),
            overhang: random.between(1.0, 4.5),
            corner_shadows: [random.between(0.1, 0.75), random.between(0.0, 0.5)],
        }
    }

    /// The eyeball under the ray through `at`. That point and the gaze are in the sight's axes.
    #[inline(always)]
    pub fn surface(&self, at: Vector, gaze: Vector, pupil_radius: f32, grain: f32) -> Surface {
        let from_axis = off_axis(at, gaze, self.iris_depth);
        let iris = edge(self.iris_radius - from_axis, self.limbus);
        let iris_albedo = self.iris_albedo
            * (1.0 - self.dark_rim * bump(from_axis - self.iris_radius, 1.8))
            * (1.0 + self.bright_collar * bump(from_axis - 3.0, 2.2))
            * edge(off_axis(at, gaze, self.pupil_depth) - pupil_radius, 0.5);
        let z = positive(self.radius * self.radius - at.x * at.x - at.y * at.y).sqrt();
        let on_cornea = at.moved(gaze, 6.6 - self.radius).scaled(1.0 / CORNEA_RADIUS);
        Surface {
            albedo: mix(self.sclera_albedo * (1.0 + self.veins * grain), iris_albedo + 0.004, iris),
            normal: Vector::new(at.x, at.y, z).scaled(1.0 / self.radius),
            iris,
            on_cornea,
        }
    }

    /// The share of a lamp that gets under the upper lid.
    #[inline(always)]
    pub fn exposure(&self, place: Place, to_lamp: Vector) -> f32 {
        let reach = self.overhang * positive(-to_lamp.y) / (positive(to_lamp.z) + 0.2);
        edge(0.5 - place.above_upper - reach, 0.8 + 0.6 * reach)
    }

    /// An albedo with the caruncle over it, and in the shade of lids and corners.
    #[inline(always)]
    pub fn framed(&self, albedo: f32, place: Place, shadow_gain: f32) -> f32 {
        let (darkness, reach) = self.upper_shadow;
        let near_lid = positive(1.0 + place.above_upper * (1.0 / reach));
        mix(albedo, self.caruncle_albedo, edge(place.along - 1.0 + self.caruncle, 0.06))
            * positive(1.0 - shadow_gain * darkness * near_lid * near_lid)
            * (1.0 - self.lower_shadow * bump(place.below_lower, 1.6))
            * (1.0 - self.corner_shadows[0] * bump(place.along, 0.4))
            * (1.0 - self.corner_shadows[1] * bump(1.0 - place.along, 0.35))
    }
}

/// A point of the eyeball, in the sight's axes.
pub struct Surface {
    pub albedo: f32,
    pub normal: Vector,
    /// 1 on the iris, where the cornea mirrors the room.
    pub iris: f32,
    /// The x and y of the cornea's normal.
    pub on_cornea: Vector,
}

/// How far from the eye's axis the ray through `at` meets the plane at `depth` along that axis.
#[inline(always)]
fn off_axis(at: Vector, gaze: Vector, depth: f32) -> f32 {
    let z = (depth - at.x * gaze.x - at.y * gaze.y) * (1.0 / gaze.z);
    positive(at.x * at.x + at.y * at.y + z * z - depth * depth).sqrt()
}

#[cfg(test)]
mod tests {
    use tacit_vision::Point;

    use super::*;

    #[test]
    fn the_iris_is_a_foreshortened_disc_on_the_line_of_gaze() {
        let eyeball = Eyeball::new(&mut Random::new(1), 0.3, 1.0);
        for angles_rad in [Point::zeros(), Point::new(0.5, 0.0), Point::new(-0.2, 0.3)] {
            let gaze = Vector::towards(angles_rad);
            let (mut area, mut moment) = (0.0, Point::zeros());
            for index in 0..300 * 300 {
                let at = Point::new((index % 300) as f32, (index / 300) as f32) / 10.0;
                let at = at.add_scalar(-15.0);
                let iris = eyeball.surface(Vector::new(at.x, at.y, 0.0), gaze, 2.0, 0.0).iris;
                (area, moment) = (area + iris / 100.0, moment + at * iris / 100.0);
            }
            let centre = Point::new(gaze.x, gaze.y) * eyeball.iris_depth;
            assert!((moment / area - centre).norm() < 0.02, "{moment:?}");
            let ellipse = std::f32::consts::PI * eyeball.iris_radius.powi(2) * gaze.z;
            assert!((area / ellipse - 1.0).abs() < 0.02, "{area} for {ellipse}");
        }
    }
}
