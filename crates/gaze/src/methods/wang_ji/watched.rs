//! A viewing's observations, checked, and with a webcam's personal gains applied.

use nalgebra::Vector2;

use super::{EyeModel, Kappa, KappaRegion, KappaSearch, WangJiSettings};
use crate::calibration::Reason;
use crate::mapping::eye::{AxisSource, Observation};
use crate::methods::{MIN_SAMPLES, Parameters, Solution};
use crate::sample::Reading;
use crate::statistics::{mean, population_covariance};
use crate::viewing::Viewing;

const FROZEN_DEG: f64 = 0.4;
/// A gaze that spreads less than this says nothing about where the screen is.
const NARROW_DEG: f64 = 1.2;
/// Up to this spread, movement with no continuity from sample to sample is only noise.
const NOISE_DEG: f64 = 2.5;
const GAIN_RANGE: [f64; 2] = [0.5, 4.0];

pub(super) struct Watched<'a> {
    pub viewing: &'a Viewing,
    pub observations: Vec<Observation>,
    pub bounds: KappaRegion,
    gains: [f64; 2],
    from_estimates: bool,
}

impl<'a> Watched<'a> {
    pub fn new(viewing: &'a Viewing, settings: &WangJiSettings) -> Result<Self, Reason> {
        let (screen, rig) = (&viewing.screen, viewing.rig.as_ref());
        let samples = viewing.watched().map(|(sample, _)| sample);
        let open: Vec<_> = samples.filter(|s| !matches!(s.reading, Reading::Gap(_))).collect();
        let from_estimates = viewing.feature_version() > 1;
        let source = AxisSource::new(rig, from_estimates);
        let mut observations: Vec<_> =
            open.iter().filter_map(|sample| Observation::new(screen, source, sample)).collect();
        if rig.is_some() && open.len() >= MIN_SAMPLES && observations.len() < open.len() / 2 {
            return Err(Reason::DegenerateRig);
        }
        if observations.len() < MIN_SAMPLES {
            return Err(Reason::TooLittleViewing);
        }
        check_movement(&observations)?;
        let gains = match rig {
            Some(_) => [1.0; 2],
            None => {
                let distance_mm = mean(observations.iter().map(|seen| seen.origin.z));
                let spread_rad = |side_mm: f64| settings.webcam_spread * side_mm / distance_mm;
                let sides = [screen.width_mm, screen.height_mm];
                [0, 1].map(|axis| gain(&observations, axis, spread_rad(sides[axis])))
            }
        };
        observations.iter_mut().for_each(|seen| *seen = seen.with_gains(gains));
        let bounds = settings.allowed(rig.is_none());
        Ok(Self { viewing, observations, bounds, gains, from_estimates })
    }

    /// The observations whose gaze is within `margin_mm` of the screen.
    pub fn on_screen(&self, kappa_rad: Vector2<f64>, margin_mm: f64) -> Vec<Observation> {
        let half = Vector2::new(self.viewing.screen.width_mm, self.viewing.screen.height_mm) / 2.0;
        let near =
            |seen: &&Observation| ((seen.regard(kappa_rad) - half).abs() - half).max() <= margin_mm;
        self.observations.iter().filter(near).copied().collect()
    }

    fn on_screen_share(&self, kappa_rad: Vector2<f64>) -> f64 {
        self.on_screen(kappa_rad, 0.0).len() as f64 / self.observations.len() as f64
    }

    pub fn solution(&self, kappa: Kappa, search: Option<KappaSearch>) -> Solution {
        let unrelated = self.on_screen_share(kappa.rad()) < 0.5;
        let unfinished = search.as_ref().is_some_and(|search| !search.converged);
        let (gains, from_estimates) = (self.gains, self.from_estimates);
        let model =
            EyeModel { kappa, gains, rig: self.viewing.rig.clone(), from_estimates, search };
        Solution {
            parameters: Parameters::Eye(Box::new(model)),
            samples_used: self.observations.len(),
            doubt: (unrelated.then_some(Reason::UnrelatedToStimulus))
                .or(unfinished.then_some(Reason::NotConverged)),
        }
    }
}

fn check_movement(observations: &[Observation]) -> Result<(), Reason> {
    let irises: Vec<_> = observations.iter().map(|seen| seen.iris_rad).collect();
    let spread = population_covariance(&irises, &irises).trace().sqrt();
    let steps = observations.windows(2).map(|pair| pair[1].iris_rad - pair[0].iris_rad);
    let noise = mean(steps.map(|step| step.norm_squared() / 2.0)).sqrt();
    let movement = (spread * spread - noise * noise).max(0.0).sqrt();
    match if spread.to_degrees() < NOISE_DEG { movement } else { spread }.to_degrees() {
        ..FROZEN_DEG => Err(Reason::FrozenEye),
        FROZEN_DEG..NARROW_DEG => Err(Reason::TooUniformViewing),
        _ => Ok(()),
    }
}

/// The gain that gives the gaze along one axis a deviation of `spread_rad`, or the nearest to it.
fn gain(observations: &[Observation], axis: usize, spread_rad: f64) -> f64 {
    // All but the iris, as an angle: the head's turn and its place before the screen.
    let rest = |seen: &Observation| {
        seen.pose_rad[axis] + [seen.origin.x, -seen.origin.y][axis] / seen.origin.z
    };
    let pairs: Vec<_> =
        observations.iter().map(|seen| Vector2::new(seen.iris_rad[axis], rest(seen))).collect();
    let [[irises, both], [_, rests]]: [[f64; 2]; 2] = population_covariance(&pairs, &pairs).into();
    let room = (both * both - irises * (rests - spread_rad * spread_rad)).max(0.0);
    ((room.sqrt() - both) / irises.max(f64::MIN_POSITIVE)).clamp(GAIN_RANGE[0], GAIN_RANGE[1])
}
