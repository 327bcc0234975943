//! What participants' gaze does for each other's fits.

use std::collections::BTreeMap;

use rayon::prelude::*;
use tacit_gaze::Method;
use tacit_gaze::methods::Settings;
use tacit_gaze::viewing::{COHORT_LIMIT, StimulusFixation};

use crate::calibration::{SessionCalibration, SessionFit};
use crate::viewing::SessionViewing;

/// By what was shown, each other person's contribution, the earliest first.
pub type Cohort<'a> = BTreeMap<&'a str, Vec<&'a [StimulusFixation]>>;

impl SessionViewing {
    /// Replaces the others' gaze that its fits draw on.
    pub fn draw_on(&mut self, cohort: &Cohort) {
        for (stimulus, content) in self.viewing.stimuli.iter_mut().zip(&self.contents) {
            let others = content.as_deref().and_then(|content| cohort.get(content));
            let others = (0..).zip(others.into_iter().flatten().take(COHORT_LIMIT));
            let numbered = others.flat_map(|(viewer, fixations)| {
                fixations.iter().map(move |fixation| StimulusFixation { viewer, ..*fixation })
            });
            stimulus.cohort = numbered.collect();
        }
    }

    pub fn draws_on_others(&self) -> bool {
        self.viewing.stimuli.iter().any(|stimulus| !stimulus.cohort.is_empty())
    }
}

/// Fits each person alone, then again with what the others' first fits contributed.
pub fn calibrate_together(
    method: Method,
    settings: &Settings,
    members: &mut [SessionViewing],
) -> Vec<SessionCalibration> {
    let alone: Vec<SessionFit> =
        members.par_iter().map(|member| member.calibrate(method, settings)).collect();
    let refit = |(own, member): (usize, &mut SessionViewing)| {
        let mut cohort = Cohort::new();
        let others = alone[..own].iter().chain(&alone[own + 1..]);
        for (content, fixations) in others.flat_map(|fit| &fit.contribution) {
            cohort.entry(content).or_default().push(fixations);
        }
        member.draw_on(&cohort);
        match member.draws_on_others() {
            true => member.calibrate(method, settings).calibration,
            false => alone[own].calibration.clone(),
        }
    };
    members.par_iter_mut().enumerate().map(refit).collect()
}
