//! What was on a session's screen at each moment, worked out from its events.

use serde::{Deserialize, Serialize};
use tacit_gaze::geometry::{Screen, ScreenRect};
use tacit_gaze::statistics::median;
use tacit_gaze::viewing::{Press, Target};

use crate::page::{Element, Paint, View};

/// How long the eye takes to find a new target.
pub const SETTLING_MS: f64 = 500.0;

/// Times are on the session's clock and positions in the pixels of `screen`. Each list is in
/// order of time. Its stretches overlap only where `presented` or `fixated` events say so.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Timeline {
    pub screen: Screen,
    /// A step that a reload interrupted is here twice.
    pub steps: Vec<StepSpan>,
    pub showings: Vec<MediaSpan>,
    pub pages: Vec<PageSpan>,
    pub layouts: Vec<Layout>,
    pub presses: Vec<Press>,
    /// Without the time that the eye needs to reach them.
    pub validation_targets: Vec<Target>,
    pub calibration_targets: Vec<Target>,
    /// The last answer to each question.
    pub answers: Vec<Answer>,
    /// When the warm-up's firefly came back between steps. These belong to no step.
    #[serde(default)]
    pub fireflies: Vec<MediaSpan>,
    /// Each measurement of the equipment's lag.
    #[serde(default)]
    pub camera_lags_ms: Vec<f64>,
    /// The rows of Trials steps. One that was broken off is here again.
    #[serde(default)]
    pub trials: Vec<TrialSpan>,
    /// The sounds of other steps, and the keys and clicks that ended them.
    #[serde(default)]
    pub sounds_ms: Vec<f64>,
    #[serde(default)]
    pub responses: Vec<Response>,
}

/// The server also packs these by position: any change is a new version of its format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TrialSpan {
    pub step: String,
    /// From 0.
    pub row: u32,
    pub rotation: u32,
    pub rect: ScreenRect,
    pub start_ms: f64,
    pub end_ms: f64,
    pub completed: bool,
    pub screens: Vec<ScreenSpan>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ScreenSpan {
    /// An index into the step's screens.
    pub screen: u32,
    pub start_ms: f64,
    pub end_ms: f64,
    pub sound_ms: Option<f64>,
    pub response: Option<Response>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = ParticipantResponse))]
pub struct Response {
    pub time_ms: f64,
    pub value: String,
}

impl TrialSpan {
    pub fn screen_at(&self, time_ms: f64) -> Option<&ScreenSpan> {
        span_at(&self.screens, time_ms, |span| (span.start_ms, span.end_ms))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct StepSpan {
    pub step: String,
    pub start_ms: f64,
    pub end_ms: f64,
    /// Whether it ran to its end.
    pub completed: bool,
}

/// A stretch in which a video, a picture or the warm-up ran steadily in one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MediaSpan {
    pub step: String,
    pub start_ms: f64,
    pub end_ms: f64,
    /// The stimulus's own time at `start_ms`.
    pub media_start_ms: f64,
    pub rect: ScreenRect,
    /// Whether the client has kept it out of every fit.
    pub held_out: bool,
}

/// A stretch in which a web page neither moved nor changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PageSpan {
    pub step: String,
    pub start_ms: f64,
    pub end_ms: f64,
    pub url: String,
    pub view: View,
    /// An index into the timeline's `layouts`.
    pub layout: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = PageLayout))]
pub struct Layout {
    /// From the back to the front if there is `paint`, and otherwise in the document's order.
    pub elements: Vec<Element>,
    /// One for each element, or none if the client did not report how the page was painted.
    #[serde(default)]
    pub paint: Vec<Paint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Answer {
    pub step: String,
    pub time_ms: f64,
    pub values: Vec<String>,
}

impl MediaSpan {
    pub fn media_ms(&self, time_ms: f64) -> f64 {
        self.media_start_ms + time_ms - self.start_ms
    }
}

impl Timeline {
    /// The equipment's lag, if it was measured for each of so many setups, with much the same result.
    pub fn camera_lag_ms(&self, setups: usize) -> Option<f64> {
        const AGREEMENT_MS: f64 = 20.0;
        let (all, lag_ms) = (&self.camera_lags_ms, median(self.camera_lags_ms.iter().copied())?);
        let agree = all.iter().all(|each| (each - lag_ms).abs() <= AGREEMENT_MS);
        (agree && all.len() >= setups).then_some(lag_ms)
    }

    pub fn step_at(&self, time_ms: f64) -> Option<&StepSpan> {
        span_at(&self.steps, time_ms, |span| (span.start_ms, span.end_ms))
    }

    pub fn showing_at(&self, time_ms: f64) -> Option<&MediaSpan> {
        span_at(&self.showings, time_ms, |span| (span.start_ms, span.end_ms))
    }

    pub fn trial_at(&self, time_ms: f64) -> Option<&TrialSpan> {
        span_at(&self.trials, time_ms, |span| (span.start_ms, span.end_ms))
    }

    pub fn page_at(&self, time_ms: f64) -> Option<&PageSpan> {
        span_at(&self.pages, time_ms, |span| (span.start_ms, span.end_ms))
    }

    /// It is empty until the page has reported one.
    pub fn layout(&self, page: &PageSpan) -> &Layout {
        static EMPTY: Layout = Layout { elements: Vec::new(), paint: Vec::new() };
        page.layout.and_then(|index| self.layouts.get(index)).unwrap_or(&EMPTY)
    }

    pub fn elements(&self, page: &PageSpan) -> &[Element] {
        &self.layout(page).elements
    }
}

fn span_at<T>(spans: &[T], time_ms: f64, period: impl Fn(&T) -> (f64, f64)) -> Option<&T> {
    let next = spans.partition_point(|span| period(span).0 <= time_ms);
    spans[..next].last().filter(|span| time_ms < period(span).1)
}
