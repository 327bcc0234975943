//! A person in front of a webcam, as the tracker would report them.

mod estimate;
mod eye;
mod picture;

use nalgebra::{Rotation3, Vector2, Vector3};
use tacit_gaze::Sample;
use tacit_gaze::geometry::CameraMm;
use tacit_gaze::sample::{Gap, HeadPose, Reading, WebcamFeatures};

use self::estimate::Estimator;
use self::eye::{Anatomy, EyeState};
use crate::camera::Camera;
use crate::head::{Head, HeadMotion, heading, rotation, screen_from_world, world_from_screen};
use crate::random::{Random, Wobble, ease};
use crate::recording::{Recording, Truth};
use crate::scanpath::Scanpath;

/// The part of the error that all features share, so that no fit can remove it.
const SHARED_JITTER_DEG: f64 = 0.6;
const SHARED_WOBBLE_DEG: f64 = 0.8;

#[derive(Clone, Debug)]
pub struct WebcamSubject {
    /// Decides the anatomy, the camera's mounting and all noise.
    pub seed: u64,
    /// Scales all measurement noise. At 1, a regression on true labels is about 2 degrees off.
    pub noise: f64,
    pub head: HeadMotion,
    pub camera: Camera,
    pub light_changes: Vec<LightChange>,
    /// How fast the eyes' look creeps away from the true gaze, to the right and down, as when
    /// lids tire. The head's own drift is in [`HeadMotion`].
    pub drift_deg_per_minute: [f64; 2],
}

/// A lasting change in where the light comes from. It shades the eyes and moves their landmarks.
#[derive(Clone, Copy, Debug, Default)]
pub struct LightChange {
    pub time_ms: f64,
    /// The added slope of brightness to the image's right; 0.3 is a lamp at one side.
    pub across: f64,
    pub down: f64,
}

/// How the real camera differs from what a tracker assumes of it.
struct Mounting {
    position: Vector3<f64>,
    camera_from_world: Rotation3<f64>,
    /// Neither the face's size nor the focal length is known.
    size_error: f64,
    focal_error: f64,
    /// The tracker's idea of a frontal face is not quite this person's.
    pose_error: Rotation3<f64>,
}

impl Mounting {
    fn new(random: &mut Random) -> Self {
        let mut askew = |yaw_deg: f64, pitch_deg: f64| {
            let [yaw, pitch, roll] =
                [yaw_deg, pitch_deg, 0.5].map(|deg| random.normal(0.0, deg).to_radians());
            rotation(yaw, pitch, roll)
        };
        Self {
            camera_from_world: askew(0.7, 2.0),
            pose_error: askew(1.5, 4.0),
            position: Vector3::new(random.normal(0.0, 3.0), random.normal(0.0, 3.0), 0.0),
            size_error: random.normal(1.0, 0.04),
            focal_error: random.normal(1.0, 0.06),
        }
    }

    fn measure(
        &self,
        position: Vector3<f64>,
        camera_from_head: Rotation3<f64>,
        mut noise: impl FnMut(f64) -> f64,
    ) -> HeadPose {
        let seen = camera_from_head * self.pose_error;
        let (yaw, pitch) = heading(seen * -Vector3::z());
        let position = position * self.size_error;
        HeadPose {
            position: CameraMm::new(
                (position.x + noise(0.3)) as f32,
                (position.y + noise(0.3)) as f32,
                (position.z * self.focal_error + noise(2.0)) as f32,
            ),
            yaw_rad: (yaw + noise(0.005)) as f32,
            pitch_rad: (pitch + noise(0.006)) as f32,
            roll_rad: ((seen * Vector3::x()).y.asin() + noise(0.003)) as f32,
        }
    }
}

