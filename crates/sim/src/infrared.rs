//! An eye under infrared lights, by tracing rays to and through the cornea.

use nalgebra::{Rotation2, Vector2, Vector3};
use tacit_gaze::Sample;
use tacit_gaze::geometry::{ImagePx, Screen, ScreenMm};
use tacit_gaze::infrared::{InfraredCamera, InfraredFeatures, InfraredRig};
use tacit_gaze::sample::{Gap, Reading};

use crate::camera::Camera;
use crate::head::{Head, HeadMotion, heading, rotation, screen_from_world, world_from_screen};
use crate::random::Random;
use crate::recording::{Recording, Truth};
use crate::scanpath::Scanpath;

const REFRACTIVE_INDEX: f64 = 1.3375;

/// Wang and Ji's rig: a light at each of the screen's corners, and a camera below it.
pub fn corner_lights_rig(screen: &Screen) -> InfraredRig {
    let (width, height) = (screen.width_mm, screen.height_mm);
    InfraredRig {
        camera: InfraredCamera {
            position: ScreenMm::new(width / 2.0, height + 20.0, 30.0),
            looks_at: ScreenMm::new(width / 2.0, height / 2.0, 500.0),
            focal_length_px: 2400.0,
            principal_point: ImagePx::new(960.0, 540.0),
        },
        lights: [(0.0, height), (width, height), (0.0, 0.0), (width, 0.0)]
            .map(|(x, y)| ScreenMm::new(x, y, 0.0))
            .to_vec(),
    }
}

#[derive(Clone, Debug)]
pub struct InfraredSubject {
    pub seed: u64,
    /// From the optical to the visual axis, positive up.
    pub kappa_pitch_deg: f64,
    /// From the optical to the visual axis, positive to the screen's right.
    pub kappa_yaw_deg: f64,
    pub cornea_radius_mm: f64,
    pub cornea_to_pupil_mm: f64,
    pub eyeball_to_cornea_mm: f64,
    /// Whether the eye, and kappa with it, twists by Listing's law and with the head.
    pub torsion: bool,
    /// The deviation of each measured coordinate.
    pub noise_px: f64,
    pub head: HeadMotion,
    pub camera: Camera,
}

impl InfraredSubject {
    /// A person with an eye of their own, and kappa uniform within 8 degrees.
    pub fn new(seed: u64) -> Self {
        let (textbook, mut random) = (Self::textbook(seed), Random::new(seed, "cornea"));
        let size = random.normal(1.0, 0.03);
        Self {
            cornea_radius_mm: textbook.cornea_radius_mm * size,
            cornea_to_pupil_mm: textbook.cornea_to_pupil_mm * size * random.normal(1.0, 0.02),
            eyeball_to_cornea_mm: textbook.eyeball_to_cornea_mm * random.normal(1.0, 0.08),
            torsion: true,
            noise_px: 0.2,
            ..textbook
        }
    }

    /// The average eye of Guestrin and Eizenman, measured without noise.
    pub fn textbook(seed: u64) -> Self {
        let mut random = Random::new(seed, "infrared subject");
        Self {
            seed,
            kappa_pitch_deg: random.between(-8.0, 8.0),
            kappa_yaw_deg: random.between(-8.0, 8.0),
            cornea_radius_mm: 7.8,
            cornea_to_pupil_mm: 4.2,
            eyeball_to_cornea_mm: 5.3,
            torsion: false,
            noise_px: 0.0,
            head: HeadMotion::natural(&mut random, 0.0, 500.0),
            camera: Camera::default(),
        }
    }

    pub fn record(&self, rig: &InfraredRig, path: &Scanpath) -> Recording {
        let screen = path.screen;
        let world = |point| world_from_screen(&screen, point);
        let lens = world(rig.camera.position);
        let (yaw, pitch) = heading(lens - world(rig.camera.looks_at));
        let camera_from_world = rotation(yaw, pitch, 0.0).inverse();
        let mut head = Head::new(&self.head, screen, self.seed);
        let mut random = Random::new(self.seed, "infrared noise");
        let mut photograph = |point: Vector3<f64>| {
            let seen = camera_from_world * (point - lens);
            let (scale, centre) = (rig.camera.focal_length_px / seen.z, rig.camera.principal_point);
            ImagePx::new(
                random.normal(centre.x + seen.x * scale, self.noise_px),
                random.normal(centre.y + seen.y * scale, self.noise_px),
            )
        };
        let frames = self.camera.exposures(self.seed, path.duration_ms()).map(|exposure| {
            let gaze = path.at(exposure.shows_ms);
            let pose = head.advance(exposure.shows_ms, gaze);
            let head_roll = (pose.world_from_head * Vector3::x()).y;
            let (cornea, axis) =
                self.aim(pose.between_eyes, world(screen.mm_from_px(gaze)), head_roll);
            let reading = if exposure.is_blink() {
                Reading::Gap(Gap::Blink)
            } else {
                let pupil = cornea + axis * self.cornea_to_pupil_mm;
                let glint = |&light| self.reflection(cornea, world(light), lens);
                Reading::Infrared(InfraredFeatures {
                    pupil: photograph(self.refraction(cornea, pupil, lens)),
                    glints: rig.lights.iter().map(glint).map(&mut photograph).collect(),
                })
            };
            let truth = Truth { gaze, eye: screen_from_world(&screen, cornea) };
            (Sample { time_ms: exposure.stamp_ms, reading }, truth)
        });
        let (samples, truth) = frames.unzip();
        Recording { screen, rig: Some(rig.clone()), samples, truth }
    }

    /// The cornea's centre and the optical axis, once the visual axis meets `target`.
    fn aim(
        &self,
        eyeball: Vector3<f64>,
        target: Vector3<f64>,
        head_roll: f64,
    ) -> (Vector3<f64>, Vector3<f64>) {
        let kappa = -Vector2::new(self.kappa_yaw_deg, self.kappa_pitch_deg).map(f64::to_radians);
        (0..4).fold((eyeball, -Vector3::z()), |(cornea, _), _| {
            let (yaw, pitch) = heading(target - cornea);
            let twist = if self.torsion { head_roll + yaw * pitch / 2.0 } else { 0.0 };
            let kappa = Rotation2::new(twist) * kappa;
            let axis = rotation(yaw - kappa.x, pitch - kappa.y, 0.0) * -Vector3::z();
            (eyeball + axis * self.eyeball_to_cornea_mm, axis)
        })
    }

    /// The point of the cornea whose normal halves the angle between the light and the lens.
    fn reflection(
        &self,
        cornea: Vector3<f64>,
        light: Vector3<f64>,
        lens: Vector3<f64>,
    ) -> Vector3<f64> {
        (0..5).fold(cornea, |point, _| {
            let normal = ((light - point).normalize() + (lens - point).normalize()).normalize();
            cornea + normal * self.cornea_radius_mm
        })
    }

    /// The point of the cornea through which light from the pupil reaches the lens soonest.
    fn refraction(
        &self,
        cornea: Vector3<f64>,
        pupil: Vector3<f64>,
        lens: Vector3<f64>,
    ) -> Vector3<f64> {
        let (mut near, mut far) = ((pupil - cornea).normalize(), (lens - cornea).normalize());
        for _ in 0..22 {
            let normal = (near + far).normalize();
            let point = cornea + normal * self.cornea_radius_mm;
            let bend = (lens - point).normalize() + (pupil - point).normalize() * REFRACTIVE_INDEX;
            *(if bend.dot(&(far - near)) > 0.0 { &mut near } else { &mut far }) = normal;
        }
        cornea + near * self.cornea_radius_mm
    }
}
