//! The calibration methods, one to a module.

pub mod choi;
mod explicit;
pub mod fused;
mod maps;
pub mod wang_ji;

use serde::{Deserialize, Serialize};

use crate::calibration::{Calibration, Reason};
pub use crate::calibration::{Method, UnknownMethod};
use crate::correction::Correction;
pub use crate::mapping::Parameters;
use crate::sample::{Reading, Sample};
use crate::viewing::{StimulusFixation, Viewing};
pub use maps::MapSource;

/// What can be adjusted in the methods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = MethodSettings))]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Its anatomy also serves `centre-prior` and `saliency-prior`.
    pub wang_ji: wang_ji::WangJiSettings,
    /// Also for `sugano`.
    pub choi: choi::ChoiSettings,
    /// For `choi`, `sugano` and `saliency-prior`.
    pub maps: MapSource,
}

#[derive(Debug, thiserror::Error)]
#[error("the method setting `{name}` must be from {low} to {high}")]
pub struct InvalidSetting {
    name: &'static str,
    low: f64,
    high: f64,
}

impl Settings {
    pub fn validate(&self) -> Result<(), InvalidSetting> {
        let mut ranges = self.wang_ji.ranges().into_iter().chain(self.choi.ranges());
        let outside = ranges.find(|&(_, value, low, high)| !(low..=high).contains(&value));
        outside.map_or(Ok(()), |(name, _, low, high)| Err(InvalidSetting { name, low, high }))
    }
}

/// A setting's name and value, and the lowest and highest that it may be.
type SettingRange = (&'static str, f64, f64, f64);

/// A method's result.
#[derive(Clone, Debug)]
pub struct Fit {
    pub calibration: Calibration,
    /// This person's contribution to others' [`crate::viewing::Stimulus::cohort`]: one list for
    /// each of the viewing's stimuli, or none at all. It owes nothing to the cohort itself, so a
    /// refit leaves it unchanged and nobody's gaze comes back to them through a third person.
    pub contribution: Vec<Vec<StimulusFixation>>,
}

impl From<Calibration> for Fit {
    fn from(calibration: Calibration) -> Self {
        Self { calibration, contribution: Vec::new() }
    }
}

/// What a method that works on one person alone found.
struct Solution {
    parameters: Parameters,
    samples_used: usize,
    doubt: Option<Reason>,
}

/// Fewer samples than this fit no implicit method.
const MIN_SAMPLES: usize = 100;

/// Fits one person. Bad or scarce data gives a calibration that is not ready and says why.
pub fn calibrate(method: Method, viewing: &Viewing, settings: &Settings) -> Fit {
    let eyes = Correction::for_eyes_of(&viewing.samples);
    let with_eyes = viewing.corrected(eyes);
    let alignment = fused::align(&with_eyes);
    let mirrored = alignment.mirrored;
    let corrected = with_eyes.corrected(Correction { mirrored, only_eye: None });
    let mut fit = fit(method, &corrected, settings, alignment);
    fit.calibration.correction = Correction { mirrored, ..eyes };
    fit
}

fn fit(method: Method, viewing: &Viewing, settings: &Settings, alignment: fused::Alignment) -> Fit {
    let infrared = |sample: &Sample| matches!(sample.reading, Reading::Infrared(_));
    let rig_is_usable = match &viewing.rig {
        Some(rig) => rig.is_usable(),
        None => !viewing.samples.iter().any(infrared),
    };
    let solution = match method {
        _ if !viewing.screen.is_plausible() => Err(Reason::InvalidScreen),
        _ if !rig_is_usable => Err(Reason::DegenerateRig),
        _ if settings.validate().is_err() => Err(Reason::InvalidSettings),
        Method::Fused => return fused::fit(viewing, alignment),
        Method::WangJi => wang_ji::fit(viewing, &settings.wang_ji),
        Method::Choi => choi::fit(viewing, settings, choi::Clustering::Soft),
        Method::Sugano => choi::fit(viewing, settings, choi::Clustering::Hard),
        Method::CentrePrior => wang_ji::centre_prior(viewing, &settings.wang_ji),
        Method::SaliencyPrior => wang_ji::saliency_prior(viewing, settings),
        Method::Explicit => explicit::fit(viewing),
    };
    let calibration = match solution {
        Ok(Solution { parameters, samples_used, doubt }) => Calibration {
            samples_used,
            ..Calibration::new(method, viewing, Some(parameters), doubt)
        },
        Err(reason) => Calibration::new(method, viewing, None, Some(reason)),
    };
    calibration.into()
}

/// At most `limit` items, spread evenly.
fn thin<T>(items: &[T], limit: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(limit).max(1))
}
