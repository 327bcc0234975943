//! Reads and checks the JSON file that describes a recording.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use tacit_gaze::geometry::{Screen, ScreenPx};
use tacit_gaze::viewing::{Press, Target};
use tacit_media::{Ffmpeg, table};
use tacit_protocol::limits::NAME_LENGTH;

use crate::camera::Camera;
use crate::error::{Problem, TrackError};
use crate::recording::Recording;
use crate::trial::{self, StimulusEntry, Unknown};

#[derive(Deserialize)]
struct Description {
    subject: String,
    condition: Option<String>,
    screen: ScreenEntry,
    camera: CameraEntry,
    stimuli: Vec<StimulusEntry>,
    validation: Option<Vec<TargetEntry>>,
    calibration: Option<Vec<TargetEntry>>,
    presses: Option<Vec<PressEntry>>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Deserialize)]
struct ScreenEntry {
    width_px: f64,
    height_px: f64,
    width_mm: Option<f64>,
    height_mm: Option<f64>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Deserialize)]
struct CameraEntry {
    video: Option<PathBuf>,
    frames: Option<PathBuf>,
    #[serde(default)]
    stills: bool,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Deserialize)]
struct TargetEntry {
    start_ms: f64,
    end_ms: f64,
    x_px: f64,
    y_px: f64,
}

#[derive(Deserialize)]
struct PressEntry {
    time_ms: f64,
    x_px: f64,
    y_px: f64,
}

pub fn read_all(paths: &[PathBuf], ffmpeg: &Ffmpeg) -> Result<Vec<Recording>, TrackError> {
    let recordings =
        paths.par_iter().map(|path| read(path, ffmpeg)).collect::<Result<Vec<_>, _>>()?;
    let mut seen = HashMap::new();
    for (path, recording) in paths.iter().zip(&recordings) {
        // Some file systems take names in any letter case for one.
        match seen.entry(recording.subject.to_lowercase()) {
            Entry::Vacant(entry) => entry.insert(path),
            Entry::Occupied(first) => {
                let (subject, first) = (&recording.subject, first.get().display());
                let text = format!(
                    "the subject `{subject}` is also in {first}; give each recording its own"
                );
                return Err(TrackError::at(path)(text.as_str()));
            }
        };
    }
    Ok(recordings)
}

fn read(path: &Path, ffmpeg: &Ffmpeg) -> Result<Recording, TrackError> {
    let invalid = |text: &str| TrackError::at(path)(text);
    let bytes = fs::read(path).map_err(TrackError::at(path))?;
    let entry: Description =
        serde_json::from_str(&table::text(&bytes)).map_err(TrackError::at(path))?;
    let folder = path.parent().unwrap_or(Path::new(""));

    let subject = entry.subject;
    let forbidden = |c: char| c.is_control() || "/\\".contains(c);
    if subject.trim().is_empty()
        || subject.starts_with('.')
        || subject.contains(forbidden)
        || subject.len() > 200
    {
        return Err(invalid(
            "`subject` names a folder, so it needs 1 to 200 bytes, no slash and no leading dot",
        ));
    }
    let screen = entry.screen.checked().map_err(TrackError::at(path))?;
    let camera = match (&entry.camera.video, &entry.camera.frames) {
        (Some(video), None) => Camera::video(folder.join(video), entry.camera.stills, ffmpeg)?,
        (None, Some(list)) => Camera::frames(folder.join(list), entry.camera.stills)?,
        _ => return Err(invalid("`camera` needs either `video` or `frames`")),
    };

    if subject
        .rsplit_once('.')
        .is_some_and(|(_, ending)| ["csv", "json", "txt"].contains(&&*ending.to_lowercase()))
    {
        return Err(invalid(
            "`subject` names a folder beside the tables, so it cannot end in .csv, .json or .txt",
        ));
    }
    let is_name = |name: &String| {
        !name.trim().is_empty() && name.len() <= NAME_LENGTH && !name.contains(char::is_control)
    };
    if !entry.condition.iter().all(is_name) {
        return Err(invalid("`condition` needs one line of 1 to 200 bytes"));
    }
    let trials = trial::read_all(&entry.stimuli, path, &screen, ffmpeg)?;

    let validation = targets(entry.validation).map_err(TrackError::at(path))?;
    let calibration = targets(entry.calibration).map_err(TrackError::at(path))?;
    if calibration
        .iter()
        .any(|a| validation.iter().any(|b| a.start_ms < b.end_ms && b.start_ms < a.end_ms))
    {
        return Err(invalid("a `calibration` target overlaps a `validation` target in time"));
    }
    let press = |press: PressEntry| Press {
        time_ms: press.time_ms,
        point: ScreenPx::new(press.x_px, press.y_px),
    };
    let mut presses: Vec<_> = entry.presses.into_iter().flatten().map(press).collect();
    presses.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));

    let mut unknown = entry.unknown;
    unknown.extend(entry.screen.unknown.into_iter().chain(entry.camera.unknown));
    unknown.extend(entry.stimuli.into_iter().flat_map(|stimulus| stimulus.unknown));
    Ok(Recording {
        path: path.to_owned(),
        subject,
        condition: entry.condition,
        screen,
        camera,
        trials,
        presses,
        unknown_keys: unknown.into_keys().collect(),
        validation,
        calibration,
    })
}

fn targets(entries: Option<Vec<TargetEntry>>) -> Result<Vec<Target>, Problem> {
    let target = |TargetEntry { start_ms, end_ms, x_px, y_px }| match start_ms < end_ms {
        true => Ok(Target { start_ms, end_ms, point: ScreenPx::new(x_px, y_px) }),
        false => Err(Problem::Invalid(format!(
            "the target at {start_ms} ms does not end after it starts"
        ))),
    };
    let mut targets = entries.into_iter().flatten().map(target).collect::<Result<Vec<_>, _>>()?;
    targets.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
    Ok(targets)
}

impl ScreenEntry {
    fn checked(&self) -> Result<Screen, Problem> {
        let (width_px, height_px) = (self.width_px, self.height_px);
        let screen = match (self.width_mm, self.height_mm) {
            (Some(width_mm), Some(height_mm)) => {
                Screen::new(width_px, height_px, width_mm, height_mm)
            }
            (Some(width_mm), None) => {
                Screen::new(width_px, height_px, width_mm, width_mm * height_px / width_px)
            }
            (None, Some(height_mm)) => {
                Screen::new(width_px, height_px, height_mm * width_px / height_px, height_mm)
            }
            (None, None) => Screen::estimated(width_px, height_px),
        };
        let problem = "`screen` needs sizes from 20 to 20,000, in pixels and in millimetres";
        screen.is_plausible().then_some(screen).ok_or(problem.into())
    }
}
