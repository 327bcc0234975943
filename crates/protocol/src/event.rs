//! What happens on the screen. New variants go last: see [`crate::batch::FORMAT`].
//!
//! Positions are in the pixels of the run's [`Screen`], or of the latest [`EventKind::Screen`].

use serde::{Deserialize, Serialize};
use tacit_gaze::geometry::{Screen, ScreenPx, ScreenRect};

use crate::limits::{self, is_area, is_size};
use crate::page::{Element, Paint, View};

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
    /// The page's visible elements, from a client that does not know how they are painted.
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
    /// A whole step, for a client that reports afterwards what it showed. Its video, picture or
    /// warm-up ran from its beginning, in `rect`, until `end_ms`. Such steps may overlap.
    Presented {
        step: String,
        end_ms: f64,
        rect: ScreenRect,
        /// Keeps it out of every fit.
        held_out: bool,
    },
    /// A target that the eye is taken to be on from now until `end_ms`, with no time to settle.
    Fixated {
        purpose: TargetPurpose,
        point: ScreenPx,
        end_ms: f64,
    },
    /// The page's visible elements from the back to the front, whenever they change, with one
    /// `paint` for each.
    PaintedLayout {
        elements: Vec<Element>,
        paint: Vec<Paint>,
    },
    /// From a preview: the hashes of further terms that are a live site's own, such as the
    /// addresses that it links to.
    SiteTerms {
        hashes: Vec<u32>,
    },
    /// Like `showing`, for the warm-up's firefly when it comes back between two steps. It is there
    /// until a pause or the next step.
    Firefly {
        media_ms: f64,
        rect: ScreenRect,
    },
    /// How long after a change of the screen's light the camera's frames showed it on the face.
    CameraLag {
        lag_ms: f64,
    },
    /// A row of the step's table begins to show in `rect`, with its contents moved by `rotation`
    /// places. A pause breaks it off, and it then begins again.
    TrialStarted {
        row: u32,
        rotation: u32,
        rect: ScreenRect,
    },
    /// The trial's screen with this index is on the display, in place of the one before.
    ScreenShown {
        screen: u32,
    },
    /// The screen's sound, or else the step's, begins to be heard.
    SoundStarted,
    /// A key by its name in lower case, a click on a slot by the place's name, or else `click`.
    Response {
        value: String,
    },
    TrialEnded,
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
        let is_step =
            |step: &str| step.chars().count() <= limits::NAME_LENGTH && !step.contains('\0');
        let ends_in_time = |end_ms: &f64| self.time_ms < *end_ms && is_size(end_ms - self.time_ms);
        let is_layout = |elements: &[Element]| {
            elements.len() <= limits::LAYOUT_ELEMENTS && elements.iter().all(Element::is_possible)
        };
        self.time_ms.is_finite()
            && match &self.kind {
                EventKind::StepStarted { step } | EventKind::StepEnded { step } => is_step(step),
                EventKind::Presented { step, end_ms, rect, .. } => {
                    is_step(step) && ends_in_time(end_ms) && is_area(rect)
                }
                EventKind::Fixated { point, end_ms, .. } => {
                    ends_in_time(end_ms) && is_size(point.x) && is_size(point.y)
                }
                EventKind::Showing { media_ms, rect } | EventKind::Firefly { media_ms, rect } => {
                    is_size(*media_ms) && is_area(rect)
                }
                EventKind::CameraLag { lag_ms } => (-100.0..=2_000.0).contains(lag_ms),
                EventKind::Target { point, .. } | EventKind::Press { point } => {
                    is_size(point.x) && is_size(point.y)
                }
                EventKind::TrialStarted { rect, .. } => is_area(rect),
                EventKind::Response { value } => is_step(value),
                EventKind::View(view) => view.is_possible(),
                EventKind::Layout { elements } => is_layout(elements),
                EventKind::PaintedLayout { elements, paint } => {
                    is_layout(elements) && paint.len() == elements.len()
                }
                EventKind::Screen(screen) => screen.is_plausible(),
                EventKind::Paused
                | EventKind::ScreenShown { .. }
                | EventKind::SoundStarted
                | EventKind::TrialEnded
                | EventKind::Page { .. }
                | EventKind::SiteTerms { .. }
                | EventKind::Answer { .. }
                | EventKind::Visibility { .. }
                | EventKind::FullScreen { .. } => true,
            }
    }
}
