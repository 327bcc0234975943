//! What participants' gaze does for each other's fits.

use std::collections::BTreeMap;

use rayon::prelude::*;
use tacit_gaze::Method;
use tacit_gaze::methods::Settings;
use tacit_gaze::viewing::COHORT_LIMIT;

use crate::calibration::{SessionCalibration, SessionFit};
use crate::contribution::SharedFixation;
use crate::viewing::SessionViewing;

/// By what was shown, each other person's contribution, the earliest first.
pub type Cohort<'a> = BTreeMap<&'a str, Vec<&'a [SharedFixation]>>;

impl SessionViewing {
    /// Replaces the others' gaze that its fits draw on.
    pub fn draw_on(&mut self, cohort: &Cohort) {
        for (index, shown) in self.shown().into_iter().enumerate() {
            let others = self.contents[index].as_deref().and_then(|content| cohort.get(content));
            let mut placed = Vec::new();
            if let (Some(others), Some((anchors, during))) = (others, shown) {
                for (viewer, shared) in (0..).zip(others).take(COHORT_LIMIT) {
                    placed.extend(anchors.place(viewer, shared, during.clone()));
                }
            }
            self.viewing.stimuli[index].cohort = placed;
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
