//! The tracker and its real networks, on drawn and rendered faces.

mod eye_model;
mod rooms;
mod tracker;

use std::sync::LazyLock;

use tacit_gaze::geometry::{ScreenMm, ScreenPx};
use tacit_gaze::sample::{Reading, WebcamFeatures};
use tacit_sim::LAPTOP;
use tacit_sim::face::DrawnFace;
use tacit_vision::{Frame, Networks, Tracker};

static NETWORKS: LazyLock<Networks> =
    LazyLock::new(|| tacit_models::networks(None).expect("the models can be fetched"));

/// A tracker that is shown 30 frames a second.
struct Film {
    tracker: Tracker,
    time_ms: f64,
}

impl Film {
    fn new() -> Self {
        Self { tracker: Tracker::new(&NETWORKS), time_ms: 0.0 }
    }

    /// With a sensor's noise: one byte in seven is a level off, and others in each frame.
    fn show(&mut self, pixels: &[u8]) -> Reading {
        let mut noisy = pixels.to_vec();
        noisy.iter_mut().skip(self.time_ms as usize % 7).step_by(7).for_each(|byte| *byte ^= 1);
        self.show_exactly(&noisy)
    }

    fn show_exactly(&mut self, pixels: &[u8]) -> Reading {
        self.time_ms += 33.0;
        self.tracker.track(&Frame::rgb(640, 480, pixels), self.time_ms)
    }

    fn look(&mut self, face: &DrawnFace, gaze: ScreenPx) -> WebcamFeatures {
        match self.show(&face.render(gaze)) {
            Reading::Webcam(features) => *features,
            other => panic!("{other:?} while looking at {gaze:?}"),
        }
    }
}

fn face_at(x: f64, y: f64, z: f64) -> DrawnFace {
    DrawnFace { head: ScreenMm::new(x, y, z), ..DrawnFace::new(LAPTOP) }
}

fn picture(face: &DrawnFace) -> Vec<u8> {
    face.render(LAPTOP.centre())
}
