//! What happens on the screen. New variants go last: see [`crate::batch::FORMAT`].
//!
//! Positions are in the pixels of the run's [`Screen`], or of the latest [`EventKind::Screen`].

use serde::{Deserialize, Serialize};
use tacit_gaze::geometry::{Screen, ScreenPx, ScreenRect};

use crate::limits;
use crate::page::{Element, View};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Event {
    pub time_ms: f64,
    pub kind: EventKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// The events that follow belong to the step with this id.
    StepStarted {
        step: String,
    },
    /// Also ends whatever was showing.
    StepEnded {
        step: String,
    },
    /// The step's video, picture or warm-up is in `rect`, at its own time `media_ms`, and running.
    /// Send it at the start, after each pause or resize, and for a video a few times a second.
    Showing {
        media_ms: f64,
        rect: ScreenRect,
    },
    /// The stimulus, page or target has stalled or is covered, until the next `showing`, `view` or
    /// `target`.
    Paused,
    /// A point to look at, until the next one, a pause or the step's end. A `moving` target is
    /// sent at each new position, ten times a second or more.
    Target {
        purpose: TargetPurpose,
        point: ScreenPx,
        moving: bool,
    },
    /// A mouse button went down.
    Press {
        point: ScreenPx,
    },
    /// A website's page has loaded. A `layout` and a `view` follow.
    Page {
        url: String,
    },
    /// The page was scrolled or resized, or is showing again after a pause.
    View(View),
    /// The page's visible elements, whenever they change.
    Layout {
        elements: Vec<Element>,
    },
    /// The answer to the step's question: the chosen options, the number or the text.
    Answer {
        values: Vec<String>,
    },
    /// The screen's size in pixels has changed, as it does on zooming, or was measured.
    Screen(Screen),
    /// Hiding the tab also pauses.
    Visibility {
        visible: bool,
    },
    FullScreen {
        on: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum TargetPurpose {
    /// Scores a calibration and never fits one.
    Validation,
    /// Fits the `explicit` method and never scores one.
    Calibration,
}

impl Event {
    pub fn new(time_ms: f64, kind: EventKind) -> Self {
        Self { time_ms, kind }
    }

    /// Whether a real screen could have given it.
    pub fn is_possible(&self) -> bool {
        self.time_ms.is_finite()
            && match &self.kind {
                EventKind::StepStarted { step } | EventKind::StepEnded { step } => {
                    step.chars().count() <= limits::NAME_LENGTH && !step.contains('\0')
                }
                EventKind::Showing { media_ms, rect } => is_size(*media_ms) && is_area(rect),
                EventKind::Target { point, .. } | EventKind::Press { point } => {
                    is_size(point.x) && is_size(point.y)
                }
                EventKind::View(view) => view.is_possible(),
                EventKind::Layout { elements } => {
                    elements.len() <= limits::LAYOUT_ELEMENTS
                        && elements.iter().all(Element::is_possible)
                }
                EventKind::Screen(screen) => screen.is_plausible(),
                EventKind::Paused
                | EventKind::Page { .. }
                | EventKind::Answer { .. }
                | EventKind::Visibility { .. }
                | EventKind::FullScreen { .. } => true,
            }
    }
}

/// Whether a number is small enough to be pixels or milliseconds.
pub(crate) fn is_size(value: f64) -> bool {
    value.abs() < 1e8
}

pub(crate) fn is_area(rect: &ScreenRect) -> bool {
    [rect.left, rect.top, rect.width, rect.height].into_iter().all(is_size)
        && rect.width >= 1.0
        && rect.height >= 1.0
}
