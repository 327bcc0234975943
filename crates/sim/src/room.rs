//! The light on a face during the warm-up, as a camera with automatic exposure records it.

use tacit_gaze::warmup::light_lag::{self, Light};
use tacit_gaze::warmup::{SHORTEST_MS, sky};

use crate::camera::Camera;
use crate::random::{Random, Wobble};

#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub seed: u64,
    /// The light that a white screen puts on the face, over that of the room.
    pub screen_share: f64,
    /// The time constant with which the camera brings the face's brightness back.
    pub exposure_ms: f64,
    /// Of the face's brightness from frame to frame, as a share of it.
    pub noise: f64,
}

impl Room {
    /// Anything from a sunny room to a dark one.
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed, "room");
        Self {
            seed,
            screen_share: 10_f64.powf(random.between(-2.5, 0.5)),
            exposure_ms: random.between(120.0, 900.0),
            noise: random.between(0.001, 0.006),
        }
    }

    /// What the participant's app would make of the camera's lag.
    pub fn measured_lag_ms(&self, camera: &Camera, gentle: bool) -> Option<f64> {
        let screen = |time_ms| sky::lightness(time_ms, gentle).powi(2);
        let mut changes: Vec<_> = (0..SHORTEST_MS as u32)
            .map(f64::from)
            .map(|time_ms| Light { time_ms, level: screen(time_ms) })
            .collect();
        changes.dedup_by_key(|light| light.level);

        let mut random = Random::new(self.seed, "room light");
        let (sway, frame_ms) = (Wobble::<1>::new(&mut random, 900.0), 1000.0 / camera.rate_hz);
        let mut gain = 1.0;
        let frame = |exposure: crate::camera::Exposure| {
            // The shutter is open for most of a frame.
            let open =
                [-0.3, -0.1, 0.1, 0.3].map(|part| screen(exposure.shows_ms + part * frame_ms));
            let light = 1.0 + self.screen_share * open.iter().sum::<f64>() / 4.0;
            let exposed = gain * light * (1.0 + 0.03 * sway.at(exposure.shows_ms)[0]);
            gain *= exposed.powf((-frame_ms / self.exposure_ms).exp() - 1.0);
            Light {
                time_ms: exposure.stamp_ms,
                level: exposed.sqrt() * random.normal(1.0, self.noise),
            }
        };
        let face: Vec<_> = camera.exposures(self.seed, SHORTEST_MS).map(frame).collect();
        light_lag::measure(&changes, &face)
    }
}
