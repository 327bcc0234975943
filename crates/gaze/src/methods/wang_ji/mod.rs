//! Wang and Ji, "3D gaze estimation without explicit personal calibration", Pattern Recognition
//! 2018: kappa from four natural constraints, and the baselines of that paper.

mod baselines;
mod hard_em;
mod region;
mod settings;
mod solver;
mod watched;

pub(super) use baselines::{centre_prior, explicit, saliency_prior};
use nalgebra::Vector2;
pub use settings::WangJiSettings;

use self::hard_em::HardEm;
use self::region::Feasible;
use self::watched::Watched;
use super::{Solution, thin};
use crate::calibration::Reason;
pub use crate::mapping::eye::{EyeModel, Kappa, KappaRegion, KappaSearch, Regression, Variant};
use crate::viewing::{Content, Viewing};

/// The soft constraints are means, which more samples than this no longer change.
const MAX_SAMPLES: usize = 3000;
/// Gaze on videos and pictures centres a little above their middle, where the faces are.
const PICTURE_GAZE_HEIGHT: f64 = 0.45;

pub(super) fn fit(viewing: &Viewing, settings: &WangJiSettings) -> Result<Solution, Reason> {
    let (watched, screen) = (Watched::new(viewing, settings)?, &viewing.screen);
    let bounds = watched.bounds;
    let feasible = if settings.boundary_constraint {
        region::feasible(&watched, settings.variant).ok_or(Reason::UnrelatedToStimulus)?
    } else {
        Feasible {
            region: bounds,
            core: bounds,
            kept: watched.observations.clone(),
            balanced_rad: bounds.middle(),
        }
    };
    let observations = &thin(&feasible.kept, MAX_SAMPLES).copied().collect::<Vec<_>>();
    let chosen_rad = match settings.variant {
        Variant::Refitted | Variant::Frozen => None,
        // Gaze on web pages crowds to the top left, so there the centre says nothing.
        Variant::RegionMiddle if mostly(viewing, is_page) => Some(feasible.balanced_rad),
        Variant::RegionMiddle if settings.centre_weight == 0.0 => Some(feasible.core.middle()),
        Variant::RegionMiddle => {
            let is_picture = |content: &Content| matches!(content, Content::Maps(_));
            let height = if mostly(viewing, is_picture) { PICTURE_GAZE_HEIGHT } else { 0.5 };
            let usual = Vector2::new(screen.width_mm / 2.0, screen.height_mm * height);
            let centred = baselines::centred(observations, usual, KappaRegion::within(60.0))?;
            Some(weighted_middle(feasible.core, centred, settings.centre_tolerance_deg))
        }
    };
    let hard_em =
        HardEm { observations, screen, settings, bounds, feasible: &feasible, chosen_rad };
    let (kappa, search) = hard_em.run().ok_or(Reason::Unstable)?;
    Ok(watched.solution(kappa, Some(search)))
}

fn is_page(content: &Content) -> bool {
    matches!(content, Content::Layout(boxes) if !boxes.is_empty())
}

/// Whether such content showed for more than half of the time.
fn mostly(viewing: &Viewing, is_such: fn(&Content) -> bool) -> bool {
    let lead_ms = viewing.presentations.iter().map(|presentation| {
        let stimulus = viewing.stimuli.get(presentation.stimulus);
        let such = stimulus.is_some_and(|stimulus| is_such(&stimulus.content));
        (presentation.end_ms - presentation.start_ms) * if such { 1.0 } else { -1.0 }
    });
    lead_ms.sum::<f64>() > 0.0
}

/// The region's middle and the kappa that centres the gaze, each weighted by its precision.
fn weighted_middle(region: KappaRegion, centred: Vector2<f64>, tolerance_deg: f64) -> Vector2<f64> {
    let [low, high] = region.rad();
    let weight = (high - low).map(|width| {
        let variance = width * width / 12.0;
        variance / (variance + tolerance_deg.to_radians().powi(2))
    });
    region.clamp(region.middle() + (centred - region.middle()).component_mul(&weight))
}
