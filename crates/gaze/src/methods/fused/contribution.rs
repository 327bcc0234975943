//! Where a person probably looked in each stimulus, for other people's fits.

use nalgebra::Vector2;

use super::posterior::{GazeEstimate, Likelihood};
use super::time_steps::{STEP_MS, TimeStep};
use crate::attention::LayoutBox;
use crate::calibration::Reason;
use crate::geometry::{Screen, ScreenPx};
use crate::mapping::linear::point_from_angles;
use crate::viewing::{Content, Stimulus, StimulusFixation, Viewing};

/// Whether a fit with this `doubt` contributes. Pages and pictures alone cannot show that anyone
/// follows them, so there that doubt does not count: their viewers have only each other.
pub(super) fn is_due(viewing: &Viewing, doubt: Option<Reason>) -> bool {
    let says_little =
        |stimulus: &Stimulus| stimulus.content.is_still() && stimulus.reference.is_empty();
    doubt.is_none_or(|doubt| {
        doubt == Reason::UnrelatedToStimulus && viewing.stimuli.iter().all(says_little)
    })
}

/// A list for each of the viewing's stimuli.
pub(super) fn find(
    viewing: &Viewing,
    steps: &[TimeStep],
    estimates: &[GazeEstimate],
    noise_rad: Vector2<f64>,
) -> Vec<Vec<StimulusFixation>> {
    let (screen, mut fixations) = (&viewing.screen, vec![Vec::new(); viewing.stimuli.len()]);
    for (index, (step, &estimate)) in steps.iter().zip(estimates).enumerate() {
        let posterior =
            Likelihood::new(screen, &step.map, estimate, noise_rad).posterior(&step.map);
        let point = screen.px_from_mm(point_from_angles(estimate.eye, posterior.mean_rad));
        let until_ms = steps.get(index + 1).map_or(f64::MAX, |next| next.time_ms);
        let duration_ms = (until_ms - step.time_ms).min(2.5 * STEP_MS);
        for shown in viewing.presentations_at(step.time_ms) {
            let content = viewing.stimuli.get(shown.stimulus).map(|stimulus| &stimulus.content);
            if shown.rect.contains(point) && content.is_some_and(|it| is_shared(it, screen, point))
            {
                fixations[shown.stimulus].push(StimulusFixation {
                    viewer: 0,
                    start_ms: shown.stimulus_time_ms(step.time_ms) - duration_ms / 2.0,
                    duration_ms,
                    point: shown.rect.stimulus_from_screen(point),
                });
            }
        }
    }
    fixations
}

/// The warm-up's path is known already, and gaze on a bar that stays put is not on the page beneath.
fn is_shared(content: &Content, screen: &Screen, point: ScreenPx) -> bool {
    let at = screen.rect().stimulus_from_screen(point);
    let covers = |each: &LayoutBox| {
        each.fixed
            && (each.top_left.x..each.bottom_right.x).contains(&at.x)
            && (each.top_left.y..each.bottom_right.y).contains(&at.y)
    };
    match content {
        Content::Warmup | Content::Cross => false,
        Content::Maps(_) => true,
        Content::Layout(boxes) => !boxes.iter().any(covers),
    }
}
