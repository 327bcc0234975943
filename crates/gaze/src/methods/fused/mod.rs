//! Tacit's own method. Gaze is a hidden variable whose prior is the attention map, and the
//! features are a noisy linear function of it. Both are found by expectation maximisation.
//! `docs/calibration.md` gives the reasons for each part.

mod drift;
mod features;
mod frames;
mod halves;
mod infrared;
mod lag;
mod model;
mod moments;
mod posterior;
mod regression;
mod statistics;
mod trust;
mod webcam;

pub use drift::DriftPoint;
pub use features::{FEATURE_COUNT, feature_vector};
pub use model::{LinearAngle, LinearModel, angles_from_point, point_from_angles};
use nalgebra::Vector2;

use self::halves::Halves;
use self::moments::{Moment, STEP_MS};
use self::posterior::{Likelihood, Sight};
use self::trust::Signs;
use super::{Fit, Method, Parameters};
use crate::calibration::{Calibration, Reason};
use crate::sample::Sample;
use crate::viewing::{Content, Stimulus, StimulusFixation, Viewing};

/// With less viewing than this there is no fit, and with less than the second it is not ready.
const SHORTEST_MS: f64 = 5000.0;
const SHORTEST_READY_MS: f64 = 15_000.0;
/// Eyes that move less than this are not alive.
const FROZEN_RAD: f64 = 0.005;

/// What differs between a webcam and an infrared rig.
trait Solver {
    type State;

    /// Whether the sample can enter a fit. The other methods get only samples that can.
    fn reads(&self, sample: &Sample) -> bool;

    /// Fits a sample to each moment, from scratch or `from` an earlier fit.
    fn solve(
        &self,
        moments: &[&Moment],
        samples: &[&Sample],
        from: Option<Solved<Self::State>>,
    ) -> Result<Solved<Self::State>, Reason>;

    fn sights(&self, state: &Self::State, samples: &[&Sample]) -> Vec<Sight>;

    fn expected_error_deg(&self, signs: &Signs) -> f64;

    fn parameters(&self, state: &Self::State) -> Parameters;
}

struct Solved<State> {
    state: State,
    noise_rad: Vector2<f64>,
}

pub(super) fn fit(viewing: &Viewing) -> Fit {
    let mut fit = fit_once(viewing);
    if viewing.stimuli.iter().any(|stimulus| !stimulus.cohort.is_empty()) {
        let alone = |stimulus: &Stimulus| Stimulus {
            reference: stimulus.reference.clone(),
            ..Stimulus::new(stimulus.content.clone())
        };
        let stimuli = viewing.stimuli.iter().map(alone).collect();
        fit.contribution = fit_once(&Viewing { stimuli, ..viewing.clone() }).contribution;
    }
    fit
}

fn fit_once(viewing: &Viewing) -> Fit {
    let screen = &viewing.screen;
    let fit = match &viewing.rig {
        Some(rig) => fit_with(&infrared::Infrared { screen, rig }, viewing),
        None => fit_with(&webcam::Webcam { screen }, viewing),
    };
    fit.unwrap_or_else(|reason| Calibration::new(Method::Fused, viewing, None, Some(reason)).into())
}

fn fit_with(solver: &impl Solver, viewing: &Viewing) -> Result<Fit, Reason> {
    let screen = &viewing.screen;
    let watched: Vec<_> =
        viewing.watched().map(|(sample, _)| sample).filter(|sample| solver.reads(sample)).collect();
    let mut moments = moments::choose(viewing, &watched);
    let viewing_ms = STEP_MS * moments.iter().map(|moment| moment.worth).sum::<f64>();
    if viewing_ms < SHORTEST_MS {
        return Err(Reason::TooLittleViewing);
    }

    // Lag and interests are judged on held-out estimates, which no fit has bent towards the maps.
    let mut samples = lag::showing(&moments, &watched, 0.0);
    let mut halves = Halves::fit(solver, &moments, &samples, None)?;
    moments::adapt(&mut moments, screen, &halves.held_out(solver, &samples), halves.noise_rad());
    let lag_ms = lag::find(
        screen,
        &moments,
        &watched,
        &halves.held_out(solver, &watched),
        halves.noise_rad(),
    );
    samples = lag::showing(&moments, &watched, lag_ms);
    halves = Halves::fit(solver, &moments, &samples, Some(halves))?;
    let held_out = halves.held_out(solver, &samples);
    moments::adapt(&mut moments, screen, &held_out, halves.noise_rad());

    let all = Vec::from_iter(&moments);
    let rough = solver.solve(&all, &samples, None)?;
    let solved = solver.solve(&all, &samples, Some(rough))?;
    let sights = solver.sights(&solved.state, &samples);
    let signs = Signs::read(screen, &moments, &sights, &halves.each(solver, &samples), &held_out);
    let doubt =
        (viewing_ms < SHORTEST_READY_MS).then_some(Reason::TooLittleViewing).or(signs.doubt);
    let calibration = Calibration {
        samples_used: samples.len(),
        lag_ms,
        expected_error: Some(trust::with_interval(solver.expected_error_deg(&signs))),
        ..Calibration::new(Method::Fused, viewing, Some(solver.parameters(&solved.state)), doubt)
    };
    let contribution = match doubt {
        None => contribution(viewing, &moments, &sights, solved.noise_rad),
        Some(_) => Vec::new(),
    };
    Ok(Fit { calibration, contribution })
}

/// Where this person probably looked in each stimulus.
fn contribution(
    viewing: &Viewing,
    moments: &[Moment],
    sights: &[Sight],
    noise_rad: Vector2<f64>,
) -> Vec<Vec<StimulusFixation>> {
    let mut looks = vec![Vec::new(); viewing.stimuli.len()];
    for (index, (moment, &sight)) in moments.iter().zip(sights).enumerate() {
        let posterior =
            Likelihood::new(&viewing.screen, &moment.map, sight, noise_rad).posterior(&moment.map);
        let point = viewing.screen.px_from_mm(point_from_angles(sight.eye, posterior.mean_rad));
        let until_ms = moments.get(index + 1).map_or(f64::MAX, |next| next.time_ms);
        let duration_ms = (until_ms - moment.time_ms).min(2.5 * STEP_MS);
        for showing in
            viewing.showings_at(moment.time_ms).filter(|showing| showing.rect.contains(point))
        {
            if viewing
                .stimuli
                .get(showing.stimulus)
                .is_some_and(|stimulus| !matches!(stimulus.content, Content::Warmup))
            {
                let start_ms = showing.stimulus_time_ms(moment.time_ms) - duration_ms / 2.0;
                looks[showing.stimulus].push(StimulusFixation {
                    viewer: 0,
                    start_ms,
                    duration_ms,
                    point: showing.rect.stimulus_from_screen(point),
                });
            }
        }
    }
    looks
}
