//! Real people's photos, each with the point that it looks at.

use std::path::{Path, PathBuf};

use anyhow::Context;
use tacit_gaze::geometry::{Screen, ScreenMm, ScreenPx};
use tacit_gaze::sample::Reading;
use tacit_gaze::{Calibration, Sample};
use tacit_media::table;
use tacit_vision::Networks;

pub struct Photo {
    pub reading: Reading,
    pub target: ScreenPx,
    eye: ScreenMm,
}

pub struct Person {
    pub screen: Screen,
    /// To calibrate on.
    pub pool: Vec<Photo>,
    /// From other days.
    tests: Vec<Photo>,
}

impl Person {
    /// Tracks the photos in each of a folder's folders.
    pub fn read_all(folder: &Path, networks: &Networks) -> anyhow::Result<Vec<Self>> {
        let entries = folder.read_dir().with_context(|| format!("reading {}", folder.display()))?;
        let mut folders =
            entries.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
        folders.sort();
        folders.iter().map(|folder| Self::read(folder, networks)).collect()
    }

    fn read(folder: &Path, networks: &Networks) -> anyhow::Result<Self> {
        let screen = serde_json::from_slice(&std::fs::read(folder.join("screen.json"))?)?;
        let columns = [
            "file",
            "split",
            "target_x_px",
            "target_y_px",
            "eye_x_mm",
            "eye_y_mm",
            "eye_distance_mm",
        ];
        let rows: Vec<(PathBuf, _, _, _)> = table::read(
            &table::load(&folder.join("frames.csv"))?,
            columns,
            |[file, split, x, y, eye_x, eye_y, eye_z]| {
                let eye = ScreenMm::new(eye_x.number()?, eye_y.number()?, eye_z.number()?);
                Ok(Some((
                    folder.join(file.text),
                    split.text == "test",
                    ScreenPx::new(x.number()?, y.number()?),
                    eye,
                )))
            },
        )?;
        let files: Vec<_> = rows.iter().map(|row| row.0.as_path()).collect();
        let readings = tacit_recording::track_stills(&files, networks, &|_| {});
        let mut person = Self { screen, pool: Vec::new(), tests: Vec::new() };
        for ((_, is_test, target, eye), reading) in rows.into_iter().zip(readings) {
            let set = if is_test { &mut person.tests } else { &mut person.pool };
            set.push(Photo { reading, target, eye });
        }
        Ok(person)
    }

    /// The share of all photos in which the tracker found open eyes.
    pub fn share_with_eyes(&self) -> f64 {
        let photos = self.pool.iter().chain(&self.tests);
        tacit_bench_science::mean(
            photos.map(|photo| f64::from(matches!(photo.reading, Reading::Webcam(_)))),
        )
    }

    /// The mean error on the test photos, as if taken after all else. Gaze is clamped to the
    /// screen, and a photo with none counts as a look at the centre.
    pub fn error_deg(&self, calibration: &Calibration) -> f64 {
        let screen = &self.screen;
        tacit_bench_science::mean(self.tests.iter().map(|photo| {
            let sample = Sample { time_ms: f64::MAX, reading: photo.reading.clone() };
            let ScreenPx { x, y } = calibration.gaze(&sample).point().unwrap_or(screen.centre());
            let gaze = ScreenPx::new(x.clamp(0.0, screen.width_px), y.clamp(0.0, screen.height_px));
            screen.angle_deg(photo.eye, gaze, photo.target)
        }))
    }
}
