//! Recordings that are given together, with the files and the areas that they have in common.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use tacit_gaze::Sample;
use tacit_gaze::attention::ContentMaps;
use tacit_gaze::measures::Area;
use tacit_media::{Ffmpeg, MediaKind, attention_maps, sha256, side_by_side};
use tacit_pipeline::{Material, StimulusSurface};
use tacit_protocol::study::{Design, Step, StepKind};
use tacit_vision::Networks;
use uuid::Uuid;

use crate::error::TrackError;
use crate::recording::{BLANK_STEP, Recording};
use crate::trial::Trial;
use crate::{camera, description};

/// How far one part of the work is.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The name of a stimulus's file, or of a subject.
    pub name: &'a str,
    pub fraction: f64,
}

pub struct Collection {
    pub recordings: Vec<Recording>,
    /// Copies of a file are one.
    pub files: Vec<StimulusFile>,
    /// An index into `files`.
    by_path: HashMap<PathBuf, usize>,
    ffmpeg: Ffmpeg,
}

pub struct StimulusFile {
    /// It follows from the content, until a study gives the file another.
    pub id: Uuid,
    pub name: String,
    pub path: PathBuf,
    /// Its SHA-256, in hexadecimal.
    pub content_hash: String,
    /// Absent for a file that no fit uses.
    pub maps: Option<Arc<ContentMaps>>,
}

impl Collection {
    /// Checks every description.
    pub fn read(paths: &[PathBuf]) -> Result<Self, TrackError> {
        let ffmpeg = Ffmpeg::find().map_err(TrackError::at("ffmpeg"))?;
        let recordings = description::read_all(paths, &ffmpeg)?;
        let (mut files, mut by_path, mut by_hash) = (Vec::new(), HashMap::new(), HashMap::new());
        for (path, _) in
            recordings.iter().flat_map(|recording| &recording.trials).flat_map(|trial| &trial.file)
        {
            if !by_path.contains_key(path) {
                let (content_hash, _) =
                    std::fs::File::open(path).and_then(sha256).map_err(TrackError::at(path))?;
                let index = *by_hash.entry(content_hash.clone()).or_insert_with(|| {
                    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                    let (id, path) = (id_of(&content_hash), path.clone());
                    files.push(StimulusFile { id, name, path, content_hash, maps: None });
                    files.len() - 1
                });
                by_path.insert(path.clone(), index);
            }
        }
        let mut collection = Self { recordings, files, by_path, ffmpeg };
        collection.hold_out_what_differs();
        collection.areas()?;
        Ok(collection)
    }

    /// The index in `files` of a trial's.
    pub fn file_index(&self, trial: &Trial) -> Option<usize> {
        trial.file.as_ref().map(|(path, _)| self.by_path[path])
    }

    /// As in a study, what some condition is not shown stays out of the fits unless it is asked for.
    fn hold_out_what_differs(&mut self) {
        let mut seen = HashMap::<String, HashSet<Option<usize>>>::new();
        for Recording { condition, trials, .. } in &self.recordings {
            if let Some(condition) = condition {
                seen.entry(condition.clone())
                    .or_default()
                    .extend(trials.iter().map(|trial| self.file_index(trial)));
            }
        }
        for trial in self.recordings.iter_mut().flat_map(|recording| &mut recording.trials) {
            let file = trial.file.as_ref().map(|(path, _)| self.by_path[path]);
            trial.fit.get_or_insert(seen.values().all(|files| files.contains(&file)));
        }
    }

    fn step(&self, trial: &Trial) -> Step {
        let stimulus = self.file_index(trial).map(|index| self.files[index].id);
        let kind = match stimulus.zip(trial.file.as_ref().map(|(_, kind)| *kind)) {
            None => StepKind::Warmup,
            Some((stimulus, MediaKind::Video)) => StepKind::Video { stimulus, muted: false },
            Some((stimulus, MediaKind::Picture)) => StepKind::Picture {
                stimulus,
                duration_ms: (trial.end_ms - trial.start_ms).round() as u32,
            },
        };
        Step { name: trial.name.clone(), ..Step::new(&trial.id, kind) }
    }

