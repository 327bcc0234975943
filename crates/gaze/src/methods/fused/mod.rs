//! Tacit's own method. Gaze is a hidden variable whose prior is the attention map, and the
//! features are a noisy linear function of it. Both are found by expectation maximisation.
//! `docs/calibration.md` gives the reasons for each part.

mod alignment;
mod contribution;
mod design_matrix;
mod drift;
mod e_step;
mod features;
mod folds;
mod infrared;
mod lag;
mod lapses;
mod m_step;
mod novelty;
mod posterior;
mod refreshes;
mod regression;
mod rough;
mod time_steps;
mod trust;
mod viewing_bias;
mod webcam;

use nalgebra::Vector2;

pub(super) use self::alignment::{Alignment, align};
use self::features::Features;
use self::folds::Folds;
use self::novelty::{Familiar, Novelty};
use self::posterior::GazeEstimate;
use self::time_steps::TimeStep;
use self::trust::Diagnostics;
use super::{Fit, Method, Parameters};
use crate::calibration::{Calibration, Reason};
pub use crate::mapping::linear::{DriftPoint, LinearAngle, LinearModel};
use crate::sample::Sample;
use crate::viewing::{Stimulus, Viewing};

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

    /// What holds for an average person, up to an offset.
    fn average(&self) -> Self::State;

    /// Fits a sample to each time step, from scratch or `from` an earlier fit.
    fn solve(
        &self,
        steps: &[&TimeStep],
        samples: &[&Sample],
        from: Option<Solved<Self::State>>,
    ) -> Result<Solved<Self::State>, Reason>;

    fn estimates(&self, state: &Self::State, samples: &[&Sample]) -> Vec<GazeEstimate>;

    fn expected_error_deg(&self, diagnostics: &Diagnostics, novelty: &Novelty) -> f64;

    fn parameters(&self, state: &Self::State) -> Parameters;
}

struct Solved<State> {
    state: State,
    noise_rad: Vector2<f64>,
}

pub(super) fn fit(viewing: &Viewing, alignment: Alignment) -> Fit {
    let mut fit = fit_once(viewing, alignment);
    if viewing.stimuli.iter().any(|stimulus| !stimulus.cohort.is_empty()) {
        let alone = |stimulus: &Stimulus| Stimulus {
            reference: stimulus.reference.clone(),
            ..Stimulus::new(stimulus.content.clone())
        };
        let stimuli = viewing.stimuli.iter().map(alone).collect();
        fit.contribution =
            fit_once(&Viewing { stimuli, ..viewing.clone() }, alignment).contribution;
    }
    fit
}

fn fit_once(viewing: &Viewing, alignment: Alignment) -> Fit {
    let screen = &viewing.screen;
    let fit = match &viewing.rig {
        Some(rig) => fit_with(&infrared::Infrared { screen, rig }, viewing, alignment),
        None => fit_with(
            &webcam::Webcam { screen, features: Features::of(viewing) },
            viewing,
            alignment,
        ),
    };
    fit.unwrap_or_else(|reason| Calibration::new(Method::Fused, viewing, None, Some(reason)).into())
}

fn watched<'a>(solver: &impl Solver, viewing: &'a Viewing) -> Vec<&'a Sample> {
    viewing.watched().map(|(sample, _)| sample).filter(|sample| solver.reads(sample)).collect()
}

fn fit_with(solver: &impl Solver, viewing: &Viewing, alignment: Alignment) -> Result<Fit, Reason> {
    let (screen, watched) = (&viewing.screen, watched(solver, viewing));
    let mut steps = time_steps::choose(viewing, &watched);
    let viewing_ms = time_steps::viewing_ms(&steps);
    if viewing_ms < SHORTEST_MS {
        return Err(Reason::TooLittleViewing);
    }

    let roughly_paired = |steps: &[TimeStep]| {
        lag::nearest_samples(steps, &watched, alignment.long_lag_ms.unwrap_or(0.0))
    };
    for drop_lapses in [lapses::drop_absences, lapses::drop_glances] {
        let rough = solver.estimates(&solver.average(), &roughly_paired(&steps));
        drop_lapses(&mut steps, screen, &rough);
    }

    // Lag and interests are judged on held-out estimates, which no fit has bent towards the maps.
    let mut samples = roughly_paired(&steps);
    let mut folds = Folds::fit(solver, &steps, &samples, None)?;
    let held_out = folds.held_out(solver, &samples);
    lapses::drop_ignored_warmup(&mut steps, screen, &held_out, folds.noise_rad());
    let held_out = folds.held_out(solver, &roughly_paired(&steps));
    time_steps::adapt(&mut steps, screen, &held_out, folds.noise_rad());
    let each_held_out = folds.held_out(solver, &watched);
    let lag_ms = lag::find(
        screen,
        &steps,
        &watched,
        &each_held_out,
        folds.noise_rad(),
        alignment.long_lag_ms,
    );
    samples = lag::nearest_samples(&steps, &watched, lag_ms);
    folds = Folds::fit(solver, &steps, &samples, Some(folds))?;
    let held_out = folds.held_out(solver, &samples);
    time_steps::adapt(&mut steps, screen, &held_out, folds.noise_rad());

    let all = Vec::from_iter(&steps);
    let rough = solver.solve(&all, &samples, None)?;
    let solved = solver.solve(&all, &samples, Some(rough))?;
    let estimates = solver.estimates(&solved.state, &samples);
    let by_folds = folds.each(solver, &samples);
    let left_out = 1.0 - time_steps::viewing_ms(&steps) / viewing_ms;
    let diagnostics = Diagnostics::read(screen, &steps, &estimates, &by_folds, &held_out, left_out);
    let familiar = Familiar::new(solver, screen, &solved.state, &samples);
    let expected_deg = |novelty: &Novelty| solver.expected_error_deg(&diagnostics, novelty);
    let doubt = (viewing_ms < SHORTEST_READY_MS)
        .then_some(Reason::TooLittleViewing)
        .or(alignment.clocks_disagree.then_some(Reason::ClocksDisagree))
        .or(diagnostics.doubt);
    let calibration = Calibration {
        samples_used: samples.len(),
        lag_ms,
        expected_error: Some(trust::with_interval(expected_deg(&familiar.unfitted(viewing)))),
        stretches: familiar.stretches(viewing, expected_deg),
        ..Calibration::new(Method::Fused, viewing, Some(solver.parameters(&solved.state)), doubt)
    };
    let contribution = match contribution::is_due(viewing, doubt) {
        true => contribution::find(viewing, &steps, &estimates, solved.noise_rad),
        false => Vec::new(),
    };
    Ok(Fit { calibration, contribution })
}
