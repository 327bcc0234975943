//! Real stimuli with real scanpaths, from a folder that the user supplies.

use std::path::{Path, PathBuf};

use anyhow::Context;
use tacit_gaze::viewing::StimulusFixation;
use tacit_media::{read_gaze_file, table};

pub struct Clip {
    pub file: PathBuf,
    pub duration_ms: f64,
    /// All viewers'.
    pub fixations: Vec<StimulusFixation>,
}

impl Clip {
    /// Reads `index.csv`, whose columns are `file`, `fixations` and `duration_ms`.
    pub fn read_all(folder: &Path) -> anyhow::Result<Vec<Self>> {
        let load = |name: &str| {
            let path = folder.join(name);
            table::load(&path).with_context(|| format!("reading {}", path.display()))
        };
        let columns = ["file", "fixations", "duration_ms"];
        let rows = table::read(&load("index.csv")?, columns, |[file, fixations, duration]| {
            Ok(Some((folder.join(file.text), fixations.text.to_owned(), duration.number()?)))
        })?;
        let clip = |(file, fixations, duration_ms): (PathBuf, String, f64)| {
            let fixations = read_gaze_file(&load(&fixations)?).context(fixations)?;
            Ok(Self { file, duration_ms, fixations })
        };
        rows.into_iter().map(clip).collect()
    }

    /// One viewer's fixations. Numbers past the last viewer start again at the first.
    pub fn viewer(&self, number: u64) -> Vec<StimulusFixation> {
        let mut viewers: Vec<u32> = self.fixations.iter().map(|fixation| fixation.viewer).collect();
        viewers.sort_unstable();
        viewers.dedup();
        let chosen = viewers.get(number as usize % viewers.len().max(1));
        self.fixations.iter().filter(|fixation| Some(&fixation.viewer) == chosen).copied().collect()
    }
}
