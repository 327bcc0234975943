//! From pupil and glints to the cornea's centre and the optical axis, for an average eye
//! (Guestrin and Eizenman 2006).

use nalgebra::{Matrix3, Vector3};

use super::{InfraredFeatures, InfraredRig};
use crate::geometry::{ImagePx, ScreenMm};

const CORNEA_RADIUS_MM: f64 = 7.8;
const CORNEA_TO_PUPIL_MM: f64 = 4.2;
const EYEBALL_TO_CORNEA_MM: f64 = 5.3;
const REFRACTIVE_INDEX: f64 = 1.3375;
/// Lights any closer together leave the eye's distance to noise.
const LIGHTS_APART_MM: f64 = 20.0;

/// An eye's line of symmetry, along the axes of [`ScreenMm`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OpticalAxis {
    /// The centre of the cornea's curvature.
    pub cornea: ScreenMm,
    /// A unit vector through the pupil.
    pub direction: Vector3<f64>,
}

impl OpticalAxis {
    /// The yaw, positive to the screen's right, and the pitch, positive up.
    pub fn yaw_and_pitch_rad(&self) -> [f64; 2] {
        [self.direction.x.atan2(-self.direction.z), -self.direction.y.asin()]
    }

    /// The centre about which the eye turns (Wang and Ji, Eq. 1).
    pub fn eyeball(&self) -> ScreenMm {
        point(vector(self.cornea) - self.direction * EYEBALL_TO_CORNEA_MM)
    }
}

fn vector(point: ScreenMm) -> Vector3<f64> {
    Vector3::new(point.x, point.y, point.z)
}

fn point(vector: Vector3<f64>) -> ScreenMm {
    ScreenMm::new(vector.x, vector.y, vector.z)
}

impl InfraredRig {
    /// Whether its camera faces the viewer and two of its lights stand apart.
    pub fn is_usable(&self) -> bool {
        let camera = &self.camera;
        let apart = |light: &ScreenMm| light.distance(self.lights[0]) >= LIGHTS_APART_MM;
        self.lights.iter().chain([&camera.position, &camera.looks_at]).all(|at| at.is_finite())
            && self.lights.iter().any(apart)
            && camera.looks_at.z > camera.position.z
            && camera.principal_point.is_finite()
            && (1.0..1e6).contains(&camera.focal_length_px)
    }

    /// `None` if no eye in front of the screen would give these features.
    pub fn optical_axis(&self, features: &InfraredFeatures) -> Option<OpticalAxis> {
        if features.glints.len() != self.lights.len() {
            return None;
        }
        let ahead = (vector(self.camera.looks_at) - vector(self.camera.position)).normalize();
        let right = ahead.cross(&Vector3::y()).normalize();
        let down = right.cross(&ahead);
        let ray = |pixel: &ImagePx| {
            let centre = self.camera.principal_point;
            let across = right * (pixel.x - centre.x) + down * (pixel.y - centre.y);
            (across + ahead * self.camera.focal_length_px).normalize()
        };
        let cornea = self.cornea_from_lens(&features.glints.iter().map(ray).collect::<Vec<_>>())?;

        let outside = ray(&features.pupil);
        let surface = outside * enters(outside, cornea, CORNEA_RADIUS_MM)?;
        let normal = (surface - cornea) / CORNEA_RADIUS_MM;
        let sideways = (outside - normal * outside.dot(&normal)) / REFRACTIVE_INDEX;
        let inside = sideways - normal * (1.0 - sideways.norm_squared()).sqrt();
        let pupil = surface + inside * enters(inside, cornea - surface, CORNEA_TO_PUPIL_MM)?;
        let axis = OpticalAxis {
            cornea: point(cornea + vector(self.camera.position)),
            direction: (pupil - cornea).normalize(),
        };
        ((50.0..3000.0).contains(&axis.cornea.z) && axis.direction.z < 0.0).then_some(axis)
    }

    /// Each glint lies on its ray, one radius from the centre along the normal that halves the
    /// angle between light and lens. That gives lines through the centre, for a guessed distance.
    fn cornea_from_lens(&self, rays: &[Vector3<f64>]) -> Option<Vector3<f64>> {
        let lens = vector(self.camera.position);
        let off_ray = |ray: &Vector3<f64>| Matrix3::identity() - ray * ray.transpose();
        let meeting = rays.iter().map(off_ray).sum::<Matrix3<f64>>().try_inverse()?;
        let mut cornea = Vector3::zeros();
        let mut surface_mm = 500.0;
        for _ in 0..7 {
            let offsets = rays.iter().zip(&self.lights).map(|(ray, &light)| {
                let to_light = (vector(light) - lens - ray * surface_mm).normalize();
                let inward = (ray - to_light).normalize() * CORNEA_RADIUS_MM;
                inward - ray * ray.dot(&inward)
            });
            cornea = meeting * offsets.sum::<Vector3<f64>>();
            let reach: Option<f64> =
                rays.iter().map(|&ray| enters(ray, cornea, CORNEA_RADIUS_MM)).sum();
            // Too near a guess gives about as much too far an answer.
            surface_mm = (surface_mm * reach? / rays.len() as f64).sqrt();
        }
        Some(cornea)
    }
}

/// How far a ray from the origin runs until it enters a sphere.
fn enters(ray: Vector3<f64>, centre: Vector3<f64>, radius: f64) -> Option<f64> {
    let along = ray.dot(&centre);
    let distance = along - (radius * radius - (centre - ray * along).norm_squared()).sqrt();
    (distance > 0.0).then_some(distance)
}
