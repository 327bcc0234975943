//! The calibration document: what a method found, and all that is needed to apply it.

mod method;

pub use method::{Method, UnknownMethod};
use serde::{Deserialize, Serialize};

use crate::correction::Correction;
use crate::geometry::{Screen, ScreenPx};
use crate::mapping::Parameters;
use crate::sample::{Gap, Reading, Sample};
use crate::viewing::Viewing;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Calibration {
    pub method: Method,
    pub state: State,
    /// Why it is not ready.
    pub reason: Option<Reason>,
    /// The reason in words.
    pub message: Option<String>,
    /// The version of the webcam features that the parameters apply to.
    pub feature_version: u16,
    pub screen: Screen,
    /// From the first to the last sample that it had.
    pub period: Option<Period>,
    /// How many samples entered the fit.
    pub samples_used: usize,
    /// The camera's lag plus this person's own delay: in the fit, a sample at `t` was compared
    /// with the attention map of `t - lag_ms`. The analysis does not shift times by it.
    pub lag_ms: f64,
    /// Found without targets; not a measurement.
    pub expected_error: Option<ExpectedError>,
    /// The same for every few seconds that have eyes, in order of time.
    #[serde(default)]
    pub stretches: Vec<Stretch>,
    /// What is done to each sample before `parameters` apply.
    #[serde(default)]
    pub correction: Correction,
    /// The best fit so far, if there is any. Trust it only when the state is `ready`.
    pub parameters: Option<Parameters>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", schema(as = CalibrationState))]
pub enum State {
    /// Not good yet, but more viewing is to come.
    Collecting,
    Ready,
    Failed,
}

/// Why a calibration is not ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    #[error("There are too few samples of open eyes watching a stimulus.")]
    TooLittleViewing,
    #[error("The gaze, or what was shown, varied too little to find and check a calibration.")]
    TooUniformViewing,
    #[error("The eyes never moved; the camera may show a photograph or a frozen image.")]
    FrozenEye,
    #[error(
        "The eyes cannot be shown to follow the stimuli: the person looked elsewhere or hardly moved them, the stimuli are too short or plain without the warm-up, or they are not those that were watched."
    )]
    UnrelatedToStimulus,
    #[error("The screen's size is not that of a real display.")]
    InvalidScreen,
    #[error("The infrared rig is missing, or its camera and lights cannot locate an eye.")]
    DegenerateRig,
    #[error("The fit is numerically unstable on these samples.")]
    Unstable,
    #[error("The explicit method needs samples taken on calibration targets, and there are none.")]
    NoTargets,
    #[error("This method needs pictures of the eyes, which infrared samples do not hold.")]
    NeedsWebcam,
    #[error("A setting of the method is outside its range.")]
    InvalidSettings,
    #[error(
        "The search for kappa reached its limit of iterations without converging; allow more, or choose the variant that takes the feasible region's middle."
    )]
    NotConverged,
    #[error(
        "The eyes follow the stimuli, but at the wrong times: the camera is over a second late, or its clock is offset from the stimuli's or drifts against it."
    )]
    ClocksDisagree,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Period {
    pub start_ms: f64,
    pub end_ms: f64,
}

/// The mean error per sample that validation would probably measure, with a 90% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ExpectedError {
    pub mean_deg: f64,
    pub low_deg: f64,
    pub high_deg: f64,
}

/// How well a calibration probably holds from the first to the last of some samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Stretch {
    pub start_ms: f64,
    pub end_ms: f64,
    pub expected_error_deg: f32,
    /// The head is, or seems to be, where it never was in the fitted frames.
    pub moved: bool,
    /// The eyes look unlike they did there, as in another light or behind glasses.
    pub appearance_changed: bool,
}

/// What a calibration makes of one sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gaze {
    OnScreen(ScreenPx),
    OffScreen(ScreenPx),
    Gap(Gap),
    Uncalibrated,
}

impl Gaze {
    pub fn point(self) -> Option<ScreenPx> {
        match self {
            Self::OnScreen(point) | Self::OffScreen(point) => Some(point),
            Self::Gap(_) | Self::Uncalibrated => None,
        }
    }

    /// The `status` column of gaze tables.
    pub fn status(self) -> &'static str {
        match self {
            Self::OnScreen(_) => "ok",
            Self::OffScreen(_) => "off_screen",
            Self::Gap(gap) => gap.name(),
            Self::Uncalibrated => "uncalibrated",
        }
    }
}

impl Calibration {
    /// The document of a fit that gave `parameters`, or none, and has a `doubt`, or none.
    pub fn new(
        method: Method,
        viewing: &Viewing,
        parameters: Option<Parameters>,
        doubt: Option<Reason>,
    ) -> Self {
        let mut times =
            viewing.samples.iter().map(|sample| sample.time_ms).filter(|t| t.is_finite());
        let period = times
            .next()
            .map(|start_ms| Period { start_ms, end_ms: times.next_back().unwrap_or(start_ms) });
        Self {
            method,
            state: match doubt {
                None => State::Ready,
                Some(_) if viewing.finished => State::Failed,
                Some(_) => State::Collecting,
            },
            reason: doubt,
            message: doubt.map(|reason| reason.to_string()),
            feature_version: viewing.feature_version(),
            screen: viewing.screen,
            period,
            samples_used: 0,
            lag_ms: 0.0,
            expected_error: None,
            stretches: Vec::new(),
            correction: Correction::default(),
            parameters,
        }
    }

    /// Where the person looked. This is a function of the sample alone, never of the stimulus.
    pub fn gaze(&self, sample: &Sample) -> Gaze {
        let sample = &*self.correction.apply(sample);
        if let Reading::Gap(gap) = sample.reading {
            return Gaze::Gap(gap);
        }
        let point = self.parameters.as_ref().and_then(|model| model.apply(&self.screen, sample));
        match point.filter(|point| point.is_finite()) {
            Some(point) if self.screen.rect().contains(point) => Gaze::OnScreen(point),
            Some(point) => Gaze::OffScreen(point),
            None => Gaze::Uncalibrated,
        }
    }
}
