//! Tacit's own method. Gaze is a hidden variable whose prior is the attention map, and the
//! features are a noisy linear function of it. Both are found by expectation maximisation.
//! `docs/calibration.md` gives the reasons for each part.

mod design_matrix;
mod drift;
mod e_step;
mod features;
mod folds;
mod infrared;
mod lag;
mod m_step;
mod posterior;
mod regression;
mod time_steps;
mod trust;
mod viewing_bias;
mod webcam;

use nalgebra::Vector2;

use self::folds::Folds;
use self::posterior::{GazeEstimate, Likelihood};
use self::time_steps::{STEP_MS, TimeStep};
use self::trust::Diagnostics;
use super::{Fit, Method, Parameters};
use crate::calibration::{Calibration, Reason};
use crate::mapping::linear::point_from_angles;
pub use crate::mapping::linear::{DriftPoint, LinearAngle, LinearModel};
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

    /// Fits a sample to each time step, from scratch or `from` an earlier fit.
    fn solve(
        &self,
        steps: &[&TimeStep],
        samples: &[&Sample],
        from: Option<Solved<Self::State>>,
    ) -> Result<Solved<Self::State>, Reason>;

    fn estimates(&self, state: &Self::State, samples: &[&Sample]) -> Vec<GazeEstimate>;

    fn expected_error_deg(&self, diagnostics: &Diagnostics) -> f64;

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
    let mut steps = time_steps::choose(viewing, &watched);
    let viewing_ms = STEP_MS * steps.iter().map(|step| step.weight).sum::<f64>();
    if viewing_ms < SHORTEST_MS {
        return Err(Reason::TooLittleViewing);
    }

    // Lag and interests are judged on held-out estimates, which no fit has bent towards the maps.
    let mut samples = lag::nearest_samples(&steps, &watched, 0.0);
    let mut folds = Folds::fit(solver, &steps, &samples, None)?;
    time_steps::adapt(&mut steps, screen, &folds.held_out(solver, &samples), folds.noise_rad());
    let lag_ms =
        lag::find(screen, &steps, &watched, &folds.held_out(solver, &watched), folds.noise_rad());
    samples = lag::nearest_samples(&steps, &watched, lag_ms);
    folds = Folds::fit(solver, &steps, &samples, Some(folds))?;
    let held_out = folds.held_out(solver, &samples);
    time_steps::adapt(&mut steps, screen, &held_out, folds.noise_rad());

    let all = Vec::from_iter(&steps);
    let rough = solver.solve(&all, &samples, None)?;
    let solved = solver.solve(&all, &samples, Some(rough))?;
    let estimates = solver.estimates(&solved.state, &samples);
    let diagnostics =
        Diagnostics::read(screen, &steps, &estimates, &folds.each(solver, &samples), &held_out);
    let doubt =
        (viewing_ms < SHORTEST_READY_MS).then_some(Reason::TooLittleViewing).or(diagnostics.doubt);
    let calibration = Calibration {
        samples_used: samples.len(),
        lag_ms,
        expected_error: Some(trust::with_interval(solver.expected_error_deg(&diagnostics))),
        ..Calibration::new(Method::Fused, viewing, Some(solver.parameters(&solved.state)), doubt)
    };
    let contribution = match doubt {
        None => contribution(viewing, &steps, &estimates, solved.noise_rad),
        Some(_) => Vec::new(),
    };
    Ok(Fit { calibration, contribution })
}

/// Where this person probably looked in each stimulus.
fn contribution(
    viewing: &Viewing,
    steps: &[TimeStep],
    estimates: &[GazeEstimate],
    noise_rad: Vector2<f64>,
) -> Vec<Vec<StimulusFixation>> {
    let mut fixations = vec![Vec::new(); viewing.stimuli.len()];
    for (index, (step, &estimate)) in steps.iter().zip(estimates).enumerate() {
        let posterior =
            Likelihood::new(&viewing.screen, &step.map, estimate, noise_rad).posterior(&step.map);
        let point = viewing.screen.px_from_mm(point_from_angles(estimate.eye, posterior.mean_rad));
        let until_ms = steps.get(index + 1).map_or(f64::MAX, |next| next.time_ms);
        let duration_ms = (until_ms - step.time_ms).min(2.5 * STEP_MS);
        for presentation in viewing
            .presentations_at(step.time_ms)
            .filter(|presentation| presentation.rect.contains(point))
        {
            if viewing
                .stimuli
                .get(presentation.stimulus)
                .is_some_and(|stimulus| !matches!(stimulus.content, Content::Warmup))
            {
                let start_ms = presentation.stimulus_time_ms(step.time_ms) - duration_ms / 2.0;
                fixations[presentation.stimulus].push(StimulusFixation {
                    viewer: 0,
                    start_ms,
                    duration_ms,
                    point: presentation.rect.stimulus_from_screen(point),
                });
            }
        }
    }
    fixations
}
