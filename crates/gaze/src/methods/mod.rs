//! The calibration methods, one to a module.

pub mod fused;

use serde::{Deserialize, Serialize};

use crate::calibration::{Calibration, Reason};
use crate::geometry::{Screen, ScreenPx};
use crate::sample::Sample;
use crate::viewing::{Look, Viewing};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    #[default]
    Fused,
}

impl Method {
    pub const ALL: &[Self] = &[Self::Fused];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fused => "fused",
        }
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.name())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a method; choose from {all}", all = Method::ALL.iter().map(|m| m.name()).collect::<Vec<_>>().join(", "))]
pub struct UnknownMethod(String);

impl std::str::FromStr for Method {
    type Err = UnknownMethod;

    fn from_str(name: &str) -> Result<Self, UnknownMethod> {
        let known = Self::ALL.iter().find(|method| method.name() == name);
        known.copied().ok_or_else(|| UnknownMethod(name.to_owned()))
    }
}

/// What can be adjusted in the methods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = MethodSettings))]
#[serde(default)]
pub struct Settings {}

/// A fitted map from samples to the screen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "model", rename_all = "snake_case")]
pub enum Parameters {
    Linear(fused::LinearModel),
}

impl Parameters {
    pub(crate) fn apply(&self, screen: &Screen, sample: &Sample) -> Option<ScreenPx> {
        match self {
            Self::Linear(model) => model.apply(screen, sample),
        }
    }
}

/// A method's result.
#[derive(Clone, Debug)]
pub struct Fit {
    pub calibration: Calibration,
    /// This person's contribution to others' [`crate::viewing::Stimulus::cohort`]: one list for
    /// each of the viewing's stimuli, or none at all. It owes nothing to the cohort itself, so a
    /// refit leaves it unchanged and nobody's gaze comes back to them through a third person.
    pub contribution: Vec<Vec<Look>>,
}

impl From<Calibration> for Fit {
    fn from(calibration: Calibration) -> Self {
        Self { calibration, contribution: Vec::new() }
    }
}

/// Fits one person. Bad or scarce data gives a calibration that is not ready and says why.
pub fn calibrate(method: Method, viewing: &Viewing, _settings: &Settings) -> Fit {
    if !viewing.screen.is_plausible() {
        return Calibration::new(method, viewing, None, Some(Reason::InvalidScreen)).into();
    }
    match method {
        Method::Fused => fused::fit(viewing),
    }
}
