//! The other ways to find kappa, with which the paper compares itself.

use nalgebra::Vector2;

use super::solver::nearest;
use super::watched::Watched;
use super::{EyeModel, Kappa, KappaRegion, WangJiSettings};
use crate::calibration::Reason;
use crate::geometry::{Screen, StimulusPoint};
use crate::infrared::InfraredRig;
use crate::mapping::eye::{AxisSource, Observation};
use crate::methods::explicit::Labelled;
use crate::methods::maps::Maps;
use crate::methods::{Parameters, Settings, Solution, thin};
use crate::statistics::mean;
use crate::viewing::Viewing;

/// The odds, against a map's peak, of a fixation where nothing is salient.
const STRAY_ODDS: f32 = 0.02;
/// Beyond this RMS miss of its own targets, the eye was not on them.
const WORST_FIT_MM: f64 = 60.0;

/// The kappa under which a round Gaussian at the screen's centre makes the gaze likeliest.
pub(in crate::methods) fn centre_prior(
    viewing: &Viewing,
    settings: &WangJiSettings,
) -> Result<Solution, Reason> {
    let watched = Watched::new(viewing, settings)?;
    let kappa = centred(&watched.observations, middle_mm(&viewing.screen), watched.bounds)?;
    Ok(watched.solution(Kappa::from_rad(kappa), None))
}

fn middle_mm(screen: &Screen) -> Vector2<f64> {
    Vector2::new(screen.width_mm, screen.height_mm) / 2.0
}

/// The kappa that puts the mean gaze at `centre`, in millimetres.
pub(super) fn centred(
    observations: &[Observation],
    centre: Vector2<f64>,
    region: KappaRegion,
) -> Result<Vector2<f64>, Reason> {
    let pairs: Vec<_> = observations.iter().map(|seen| (seen, centre)).collect();
    nearest(&pairs, region).ok_or(Reason::Unstable)
}

/// The kappa under which the saliency maps make the gaze likeliest, by ever finer grids.
pub(in crate::methods) fn saliency_prior(
    viewing: &Viewing,
    settings: &Settings,
) -> Result<Solution, Reason> {
    let (watched, screen) = (Watched::new(viewing, &settings.wang_ji)?, viewing.screen);
    let mut maps = Maps::new(viewing, settings.maps);
    let pairs: Vec<_> = thin(&watched.observations, 1500)
        .filter_map(|seen| Some((seen, maps.at(seen.time_ms)?)))
        .collect();
    if pairs.is_empty() {
        return Err(Reason::TooLittleViewing);
    }
    let likelihood = |kappa: Vector2<f64>| {
        let each = pairs.iter().map(|(seen, map)| {
            let at = seen.regard(kappa);
            let at = StimulusPoint::new(at.x / screen.width_mm, at.y / screen.height_mm);
            let inside = (0.0..=1.0).contains(&at.x) && (0.0..=1.0).contains(&at.y);
            (if inside { map.sample(at) } else { 0.0 } + STRAY_ODDS).ln()
        });
        (each.sum::<f32>(), kappa)
    };
    let mut kappa = centred(&watched.observations, middle_mm(&screen), watched.bounds)?;
    for (reach, step_deg) in [(4, 2.0_f64), (2, 0.7), (2, 0.25), (2, 0.08)] {
        let around =
            (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |y| Vector2::new(x, y)));
        let tried = around.map(|steps| kappa + steps.cast::<f64>() * step_deg.to_radians());
        let scored = tried.map(|kappa| likelihood(watched.bounds.clamp(kappa)));
        kappa = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(kappa, |best| best.1);
    }
    Ok(watched.solution(Kappa::from_rad(kappa), None))
}

/// Eq. 4.
pub(in crate::methods) fn explicit(
    screen: &Screen,
    rig: &InfraredRig,
    labelled: &[Labelled],
) -> Result<Solution, Reason> {
    let observe = |row: &Labelled| {
        let target = Vector2::new(row.target.x, row.target.y);
        Some((Observation::new(screen, AxisSource::Infrared(rig), row.sample)?, target))
    };
    let observed: Vec<_> = labelled.iter().filter_map(observe).collect();
    if observed.len() <= labelled.len() / 2 {
        return Err(Reason::DegenerateRig);
    }
    let pairs: Vec<_> = observed.iter().map(|(seen, target)| (seen, *target)).collect();
    let kappa = nearest(&pairs, KappaRegion::within(30.0)).ok_or(Reason::Unstable)?;
    let misses = pairs.iter().map(|(seen, target)| (seen.regard(kappa) - target).norm_squared());
    let miss_mm = mean(misses).sqrt();
    let frozen = pairs.iter().all(|(seen, _)| seen.iris_rad == pairs[0].0.iris_rad)
        && pairs.iter().any(|(_, target)| *target != pairs[0].1);
    let kappa = Kappa::from_rad(kappa);
    let model = EyeModel::infrared(kappa, rig);
    Ok(Solution {
        parameters: Parameters::Eye(Box::new(model)),
        samples_used: pairs.len(),
        doubt: (frozen.then_some(Reason::FrozenEye))
            .or((miss_mm > WORST_FIT_MM).then_some(Reason::UnrelatedToStimulus)),
    })
}
