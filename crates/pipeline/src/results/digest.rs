//! A trial in the forms that views add up, so that a view of many trials need not go through each
//! one's fixations again.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use tacit_protocol::analysis::TrialExclusion;

use crate::trial::Scanpath;

pub struct Digest {
    /// Why the trial does not count.
    pub exclusion: Option<TrialExclusion>,
    pub(crate) scanpath: Scanpath,
    /// The fixations that lie on the surface.
    pub(crate) spots: Vec<Spot>,
    /// For each element that was looked at, its fingerprint and for how long.
    pub(crate) dwells_ms: Vec<(u64, f64)>,
    /// In the areas that were last asked for, under their fingerprint.
    measured: Mutex<Option<(u64, AreaRow)>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub fraction: [f32; 2],
    pub start_ms: f32,
    pub end_ms: f32,
}

/// A trial's measures in one area after another, with NaN for those that it lacks.
pub(crate) type AreaRow = Arc<[f64]>;

impl Digest {
    pub fn new(scanpath: Scanpath, exclusion: Option<TrialExclusion>) -> Self {
        let (mut spots, mut dwells_ms) = (Vec::new(), BTreeMap::new());
        for fixation in &scanpath.fixations {
            if let Some(fraction @ [0.0..1.0, 0.0..1.0]) = fixation.place.fraction {
                let start_ms = fixation.start_ms;
                spots.push(Spot { fraction, start_ms, end_ms: start_ms + fixation.duration_ms });
            }
            for &element in &fixation.elements {
                *dwells_ms.entry(element).or_default() += f64::from(fixation.duration_ms);
            }
        }
        Self {
            exclusion,
            scanpath,
            spots,
            dwells_ms: Vec::from_iter(dwells_ms),
            measured: Mutex::default(),
        }
    }

    /// What `measure` gives. `key` names all that it uses besides the scanpath.
    pub(crate) fn measured(&self, key: u64, measure: impl FnOnce(&Scanpath) -> AreaRow) -> AreaRow {
        let mut held = self.measured.lock().unwrap_or_else(PoisonError::into_inner);
        held.take_if(|held| held.0 != key);
        held.get_or_insert_with(|| (key, measure(&self.scanpath))).1.clone()
    }
}
