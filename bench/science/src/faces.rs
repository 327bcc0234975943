//! Real people's photos, each with the point that it looks at, from a folder that the user supplies.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tacit_gaze::geometry::{Screen, ScreenMm, ScreenPx};
use tacit_media::table;

pub struct Photo {
    pub file: PathBuf,
    pub day: String,
    /// Whether it is from a day that is kept for scoring.
    pub is_test: bool,
    pub target: ScreenPx,
    eye: ScreenMm,
}

/// One person's folder, with its `screen.json` and `frames.csv`.
pub struct Album {
    pub screen: Screen,
    pub photos: Vec<Photo>,
}

impl Album {
    pub fn read_all(folder: &Path) -> Result<Vec<Self>> {
        let entries = folder.read_dir().with_context(|| format!("reading {}", folder.display()))?;
        let mut folders = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        folders.sort();
        folders.iter().map(|folder| Self::read(folder)).collect()
    }

    fn read(folder: &Path) -> Result<Self> {
        let screen = serde_json::from_slice(&std::fs::read(folder.join("screen.json"))?)?;
        let columns = [
            "file",
            "day",
            "split",
            "target_x_px",
            "target_y_px",
            "eye_x_mm",
            "eye_y_mm",
            "eye_distance_mm",
        ];
        let text = table::load(&folder.join("frames.csv"))?;
        let photos =
            table::read(&text, columns, |[file, day, split, x, y, eye_x, eye_y, eye_z]| {
                Ok(Some(Photo {
                    file: folder.join(file.text),
                    day: day.text.to_owned(),
                    is_test: split.text == "test",
                    target: ScreenPx::new(x.number()?, y.number()?),
                    eye: ScreenMm::new(eye_x.number()?, eye_y.number()?, eye_z.number()?),
                }))
            })?;
        Ok(Self { screen, photos })
    }
}

impl Photo {
    pub fn error_deg(&self, screen: &Screen, gaze: Option<ScreenPx>) -> f64 {
        screen.angle_deg(self.eye, scored(screen, gaze), self.target)
    }

    pub fn error_px(&self, screen: &Screen, gaze: Option<ScreenPx>) -> f64 {
        scored(screen, gaze).distance(self.target)
    }
}

/// Gaze is clamped to the screen, and none counts as a look at the centre.
fn scored(screen: &Screen, gaze: Option<ScreenPx>) -> ScreenPx {
    let ScreenPx { x, y } = gaze.unwrap_or(screen.centre());
    ScreenPx::new(x.clamp(0.0, screen.width_px), y.clamp(0.0, screen.height_px))
}
