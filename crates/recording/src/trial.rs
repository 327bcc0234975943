//! A description's `stimuli`, each of which is one trial.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tacit_gaze::geometry::{Screen, ScreenRect};
use tacit_gaze::measures::{Area, Keyframe, Region, Shape};
use tacit_gaze::viewing::StimulusFixation;
use tacit_gaze::warmup;
use tacit_media::{Ffmpeg, MediaInfo, MediaKind, read_gaze_file, table};

use crate::error::{Problem, TrackError};

/// It leaves room in a step's id for the number of a repeat.
const MAX_ID_LENGTH: usize = 190;

/// Keys that mean nothing here. They are allowed, and reported in case they are misspelt.
pub(crate) type Unknown = BTreeMap<String, IgnoredAny>;

#[derive(Deserialize)]
pub(crate) struct StimulusEntry {
    file: Option<PathBuf>,
    #[serde(default)]
    warmup: bool,
    trial: Option<String>,
    start_ms: f64,
    duration_ms: Option<f64>,
    rect_px: Option<[f64; 4]>,
    reference_gaze: Option<PathBuf>,
    fit: Option<bool>,
    areas: Option<Vec<AreaEntry>>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AreaEntry {
    name: String,
    rect: Option<[f64; 4]>,
    region: Option<Region>,
}

pub struct Trial {
    /// Unique in its recording, and fit to be a step's.
    pub id: String,
    pub name: String,
    /// The warm-up has none.
    pub file: Option<(PathBuf, MediaKind)>,
    pub start_ms: f64,
    pub end_ms: f64,
    pub rect: ScreenRect,
    pub reference: Arc<[StimulusFixation]>,
    /// By default it may fit a calibration, unless it differs by condition.
    pub fit: Option<bool>,
    pub areas: Vec<Area>,
}

/// In order of their start. `path` is that of the description.
pub(crate) fn read_all(
    entries: &[StimulusEntry],
    path: &Path,
    screen: &Screen,
    ffmpeg: &Ffmpeg,
) -> Result<Vec<Trial>, TrackError> {
    let read = |(index, entry): (usize, &StimulusEntry)| {
        let beside = |name: &PathBuf| path.with_file_name("").join(name);
        let probe = |file: PathBuf| {
            ffmpeg.probe(&file).map_err(TrackError::at(file.clone())).map(|info| (info, file))
        };
        let file = entry.file.as_ref().map(beside).map(probe).transpose()?;
        let reference = entry.reference_gaze.as_ref().map(|name| reference_gaze(&beside(name)));
        let trial = entry.checked(file, reference.transpose()?.unwrap_or_default(), screen);
        trial.map_err(|text| {
            TrackError::at(path)(Problem::Invalid(format!("stimulus {}: {text}", index + 1)))
        })
    };
    let mut trials =
        entries.par_iter().enumerate().map(read).collect::<Result<Vec<_>, TrackError>>()?;
    trials.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
    let (mut taken, mut repeats) = (HashSet::new(), BTreeMap::new());
    for trial in &mut trials {
        let (plain, repeat) = (trial.id.clone(), repeats.entry(trial.id.clone()).or_insert(1));
        while !taken.insert(trial.id.clone()) {
            *repeat += 1;
            trial.id = format!("{plain}-{repeat}");
        }
    }
    Ok(trials)
}

fn reference_gaze(path: &Path) -> Result<Vec<StimulusFixation>, TrackError> {
    read_gaze_file(&table::load(path).map_err(TrackError::at(path))?).map_err(TrackError::at(path))
}

/// Other scripts' letters become their code points, so that different names get different ids.
fn id(name: &str) -> String {
    let plain = |letter: char| match letter {
        '_' => letter.to_string(),
        _ if letter.is_ascii_alphanumeric() => letter.to_string(),
        _ if letter.is_alphanumeric() => format!("u{:x}", u32::from(letter)),
        _ => "-".to_owned(),
    };
    let mut id: String = name.chars().map(plain).collect();
    id.truncate(MAX_ID_LENGTH);
    id
}

impl StimulusEntry {
    fn checked(
        &self,
        file: Option<(MediaInfo, PathBuf)>,
        reference: Vec<StimulusFixation>,
        screen: &Screen,
    ) -> Result<Trial, String> {
        if self.warmup == file.is_some() {
            return Err("it needs either `file` or `\"warmup\": true`".into());
        }
        if self.warmup && !reference.is_empty() {
            return Err("the warm-up's path is known, so it takes no `reference_gaze`".into());
        }
        let info = file.as_ref().map(|(info, _)| info);
        let duration_ms = match (self.duration_ms, info) {
            (Some(duration_ms), _) if duration_ms > 0.0 => duration_ms,
            (Some(_), _) => return Err("`duration_ms` must be positive".into()),
            (None, None) => warmup::DURATION_MS,
            (None, Some(video)) if video.kind == MediaKind::Video => video.duration_ms,
            (None, Some(_)) => return Err("a picture needs `duration_ms`".into()),
        };
        let rect = match (self.rect_px, info) {
            (Some([left, top, width, height]), _) if width.min(height) >= 2.0 => {
                ScreenRect { left, top, width, height }
            }
            (Some(_), _) => {
                return Err(
                    "`rect_px` is the left, top, width and height in pixels, and needs an area"
                        .into(),
                );
            }
            (None, Some(info)) => screen.rect().fit(f64::from(info.width) / f64::from(info.height)),
            (None, None) => screen.rect(),
        };
        let (start_ms, end_ms) = (self.start_ms, self.start_ms + duration_ms);
        if !(end_ms + (rect.left + rect.width) + (rect.top + rect.height)).is_finite()
            || end_ms == start_ms
        {
            return Err("its times or `rect_px` are too large".into());
        }
        let stem = file.as_ref().and_then(|(_, path)| path.file_stem());
        let by_default =
            || stem.map_or("warm-up".into(), |stem| stem.to_string_lossy().into_owned());
        let name = self.trial.clone().unwrap_or_else(by_default);
        if self.trial.is_some() && (name.trim().is_empty() || name.contains(char::is_control)) {
            return Err("`trial` needs one line of text".into());
        }
        let areas =
            self.areas.iter().flatten().map(AreaEntry::checked).collect::<Result<Vec<_>, _>>()?;
        Area::check_all(&areas).map_err(|fault| fault.to_string())?;
        let file = file.map(|(info, path)| (path, info.kind));
        Ok(Trial {
            id: id(&name),
            name,
            file,
            start_ms,
            end_ms,
            rect,
            reference: reference.into(),
            fit: self.fit,
            areas,
        })
    }
}

impl AreaEntry {
    fn checked(&self) -> Result<Area, String> {
        let region = match (self.rect, &self.region) {
            (Some([left, top, width, height]), None) => {
                let shape = Some(Shape::Rectangle { left, top, width, height });
                Region::Shape { keyframes: vec![Keyframe { time_ms: 0.0, shape }] }
            }
            (None, Some(region @ Region::Shape { .. })) => region.clone(),
            _ => {
                return Err(format!(
                    "the area `{}` needs either `rect` or a `region` of the kind `shape`",
                    self.name
                ));
            }
        };
        Ok(Area { name: self.name.clone(), region })
    }
}