    /// A step for each of a recording's trials.
    pub fn design(&self, recording: &Recording) -> Design {
        let mut steps: Vec<_> = recording.trials.iter().map(|trial| self.step(trial)).collect();
        let blank = StepKind::Instructions { title: "Recording".into(), text: String::new() };
        steps.extend(steps.is_empty().then(|| Step::new(BLANK_STEP, blank)));
        let conditions: std::collections::BTreeSet<_> =
            self.recordings.iter().flat_map(|each| each.condition.clone()).collect();
        Design { steps, conditions: Vec::from_iter(conditions), ..Design::default() }
    }

    /// Every trial's surface. An area that one description gives it holds for all.
    pub fn areas(&self) -> Result<Vec<(StimulusSurface, Vec<Area>)>, TrackError> {
        let mut surfaces = BTreeMap::new();
        for recording in &self.recordings {
            for trial in &recording.trials {
                let Some(surface) = StimulusSurface::of_step(&self.step(trial)) else { continue };
                let (_, areas) =
                    surfaces.entry(surface.id.clone()).or_insert((surface, Vec::new()));
                merge_areas(areas, &trial.areas).map_err(|name| {
                    let text = format!("the area `{name}` of the trial `{}` has another shape in an earlier description", trial.name);
                    TrackError::at(&recording.path)(text.as_str())
                })?;
            }
        }
        Ok(surfaces.into_values().collect())
    }

    /// Computes the attention maps of the files that fits use.
    pub fn add_maps(
        &mut self,
        networks: &Networks,
        progress: &(impl Fn(Progress<'_>) + Sync),
    ) -> Result<(), TrackError> {
        let trials = self.recordings.iter().flat_map(|recording| &recording.trials);
        let used: HashSet<_> = trials
            .filter(|trial| trial.fit != Some(false))
            .flat_map(|trial| self.file_index(trial))
            .collect();
        let used: Vec<_> = (0..self.files.len()).filter(|index| used.contains(index)).collect();
        let maps = side_by_side(&used, |&index| {
            let StimulusFile { name, path, .. } = &self.files[index];
            let maps = attention_maps(&self.ffmpeg, networks, path, |fraction| {
                progress(Progress { name, fraction })
            });
            maps.map_err(TrackError::at(path))
        });
        for (index, maps) in used.into_iter().zip(maps) {
            self.files[index].maps = Some(Arc::new(maps?));
        }
        Ok(())
    }

    /// By the ids of a recording's trials.
    pub(crate) fn materials(&self, recording: &Recording) -> HashMap<String, Material> {
        let material = |trial: &Trial| {
            let maps = self.files[self.file_index(trial)?].maps.clone();
            Some((trial.id.clone(), Material { maps, reference: trial.reference.clone() }))
        };
        recording.trials.iter().filter_map(material).collect()
    }

    /// Each recording's samples.
    pub fn track(
        &self,
        networks: &Networks,
        progress: &(impl Fn(Progress<'_>) + Sync),
    ) -> Result<Vec<Vec<Sample>>, TrackError> {
        let track = |recording: &Recording| {
            let progress = |fraction| progress(Progress { name: &recording.subject, fraction });
            camera::track(&recording.camera, &self.ffmpeg, networks, &progress)
        };
        side_by_side(&self.recordings, track).into_iter().collect()
    }
}

/// Adds the areas that are new. The error is the name of one that is there with another region.
pub fn merge_areas(areas: &mut Vec<Area>, more: &[Area]) -> Result<(), String> {
    for area in more {
        match areas.iter().find(|known| known.name == area.name) {
            None => areas.push(area.clone()),
            Some(known) if known == area => {}
            Some(known) => return Err(known.name.clone()),
        }
    }
    Ok(())
}

/// The same for the same text, so that tracking again gives the same tables.
pub(crate) fn id_of(text: &str) -> Uuid {
    Uuid::new_v5(&Uuid::NAMESPACE_OID, text.as_bytes())
}
