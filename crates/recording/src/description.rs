//! Reads and checks the JSON file that describes a recording.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tacit_gaze::Method;
use tacit_gaze::geometry::{Screen, ScreenPx, ScreenRect};
use tacit_gaze::viewing::{Press, StimulusFixation, StimulusPresentation, Target};
use tacit_media::{Ffmpeg, MediaInfo, MediaKind, read_gaze_file, table};

use crate::camera::Camera;
use crate::error::{Problem, TrackError};

/// Keys that mean nothing here. They are allowed, and reported in case they are misspelt.
type Unknown = BTreeMap<String, IgnoredAny>;

#[derive(Deserialize)]
struct Description {
    subject: String,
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
struct StimulusEntry {
    file: PathBuf,
    start_ms: f64,
    duration_ms: Option<f64>,
    rect_px: Option<[f64; 4]>,
    reference_gaze: Option<PathBuf>,
    fit: Option<bool>,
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

/// A checked description, whose files all exist.
pub struct Recording {
    pub subject: String,
    pub screen: Screen,
    pub(crate) camera: Camera,
    /// Each stimulus's file and reference gaze.
    pub stimuli: Vec<(PathBuf, Vec<StimulusFixation>)>,
    pub showings: Vec<StimulusPresentation>,
    pub presses: Vec<Press>,
    pub unknown_keys: Vec<String>,
    validation: Vec<Target>,
    calibration: Vec<Target>,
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

    let stimulus = |(index, stimulus): (usize, &StimulusEntry)| {
        let file = folder.join(&stimulus.file);
        let info = ffmpeg.probe(&file).map_err(TrackError::at(&file))?;
        let showing = stimulus.showing(index, &info, &screen);
        let showing =
            showing.map_err(|text| invalid(&format!("stimulus {}: {text}", index + 1)))?;
        let reference =
            stimulus.reference_gaze.as_ref().map(|name| reference_gaze(&folder.join(name)));
        Ok((
            (file, reference.transpose()?.unwrap_or_default()),
            stimulus.fit.unwrap_or(true).then_some(showing),
        ))
    };
    let (stimuli, showings): (Vec<_>, Vec<_>) =
        entry.stimuli.par_iter().enumerate().map(stimulus).collect::<Result<_, TrackError>>()?;
    let mut showings: Vec<_> = showings.into_iter().flatten().collect();
    showings.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));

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
    let (showings, unknown_keys) =
        (without_targets(showings, &validation), unknown.into_keys().collect());
    Ok(Recording {
        subject,
        screen,
        camera,
        stimuli,
        showings,
        presses,
        unknown_keys,
        validation,
        calibration,
    })
}

fn reference_gaze(path: &Path) -> Result<Vec<StimulusFixation>, TrackError> {
    read_gaze_file(&table::load(path).map_err(TrackError::at(path))?).map_err(TrackError::at(path))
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

/// Cuts the targets' times out of the showings, so that what scores a fit is never part of it.
fn without_targets(
    showings: Vec<StimulusPresentation>,
    targets: &[Target],
) -> Vec<StimulusPresentation> {
    let mut parts = Vec::new();
    for whole in showings {
        let mut rest = whole;
        for target in
            targets.iter().filter(|t| t.start_ms < whole.end_ms && whole.start_ms < t.end_ms)
        {
            parts.push(StimulusPresentation { end_ms: target.start_ms, ..rest });
            let start_ms = target.end_ms.max(rest.start_ms);
            rest = StimulusPresentation {
                start_ms,
                stimulus_start_ms: whole.stimulus_time_ms(start_ms),
                ..whole
            };
        }
        parts.push(rest);
    }
    parts.retain(|part| part.start_ms < part.end_ms);
    parts.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
    parts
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

impl StimulusEntry {
    fn showing(
        &self,
        stimulus: usize,
        info: &MediaInfo,
        screen: &Screen,
    ) -> Result<StimulusPresentation, &'static str> {
        let duration_ms = match (self.duration_ms, info.kind) {
            (Some(duration_ms), _) if duration_ms > 0.0 => duration_ms,
            (Some(_), _) => return Err("`duration_ms` must be positive"),
            (None, MediaKind::Video) => info.duration_ms,
            (None, MediaKind::Picture) => return Err("a picture needs `duration_ms`"),
        };
        let rect = match self.rect_px {
            Some([left, top, width, height]) if width.min(height) >= 2.0 => {
                ScreenRect { left, top, width, height }
            }
            Some(_) => {
                return Err(
                    "`rect_px` is the left, top, width and height in pixels, and needs an area",
                );
            }
            None => screen.rect().fit(f64::from(info.width) / f64::from(info.height)),
        };
        let start_ms = self.start_ms;
        if !(start_ms + duration_ms + (rect.left + rect.width) + (rect.top + rect.height))
            .is_finite()
        {
            return Err("its times or `rect_px` are too large");
        }
        Ok(StimulusPresentation {
            stimulus,
            start_ms,
            end_ms: start_ms + duration_ms,
            stimulus_start_ms: 0.0,
            rect,
        })
    }
}

impl Recording {
    /// The targets that fit a method, and those that score it. With none set aside for it, the
    /// explicit method fits on every other validation target.
    pub fn targets_for(&self, method: Method) -> (Vec<Target>, Vec<Target>) {
        let every_other = |first| self.validation.iter().skip(first).step_by(2).copied().collect();
        match method == Method::Explicit && self.calibration.is_empty() {
            true => (every_other(0), every_other(1)),
            false => (self.calibration.clone(), self.validation.clone()),
        }
    }
}