impl WebcamSubject {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            noise: 1.0,
            head: HeadMotion::natural(&mut Random::new(seed, "seat"), 70.0, 530.0),
            camera: Camera::default(),
            light_changes: Vec::new(),
            drift_deg_per_minute: [0.0; 2],
        }
    }

    pub fn record(&self, path: &Scanpath) -> Recording {
        let (samples, truth) = self.film(path).unzip();
        Recording { screen: path.screen, rig: None, samples, truth }
    }

    /// The frames of [`Self::record`], made one at a time.
    pub fn film(&self, path: &Scanpath) -> impl Iterator<Item = (Sample, Truth)> {
        let screen = path.screen;
        let mut random = Random::new(self.seed, "webcam subject");
        let (anatomy, mounting) = (Anatomy::new(&mut random), Mounting::new(&mut random));
        let room_light = Vector2::new(random.normal(0.0, 0.15), random.normal(0.0, 0.1));
        let shared_wobble = Wobble::<2>::new(&mut random, 2500.0);
        let slow_wobble = Wobble::<3>::new(&mut random, 12_000.0);
        let mut estimator = Estimator::new(self.seed, self.noise);
        let mut head = Head::new(&self.head, screen, self.seed);

        self.camera.exposures(self.seed, path.duration_ms()).map(move |exposure| {
            let (time_ms, gaze) = (exposure.shows_ms, path.at(exposure.shows_ms));
            let pose = head.advance(time_ms, gaze);
            let truth = Truth { gaze, eye: screen_from_world(&screen, pose.between_eyes) };
            if exposure.is_blink() {
                let reading = Reading::Gap(Gap::Blink);
                return (Sample { time_ms: exposure.stamp_ms, reading }, truth);
            }
            let to_camera = |point| mounting.camera_from_world * (point - mounting.position);
            let [squint, flicker_across, flicker_down] = slow_wobble.at(time_ms);
            let shared_deg = Vector2::from(shared_wobble.at(time_ms))
                .map(|wobble| random.normal(wobble * SHARED_WOBBLE_DEG, SHARED_JITTER_DEG));
            let [drift_right, drift_down] = self.drift_deg_per_minute;
            let drift_deg = Vector2::new(-drift_right, drift_down) * (time_ms / 60_000.0);
            let state = EyeState {
                between_eyes: to_camera(pose.between_eyes),
                camera_from_head: mounting.camera_from_world * pose.world_from_head,
                target: to_camera(world_from_screen(&screen, screen.mm_from_px(gaze))),
                misread_rad: (shared_deg * self.noise + drift_deg).map(f64::to_radians),
                closure: exposure.closure + 0.025 * self.noise * squint,
                light: room_light
                    + Vector2::new(flicker_across, flicker_down) * (0.02 * self.noise)
                    + self.changed_light(time_ms),
            };
            let mut noise = |deviation: f64| random.normal(0.0, deviation * self.noise);
            let features = WebcamFeatures {
                head: mounting.measure(state.between_eyes, state.camera_from_head, &mut noise),
                eyes: [0, 1].map(|side| anatomy.observe(side, &state, &mut noise)),
                confidence: (0.97 + noise(0.01)).clamp(0.0, 1.0) as f32,
                estimates: Some(estimator.observe(&state)),
            };
            let reading = Reading::Webcam(Box::new(features));
            (Sample { time_ms: exposure.stamp_ms, reading }, truth)
        })
    }

    fn changed_light(&self, time_ms: f64) -> Vector2<f64> {
        let added = |change: &LightChange| {
            Vector2::new(change.across, change.down) * ease((time_ms - change.time_ms) / 300.0)
        };
        self.light_changes.iter().map(added).sum()
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;
    use tacit_gaze::geometry::ScreenPx;

    use super::*;
    use crate::LAPTOP;
    use tacit_gaze::statistics::mean;

    /// Ridge regression on true labels, fitted on one minute and scored on the next.
    fn true_label_error_deg(seed: u64, with_grid: bool) -> f64 {
        let mut path = Scanpath::new(LAPTOP, seed);
        path.uniform(120_000.0);
        let recording = WebcamSubject::new(seed).record(&path);
        let (rows, truth): (Vec<_>, Vec<&Truth>) = (recording.during(0.0..120_000.0))
            .filter_map(|(sample, truth)| {
                let WebcamFeatures { head, eyes, .. } = sample.webcam()?;
                let mut row = vec![head.position.x, head.position.y, head.yaw_rad, head.pitch_rad];
                for eye in eyes {
                    row.extend(eye.lids.iter().chain([&eye.iris]).flat_map(|p| [p.x, p.y]));
                    row.extend(eye.grid.iter().flatten().filter(|_| with_grid).map(|&g| g as f32));
                }
                Some((row, truth))
            })
            .unzip();
        let mut x = DMatrix::from_fn(rows.len(), rows[0].len(), |i, j| f64::from(rows[i][j]));
        for mut column in x.column_iter_mut() {
            column.add_scalar_mut(-column.mean());
            column /= column.variance().sqrt();
        }
        let (x, half) = (x.insert_column(0, 1.0), rows.len() / 2);
        let y = DMatrix::from_fn(half, 2, |i, j| [truth[i].gaze.x, truth[i].gaze.y][j]);
        let (train, transposed) = (x.rows(0, half), x.rows(0, half).transpose());
        let ridge = &transposed * train + DMatrix::identity(x.ncols(), x.ncols()) * 3.0;
        let gaze = &x * ridge.cholesky().unwrap().solve(&(transposed * y));
        let error = |i: usize| {
            LAPTOP.angle_deg(truth[i].eye, truth[i].gaze, ScreenPx::new(gaze[(i, 0)], gaze[(i, 1)]))
        };
        mean((half..rows.len()).map(error))
    }

    #[test]
    fn true_labels_do_about_as_well_as_on_real_faces() {
        let error = |grid| mean((0..4).map(|seed| true_label_error_deg(seed, grid)));
        let (landmarks, all) = (error(false), error(true));
        assert!((2.3..3.2).contains(&landmarks) && (1.7..2.2).contains(&all), "{landmarks} {all}");
    }

    #[test]
    fn a_seed_decides_everything() {
        let mut path = Scanpath::new(LAPTOP, 1);
        path.uniform(2000.0);
        let samples = |seed| WebcamSubject::new(seed).record(&path).samples;
        assert_eq!(samples(1), samples(1));
        assert_ne!(samples(1), samples(2));
    }
}
