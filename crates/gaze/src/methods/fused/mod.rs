//! Tacit's own method.

mod model;

pub use model::LinearModel;

use super::{Fit, Method};
use crate::calibration::{Calibration, Reason};
use crate::viewing::Viewing;

pub(super) fn fit(viewing: &Viewing) -> Fit {
    Calibration::new(Method::Fused, viewing, None, Some(Reason::TooLittleViewing)).into()
}
