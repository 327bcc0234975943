//! Real people's photos, as the tracker reads them.

use std::path::Path;

use tacit_bench_science::faces::{Album, Photo};
use tacit_gaze::geometry::Screen;
use tacit_gaze::sample::Reading;
use tacit_gaze::statistics::mean;
use tacit_gaze::{Calibration, Sample};
use tacit_vision::Networks;

pub struct Tracked {
    pub photo: Photo,
    pub reading: Reading,
}

pub struct Person {
    pub screen: Screen,
    /// To calibrate on.
    pub pool: Vec<Tracked>,
    /// From other days.
    tests: Vec<Tracked>,
}

impl Person {
    /// Tracks the photos in each of a folder's folders.
    pub fn read_all(folder: &Path, networks: &Networks) -> anyhow::Result<Vec<Self>> {
        Ok(Album::read_all(folder)?.into_iter().map(|album| Self::track(album, networks)).collect())
    }

    fn track(Album { screen, photos }: Album, networks: &Networks) -> Self {
        let files: Vec<_> = photos.iter().map(|photo| photo.file.as_path()).collect();
        let readings = tacit_recording::track_stills(&files, networks, &|_| {});
        let all =
            photos.into_iter().zip(readings).map(|(photo, reading)| Tracked { photo, reading });
        let (tests, pool) = all.partition(|tracked| tracked.photo.is_test);
        Self { screen, pool, tests }
    }

    /// The share of all photos in which the tracker found open eyes.
    pub fn share_with_eyes(&self) -> f64 {
        let photos = self.pool.iter().chain(&self.tests);
        mean(photos.map(|photo| f64::from(matches!(photo.reading, Reading::Webcam(_)))))
    }

    /// The mean error on the test photos, as if taken after all else.
    pub fn error_deg(&self, calibration: &Calibration) -> f64 {
        mean(self.tests.iter().map(|Tracked { photo, reading }| {
            let sample = Sample { time_ms: f64::MAX, reading: reading.clone() };
            photo.error_deg(&self.screen, calibration.gaze(&sample).point())
        }))
    }
}
