//! A calibrator's input: one person's samples, and what was on screen meanwhile.
//!
//! All times are milliseconds on one clock, that of the session or recording.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::attention::{ContentMaps, LayoutBox};
use crate::correction::Correction;
use crate::geometry::{Screen, ScreenPx, ScreenRect, StimulusPoint};
use crate::infrared::InfraredRig;
use crate::sample::Sample;

/// How many other participants' gaze a [`Stimulus`] needs at most. More add time, not accuracy.
pub const COHORT_LIMIT: usize = 24;

#[derive(Clone, Debug)]
pub struct Viewing {
    pub screen: Screen,
    /// Needed for infrared samples.
    pub rig: Option<InfraredRig>,
    /// In order of time.
    pub samples: Vec<Sample>,
    pub stimuli: Vec<Stimulus>,
    /// In order of their start. Samples outside them enter no implicit fit, so leaving a presentation
    /// out keeps its stimulus out of the fit. They overlap only for stimuli shown side by side.
    pub presentations: Vec<StimulusPresentation>,
    /// In order of time.
    pub presses: Vec<Press>,
    /// Targets for the explicit method to fit. Never those that score a calibration.
    pub calibration_targets: Vec<Target>,
    /// Whether the session is over, so that no more samples will come.
    pub finished: bool,
}

/// Something that was shown, with all that is known about where people look in it.
#[derive(Clone, Debug)]
pub struct Stimulus {
    pub content: Content,
    /// Other people's gaze from a trusted tracker.
    pub reference: Vec<StimulusFixation>,
    /// What other participants' fits contributed. Never this person's own.
    pub cohort: Vec<StimulusFixation>,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// A video or a picture.
    Maps(Arc<ContentMaps>),
    /// A web page; the presentation's rectangle is the whole page, wherever it is scrolled to.
    Layout(Arc<[LayoutBox]>),
    /// The animation of [`crate::warmup`].
    Warmup,
    /// A fixation cross in the middle of the presentation's rectangle, once the eye has had time to reach it.
    Cross,
}

/// A stretch of time in which one stimulus stayed in one place and ran at its normal speed.
/// A pause, a stall, a scroll or a resize starts a new one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StimulusPresentation {
    /// An index into [`Viewing::stimuli`].
    pub stimulus: usize,
    pub start_ms: f64,
    pub end_ms: f64,
    /// The stimulus's own time at `start_ms`.
    pub stimulus_start_ms: f64,
    pub rect: ScreenRect,
}

/// One viewer's gaze resting on a stimulus, timed from the stimulus's start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct StimulusFixation {
    /// Tells viewers apart within one list, and means nothing else.
    pub viewer: u32,
    pub start_ms: f64,
    pub duration_ms: f64,
    pub point: StimulusPoint,
}

/// A press of a mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Press {
    pub time_ms: f64,
    pub point: ScreenPx,
}

/// A point that the person was asked to look at, over the time in which the eye should be on it.
/// A moving target is a series of short ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Target {
    pub start_ms: f64,
    pub end_ms: f64,
    pub point: ScreenPx,
}

impl Content {
    /// Whether it is a picture or a page.
    pub fn is_still(&self) -> bool {
        match self {
            Self::Maps(maps) => maps.frames().len() <= 1,
            Self::Layout(_) => true,
            Self::Warmup | Self::Cross => false,
        }
    }
}

impl Stimulus {
    pub fn new(content: Content) -> Self {
        Self { content, reference: Vec::new(), cohort: Vec::new() }
    }
}

impl StimulusPresentation {
    pub fn stimulus_time_ms(&self, time_ms: f64) -> f64 {
        self.stimulus_start_ms + time_ms - self.start_ms
    }
}

impl Viewing {
    /// A finished viewing in which nothing was shown.
    pub fn new(screen: Screen, samples: Vec<Sample>) -> Self {
        Self {
            screen,
            rig: None,
            samples,
            stimuli: Vec::new(),
            presentations: Vec::new(),
            presses: Vec::new(),
            calibration_targets: Vec::new(),
            finished: true,
        }
    }

    pub fn corrected(&self, correction: Correction) -> Cow<'_, Self> {
        let mut viewing = Cow::Borrowed(self);
        for (index, sample) in self.samples.iter().enumerate() {
            if let Cow::Owned(corrected) = correction.apply(sample) {
                viewing.to_mut().samples[index] = corrected;
            }
        }
        viewing
    }

    /// The latest feature version that all its webcam samples have.
    pub fn feature_version(&self) -> u16 {
        self.samples.iter().filter_map(|sample| Some(sample.webcam()?.version())).min().unwrap_or(1)
    }

    /// What was on screen at this time, the latest to appear first.
    pub fn presentations_at(&self, time_ms: f64) -> impl Iterator<Item = &StimulusPresentation> {
        const MAX_SIDE_BY_SIDE: usize = 16;
        let next =
            self.presentations.partition_point(|presentation| presentation.start_ms <= time_ms);
        let recent = self.presentations[..next].iter().rev().take(MAX_SIDE_BY_SIDE);
        recent.filter(move |presentation| time_ms < presentation.end_ms)
    }

    pub fn presentation_at(&self, time_ms: f64) -> Option<&StimulusPresentation> {
        self.presentations_at(time_ms).next()
    }

    /// The samples that an implicit method may fit: finite, and taken while a stimulus showed.
    pub fn watched(&self) -> impl Iterator<Item = (&Sample, &StimulusPresentation)> {
        self.samples
            .iter()
            .filter(|sample| sample.is_finite())
            .filter_map(|sample| Some((sample, self.presentation_at(sample.time_ms)?)))
    }
}
