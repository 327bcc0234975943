//! One frame as the 3D eye model sees it.

use nalgebra::{Matrix2, Rotation2, Vector2, Vector6};

use crate::geometry::{Screen, ScreenMm};
use crate::infrared::{InfraredFeatures, InfraredRig};
use crate::mapping::WIDEST_RAD;
use crate::mapping::linear::features::combined_angles_rad;
use crate::sample::{HeadPose, Reading, Sample};
use crate::statistics::mean;

/// An average eye's corner distance over its radius to the iris.
const RAD_PER_CORNER_DISTANCE: f64 = 2.6;
/// How far the corners stand in front of the eyeball's centre, in that radius.
const CORNER_DEPTH: f64 = 0.6;

/// What gives the optical axis.
#[derive(Clone, Copy)]
pub enum AxisSource<'a> {
    Infrared(&'a InfraredRig),
    /// The irises' places between the eyes' corners.
    Landmarks,
    /// The angles of [`crate::sample::WebcamFeatures::estimates`].
    Estimates,
}

impl<'a> AxisSource<'a> {
    pub fn new(rig: Option<&'a InfraredRig>, from_estimates: bool) -> Self {
        rig.map_or(if from_estimates { Self::Estimates } else { Self::Landmarks }, Self::Infrared)
    }
}

/// Angles are yaw, to the screen's right, and pitch, up.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub time_ms: f64,
    /// Where the gaze starts.
    pub origin: ScreenMm,
    /// The optical axis is the sum of these two. Only the iris's part has a personal gain.
    pub pose_rad: Vector2<f64>,
    pub iris_rad: Vector2<f64>,
    /// Delta of Eq. 7.
    pub features: Vector6<f64>,
}

impl Observation {
    pub fn new(screen: &Screen, source: AxisSource, sample: &Sample) -> Option<Self> {
        match (&sample.reading, source) {
            (Reading::Infrared(features), AxisSource::Infrared(rig)) => {
                Self::infrared(sample, rig, features)
            }
            (Reading::Webcam(features), AxisSource::Landmarks) => {
                let head = features.head;
                let irises = features.eyes.iter().map(|eye| Vector2::new(eye.iris.x, eye.iris.y));
                let iris = Rotation2::new(f64::from(head.roll_rad))
                    * mean(irises.map(|iris| iris.cast::<f64>()));
                Self::webcam(sample, screen, head, iris, CORNER_DEPTH)
            }
            (Reading::Webcam(features), AxisSource::Estimates) => {
                let angles = Vector2::from(combined_angles_rad(features.estimates.as_ref()?));
                let iris = angles.cast() / RAD_PER_CORNER_DISTANCE;
                Self::webcam(sample, screen, features.head, iris, 0.0)
            }
            _ => None,
        }
    }

    fn infrared(sample: &Sample, rig: &InfraredRig, features: &InfraredFeatures) -> Option<Self> {
        let axis = rig.optical_axis(features)?;
        let glint = mean(features.glints.iter().map(|glint| Vector2::new(glint.x, glint.y)));
        let (pupil, eye) = (features.pupil, axis.eyeball());
        Some(Self {
            time_ms: sample.time_ms,
            origin: axis.cornea,
            pose_rad: Vector2::zeros(),
            iris_rad: axis.yaw_and_pitch_rad().into(),
            features: Vector6::new(pupil.x - glint.x, pupil.y - glint.y, eye.x, eye.y, eye.z, 1.0),
        })
    }

    /// A webcam has no glint, so `iris` is measured from a point that stands in for it, at `depth`
    /// in front of the eyeball's centre.
    fn webcam(
        sample: &Sample,
        screen: &Screen,
        head: HeadPose,
        iris: Vector2<f64>,
        depth: f64,
    ) -> Option<Self> {
        let (eye, camera) = (screen.screen_from_camera(head.position), screen.webcam());
        let to_camera = Vector2::new(camera.x - eye.x, eye.y - camera.y).map(|mm| mm.atan2(eye.z));
        let facing = -Vector2::new(head.yaw_rad, head.pitch_rad).cast::<f64>();
        let possible = (100.0..3000.0).contains(&eye.z)
            && [to_camera, facing, iris].iter().all(|pair| pair.norm() < WIDEST_RAD);
        possible.then(|| Self {
            time_ms: sample.time_ms,
            origin: eye,
            pose_rad: to_camera.lerp(&facing, depth),
            iris_rad: -iris * RAD_PER_CORNER_DISTANCE,
            features: Vector6::new(iris.x, iris.y, eye.x, eye.y, eye.z, 1.0),
        })
    }

    pub fn with_gains(self, gains: [f64; 2]) -> Self {
        Self { iris_rad: self.iris_rad.component_mul(&Vector2::from(gains)), ..self }
    }

    pub fn optical_rad(&self) -> Vector2<f64> {
        self.pose_rad + self.iris_rad
    }

    /// The point of regard in screen millimetres (Eq. 3).
    pub fn regard(&self, kappa_rad: Vector2<f64>) -> Vector2<f64> {
        self.regard_and_slope(kappa_rad).0
    }

    /// The point of regard, and its derivative by kappa.
    pub fn regard_and_slope(&self, kappa_rad: Vector2<f64>) -> (Vector2<f64>, Matrix2<f64>) {
        let visual = self.optical_rad() + kappa_rad;
        let [across, up] = [visual.x, visual.y].map(|rad| rad.clamp(-WIDEST_RAD, WIDEST_RAD).tan());
        let (ScreenMm { x, y, z }, secant) = (self.origin, (1.0 + across * across).sqrt());
        let rise = z * up * secant;
        let slope =
            Matrix2::new(z * secant * secant, 0.0, -rise * across, -z * (1.0 + up * up) * secant);
        (Vector2::new(x + z * across, y - rise), slope)
    }

    /// The kappa that would put the gaze at `x_mm`.
    pub fn yaw_to(&self, x_mm: f64) -> f64 {
        (x_mm - self.origin.x).atan2(self.origin.z) - self.optical_rad().x
    }

    /// The kappa that would put the gaze at `y_mm`, given kappa's yaw.
    pub fn pitch_to(&self, y_mm: f64, yaw_rad: f64) -> f64 {
        let optical = self.optical_rad();
        ((self.origin.y - y_mm) * (optical.x + yaw_rad).cos()).atan2(self.origin.z) - optical.y
    }
}
