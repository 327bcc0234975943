//! What tables are made from.

use std::collections::{BTreeMap, HashMap};
use std::io::Result;

use chrono::{DateTime, Utc};
use serde::Serialize;
use tacit_gaze::measures::Area;
use tacit_gaze::{Method, Sample};
use tacit_protocol::analysis::{Alignment, ExclusionRules, TrialExclusion, TrialQuality};
use tacit_protocol::study::{Design, Step};
use tacit_protocol::timeline::{Answer, StepSpan, Timeline};
use uuid::Uuid;

use crate::experiment::{Experiment, RowLooks};
use crate::results::{Amendment, Entry};
use crate::surface::{Source, StimulusSurface};
use crate::trial::{Scanpath, Track};

/// What an export covers.
pub struct Study {
    pub name: String,
    /// The program's version.
    pub version: String,
    /// The study's own, for sessions that have no calibration.
    pub method: Method,
    pub rules: ExclusionRules,
    pub methods_paragraph: String,
    pub frozen: Option<Frozen>,
    /// The only condition that is exported.
    pub condition: Option<String>,
    /// What the sessions' groups are of, and the only group that is exported.
    pub by: Option<String>,
    pub group: Option<String>,
    /// That of the time course.
    pub alignment: Alignment,
    /// Whether excluded or not.
    pub entries: Vec<Entry>,
    /// By revision.
    pub designs: BTreeMap<u32, Design>,
    /// The names of the files, by their ids.
    pub file_names: HashMap<Uuid, String>,
    pub surfaces: Vec<(StimulusSurface, Vec<Area>)>,
}

/// The frozen analysis that an export is of.
#[derive(Clone, Debug, Serialize)]
pub struct Frozen {
    pub id: Uuid,
    pub name: String,
    pub frozen_at: DateTime<Utc>,
    pub amended: Option<Amendment>,
}

/// A trial without its samples.
pub struct StoredTrial {
    pub surface: String,
    pub exclusion: Option<TrialExclusion>,
    pub expected_error_deg: Option<f64>,
    /// Their names, with spaces between.
    pub flags: Option<String>,
    pub scanpath: Scanpath,
}

impl StoredTrial {
    pub fn new(
        surface: String,
        exclusion: Option<TrialExclusion>,
        quality: &TrialQuality,
        scanpath: Scanpath,
    ) -> Self {
        Self {
            surface,
            exclusion,
            expected_error_deg: quality.expected_error_deg,
            flags: flag_names(quality),
            scanpath,
        }
    }
}

pub(super) fn flag_names(quality: &TrialQuality) -> Option<String> {
    let names = Vec::from_iter(quality.flags.iter().map(|flag| flag.name()));
    (!names.is_empty()).then(|| names.join(" "))
}

/// Reads one session's data at a time. A session that was erased meanwhile has none.
pub trait Sessions {
    /// Also of a session that has no calibration.
    fn events(&self, entry: &Entry) -> Result<(Vec<StepSpan>, Vec<Answer>)>;
    fn timeline(&self, entry: &Entry) -> Result<Timeline>;
    fn trials(&self, entry: &Entry) -> Result<Vec<StoredTrial>>;
    fn rows(&self, entry: &Entry) -> Result<Vec<RowLooks>>;
    /// By the surface's id; the frames outside trials have none.
    fn tracks(&self, entry: &Entry) -> Result<Vec<(Option<String>, Track)>>;
    fn samples(&self, entry: &Entry) -> Result<Vec<Sample>>;
    /// The recruitment id under `external_id`, and the link's parameters.
    fn recruitment(&self, entry: &Entry) -> Result<BTreeMap<String, String>>;
}

impl Study {
    /// Of all revisions, the latest first.
    pub(super) fn experiments(&self) -> Vec<Experiment<'_>> {
        self.designs.values().rev().flat_map(Experiment::all).collect()
    }

    pub(super) fn surface(&self, id: &str) -> Option<&(StimulusSurface, Vec<Area>)> {
        self.surfaces.iter().find(|(surface, _)| surface.id == id)
    }

    /// A step as this person saw it.
    pub fn step(&self, entry: &Entry, id: &str) -> Option<&Step> {
        self.designs.get(&entry.revision)?.step(id)
    }

    pub(super) fn stimulus_name(&self, source: &Source) -> String {
        let file = match source {
            Source::Picture { stimulus } | Source::Video { stimulus } => {
                self.file_names.get(stimulus)
            }
            Source::Warmup | Source::Page { .. } => None,
        };
        file.cloned().unwrap_or_else(|| source.name())
    }
}
