//! Gaze mapping functions, from a sample to a point of the screen, as calibrations store them.
//! [`crate::methods`] fits them.

pub mod clusters;
pub mod eye;
pub mod linear;

use serde::{Deserialize, Serialize};

use self::clusters::ClusterModel;
use self::eye::EyeModel;
use self::linear::LinearModel;
use crate::geometry::{Screen, ScreenPx};
use crate::sample::Sample;

/// Past this, a ray all but misses the screen's plane.
const WIDEST_RAD: f64 = 1.4;

/// A fitted map from samples to the screen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "model", rename_all = "snake_case")]
pub enum Parameters {
    Linear(LinearModel),
    Eye(Box<EyeModel>),
    GaussianProcess(ClusterModel),
}

impl Parameters {
    pub(crate) fn apply(&self, screen: &Screen, sample: &Sample) -> Option<ScreenPx> {
        match self {
            Self::Linear(model) => model.apply(screen, sample),
            Self::Eye(model) => model.apply(screen, sample),
            Self::GaussianProcess(model) => model.apply(sample),
        }
    }
}
