//! The screens that one run was shown on.

use tacit_gaze::calibration::Period;
use tacit_gaze::geometry::Screen;
use tacit_protocol::event::{Event, EventKind};

/// 16:10 and 16:9 differ by 11%, and a browser's bar or a notch changes a shape by less than this.
const MAX_SHAPE_CHANGE: f64 = 0.08;
/// Measuring one screen twice differs by less than this.
const MAX_WIDTH_CHANGE: f64 = 0.1;

/// Zooming changes a screen's pixels, and makes it no other.
pub(crate) fn is_same(one: Screen, other: Screen) -> bool {
    let near = |a: f64, b: f64, limit: f64| (a / b).ln().abs() <= limit.ln_1p();
    let shape = |screen: Screen| screen.width_mm / screen.height_mm;
    near(shape(one), shape(other), MAX_SHAPE_CHANGE)
        && (one.size_estimated
            || other.size_estimated
            || near(one.width_mm, other.width_mm, MAX_WIDTH_CHANGE))
}

/// Puts a guess in place of each size that cannot be true of someone who sits at this distance.
pub(crate) fn doubt_sizes(at_start: &mut Screen, events: &mut [Event], distance_mm: Option<f64>) {
    let later = events.iter_mut().filter_map(|event| match &mut event.kind {
        EventKind::Screen(screen) => Some(screen),
        _ => None,
    });
    for screen in later.chain([at_start]) {
        if distance_mm.is_some_and(|distance_mm| !screen.suits_distance(distance_mm)) {
            *screen = Screen::estimated(screen.width_px, screen.height_px);
        }
    }
}

/// Each screen on which something was shown, and from when to when the window was on it.
pub(crate) fn in_use(at_start: Screen, events: &[Event]) -> Vec<(Screen, Period)> {
    use EventKind::{Firefly, Fixated, Presented, Showing, Target, TrialStarted, View};
    let (mut screens, mut screen, mut changed_ms) = (Vec::<(_, Period)>::new(), at_start, None);
    for Event { time_ms, kind } in events {
        match kind {
            EventKind::Screen(new) => (screen, changed_ms) = (*new, changed_ms.or(Some(*time_ms))),
            Showing { .. }
            | Firefly { .. }
            | TrialStarted { .. }
            | View(_)
            | Target { .. }
            | Presented { .. }
            | Fixated { .. } => {
                let start_ms = match (screens.last_mut(), changed_ms.take()) {
                    (None, _) => f64::MIN,
                    (Some((last, during)), Some(since_ms)) if !is_same(*last, screen) => {
                        during.end_ms = since_ms - 1.0;
                        since_ms
                    }
                    _ => continue,
                };
                screens.push((screen, Period { start_ms, end_ms: f64::MAX }));
            }
            _ => {}
        }
    }
    let always = Period { start_ms: f64::MIN, end_ms: f64::MAX };
    screens.extend(screens.is_empty().then_some((screen, always)));
    screens
}
