//! The fitted map from a sample to the screen.

use serde::{Deserialize, Serialize};

use crate::geometry::{Screen, ScreenPx};
use crate::sample::Sample;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LinearModel {}

impl LinearModel {
    pub(crate) fn apply(&self, _screen: &Screen, _sample: &Sample) -> Option<ScreenPx> {
        None
    }
}
