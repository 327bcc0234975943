//! The moments of a Trials step in which it is known where the eyes should be.

use std::ops::Range;

use tacit_gaze::geometry::ScreenRect;
use tacit_protocol::timeline::{Timeline, TrialSpan};
use tacit_protocol::trials::{ScreenKind, Trials};

/// The eye, and the camera after it, take this long to reach a cross.
const ARRIVAL_MS: f64 = 400.0;
/// Crosses show only the middle of the screen, so more of them than this would drown the warm-up.
const USED_MS: f64 = 250.0;
const MAX_CROSSES: usize = 150;
const BEFORE_CLICK_MS: f64 = 300.0;

type Shown = Vec<(Range<f64>, ScreenRect)>;

/// `usable` gives a step's trials, if it may fit a calibration.
pub(crate) fn crosses<'a>(
    timeline: &Timeline,
    usable: impl Fn(&str) -> Option<&'a Trials>,
) -> Shown {
    let of_trial = |trial: &TrialSpan| {
        let screens = &usable(&trial.step)?.screens;
        let is_cross =
            |index: u32| screens.get(index as usize).is_some_and(|it| it.kind != ScreenKind::Slots);
        // A cross after the pictures may be the very moment that is studied.
        let cross = trial.screens.first().filter(|span| is_cross(span.screen))?;
        let during = (cross.start_ms + ARRIVAL_MS).max(cross.end_ms - USED_MS)..cross.end_ms;
        (!during.is_empty()).then_some((during, trial.rect))
    };
    let all: Shown = timeline.trials.iter().filter_map(of_trial).collect();
    all.iter().step_by(all.len().div_ceil(MAX_CROSSES).max(1)).cloned().collect()
}

pub(crate) fn clicks<'a>(
    timeline: &Timeline,
    usable: impl Fn(&str) -> Option<&'a Trials>,
) -> Shown {
    let before =
        timeline.presses.iter().map(|press| press.time_ms - BEFORE_CLICK_MS..press.time_ms);
    let is_between = |during: &Range<f64>| {
        timeline.step_at(during.end).is_some_and(|span| usable(&span.step).is_some())
            && [during.start, during.end]
                .iter()
                .all(|&time_ms| timeline.trial_at(time_ms).is_none())
    };
    before.filter(is_between).map(|during| (during, timeline.screen.rect())).collect()
}
