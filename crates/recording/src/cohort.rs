//! Calibrates several people together, each helped by the others' gaze.

use rayon::prelude::*;
use tacit_gaze::methods::{Fit, Settings};
use tacit_gaze::viewing::{COHORT_LIMIT, StimulusFixation};
use tacit_gaze::{Calibration, Method, Viewing, calibrate};

pub struct Member {
    pub viewing: Viewing,
    /// For each of the viewing's stimuli, a number that is the same for all who saw it.
    pub keys: Vec<usize>,
}

/// Fits each person alone, then again with what the others' first fits contributed.
pub fn calibrate_together(method: Method, members: &mut [Member]) -> Vec<Calibration> {
    let settings = Settings::default();
    let alone: Vec<(Fit, Vec<usize>)> = members
        .par_iter()
        .map(|member| (calibrate(method, &member.viewing, &settings), member.keys.clone()))
        .collect();
    let refit = |(own, member): (usize, &mut Member)| {
        for (stimulus, key) in member.viewing.stimuli.iter_mut().zip(&member.keys) {
            let others = alone.iter().enumerate().filter(|(other, _)| *other != own);
            let contributions = others.filter_map(|(other, (fit, keys))| {
                let (_, looks) = keys
                    .iter()
                    .zip(&fit.contribution)
                    .find(|(k, looks)| *k == key && !looks.is_empty())?;
                Some(
                    looks
                        .iter()
                        .map(move |look| StimulusFixation { viewer: other as u32, ..*look }),
                )
            });
            stimulus.cohort = contributions.take(COHORT_LIMIT).flatten().collect();
        }
        if member.viewing.stimuli.iter().all(|stimulus| stimulus.cohort.is_empty()) {
            return alone[own].0.calibration.clone();
        }
        let fit = calibrate(method, &member.viewing, &settings);
        member.viewing.stimuli.iter_mut().for_each(|stimulus| stimulus.cohort = Vec::new());
        fit.calibration
    };
    members.par_iter_mut().enumerate().map(refit).collect()
}
