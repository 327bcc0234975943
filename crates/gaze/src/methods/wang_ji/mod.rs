//! Wang and Ji, "3D gaze estimation without explicit personal calibration", Pattern Recognition
//! 2018: kappa from four natural constraints, and the baselines of that paper.

mod baselines;
mod hard_em;
mod model;
mod observation;
mod region;
mod settings;
mod solver;
mod watched;

pub(super) use baselines::{centre_prior, explicit, saliency_prior};
pub use model::{EyeModel, Kappa, KappaRegion, KappaSearch, Regression};
pub use settings::{Variant, WangJiSettings};

use self::hard_em::HardEm;
use self::watched::Watched;
use super::{Estimate, thin};
use crate::calibration::Reason;
use crate::viewing::Viewing;

/// The soft constraints are means, which more samples than this no longer change.
const MOST_SAMPLES: usize = 3000;

pub(super) fn fit(viewing: &Viewing, settings: &WangJiSettings) -> Result<Estimate, Reason> {
    let (watched, screen) = (Watched::new(viewing, settings)?, &viewing.screen);
    let bounds = watched.bounds;
    let (feasible_region, kept) = if settings.boundary_constraint {
        region::feasible(&watched)
    } else {
        (bounds, watched.observations.clone())
    };
    if kept.is_empty() {
        return Err(Reason::UnrelatedToStimulus);
    }
    let observations = &thin(&kept, MOST_SAMPLES).copied().collect::<Vec<_>>();
    let hard_em = HardEm { observations, screen, settings, bounds, feasible_region };
    let (kappa, search) = hard_em.run().ok_or(Reason::Unstable)?;
    Ok(watched.estimate(kappa, Some(search)))
}
