//! Fits each of a session's setups on its own samples.

use std::borrow::Cow;
use std::collections::BTreeMap;

use tacit_gaze::calibration::{Period, Reason, Stretch};
use tacit_gaze::methods::{Fit, Settings};
use tacit_gaze::viewing::StimulusPresentation;
use tacit_gaze::{Calibration, Method, Viewing};
use tacit_protocol::calibration::{CalibrationDocument, SetupCalibration};

use crate::contribution::SharedFixation;
use crate::setup::{Setup, setup_at};
use crate::viewing::SessionViewing;

#[derive(Clone, Debug, PartialEq)]
pub struct SessionCalibration {
    /// That of the setup which was used last. It applies wherever no other does.
    pub last: Calibration,
    pub other_setups: Vec<SetupCalibration>,
}

pub struct SessionFit {
    pub calibration: SessionCalibration,
    /// This person's part in the cohort's gaze, by what was shown.
    pub contribution: BTreeMap<String, Vec<SharedFixation>>,
}

impl From<CalibrationDocument> for SessionCalibration {
    fn from(document: CalibrationDocument) -> Self {
        Self { last: document.calibration, other_setups: document.other_setups }
    }
}

impl SessionCalibration {
    /// Each setup's, with the last one's last.
    pub fn all(&self) -> impl Iterator<Item = &Calibration> + Clone {
        self.other_setups.iter().map(|setup| &setup.calibration).chain([&self.last])
    }

    pub(crate) fn stretches(&self) -> Vec<Stretch> {
        let mut all: Vec<_> = self.all().flat_map(|each| each.stretches.iter().copied()).collect();
        all.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
        all
    }

    pub(crate) fn earlier_stretches(&self) -> Vec<&[Period]> {
        self.other_setups.iter().map(|setup| setup.stretches.as_slice()).collect()
    }
}

impl SessionViewing {
    pub fn calibrate(&self, method: Method, settings: &Settings) -> SessionFit {
        let earlier = &self.setups[..self.setups.len().saturating_sub(1)];
        let stretches: Vec<_> = earlier.iter().map(|setup| setup.stretches.as_slice()).collect();
        let (mut contribution, shown) = (BTreeMap::<String, Vec<_>>::new(), self.shown());
        let mut fit_setup = |index: usize| {
            let mut fit = fit(method, &self.part(&stretches, index), settings);
            for ((content, shown), own) in self.contents.iter().zip(&shown).zip(fit.contribution) {
                let (Some(content), Some((anchors, _))) = (content, shown) else { continue };
                for shared in own.iter().filter_map(|fixation| anchors.share(fixation)) {
                    contribution.entry(content.clone()).or_default().push(shared);
                }
            }
            if let Some(setup) = self.setups.get(index) {
                fit.calibration.feature_version = setup.feature_version;
            }
            fit.calibration
        };
        let other = |(index, Setup { camera, stretches, .. }): (usize, &Setup)| SetupCalibration {
            camera: camera.clone(),
            stretches: stretches.clone(),
            calibration: fit_setup(index),
        };
        let other_setups = earlier.iter().enumerate().map(other).collect();
        let last = fit_setup(earlier.len());
        SessionFit { calibration: SessionCalibration { last, other_setups }, contribution }
    }

    /// What was recorded and shown with one setup, given the stretches of all but the last.
    pub(crate) fn part(&self, earlier: &[&[Period]], index: usize) -> Cow<'_, Viewing> {
        let whole = &self.viewing;
        if earlier.is_empty() {
            return Cow::Borrowed(whole);
        }
        let own = whole.samples.iter().filter(|sample| setup_at(earlier, sample.time_ms) == index);
        let mut part = Viewing::new(whole.screen, own.cloned().collect());
        let known: Vec<_> = self.setups.iter().map(|setup| setup.stretches.as_slice()).collect();
        let setup =
            part.samples.first().and_then(|first| self.setups.get(setup_at(&known, first.time_ms)));
        if let Some(setup) = setup {
            (part.screen, part.rig) = (setup.screen, setup.rig.clone());
        }
        let was_seen = |shown: &StimulusPresentation| {
            let next = part.samples.partition_point(|sample| sample.time_ms < shown.start_ms);
            part.samples.get(next).is_some_and(|sample| sample.time_ms < shown.end_ms)
        };
        Cow::Owned(Viewing {
            presentations: whole.presentations.iter().copied().filter(was_seen).collect(),
            stimuli: whole.stimuli.clone(),
            presses: whole.presses.clone(),
            calibration_targets: whole.calibration_targets.clone(),
            finished: whole.finished,
            ..part
        })
    }
}

fn fit(method: Method, viewing: &Viewing, settings: &Settings) -> Fit {
    let fit = tacit_gaze::calibrate(method, viewing, settings);
    // JSON has no NaN, so a fit that holds one could be stored but never read.
    match serde_json::to_value(&fit.calibration).and_then(serde_json::from_value::<Calibration>) {
        Ok(_) => fit,
        Err(_) => Calibration::new(method, viewing, None, Some(Reason::Unstable)).into(),
    }
}
