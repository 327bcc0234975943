//! The steps of a study.

use serde::{Deserialize, Serialize};
use tacit_gaze::geometry::StimulusPoint;
use uuid::Uuid;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Step {
    /// Letters, digits, `-` and `_`; unique in the design. It names the step in events and
    /// results, so keep it from one revision to the next.
    pub id: String,
    /// For administrators; participants never see it.
    #[serde(default)]
    pub name: String,
    /// The conditions that see it. With none, all do.
    #[serde(default)]
    pub conditions: Vec<String>,
    /// Neighbouring steps with this set are shuffled among themselves.
    #[serde(default)]
    pub shuffle: bool,
    #[serde(flatten)]
    pub kind: StepKind,
}

/// Texts are plain; a blank line starts a paragraph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum StepKind {
    Instructions {
        title: String,
        text: String,
    },
    Warmup,
    Video {
        stimulus: Uuid,
        #[serde(default)]
        muted: bool,
    },
    Picture {
        stimulus: Uuid,
        duration_ms: u32,
    },
    Website {
        source: SiteSource,
        task: String,
        time_limit_ms: u32,
        /// Lays the page out at this many CSS pixels, whatever the window's width.
        page_width: Option<u32>,
    },
    Question(Question),
    /// Targets that score the calibration.
    Validation {
        pattern: TargetPattern,
    },
    /// Targets for the `explicit` method to fit.
    Calibration {
        pattern: TargetPattern,
    },
    Debrief {
        title: String,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SiteSource {
    /// An uploaded site or screenshot, or an imported copy.
    Hosted { stimulus: Uuid },
    /// A site whose owner has added Tacit's script.
    Live { url: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Question {
    pub prompt: String,
    pub format: AnswerFormat,
    #[serde(default)]
    pub required: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AnswerFormat {
    Text,
    Choice { options: Vec<String>, multiple: bool },
    Scale { min: i32, max: i32, min_label: String, max_label: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum TargetPattern {
    Nine,
    Thirteen,
    TwentyFive,
    Moving,
}

impl TargetPattern {
    /// How long each still target shows.
    pub const TARGET_MS: f64 = 1_500.0;
    pub const MOVING_MS: f64 = 24_000.0;

    /// The still targets, in fractions of the screen, to be shown in random order.
    pub fn points(self) -> Vec<StimulusPoint> {
        let grid = |lines: &[f64]| -> Vec<_> {
            let row = |&y| lines.iter().map(move |&x| StimulusPoint::new(x, y));
            lines.iter().flat_map(row).collect()
        };
        match self {
            Self::Nine => grid(&[0.1, 0.5, 0.9]),
            Self::Thirteen => [Self::Nine.points(), grid(&[0.3, 0.7])].concat(),
            Self::TwentyFive => grid(&[0.1, 0.3, 0.5, 0.7, 0.9]),
            Self::Moving => Vec::new(),
        }
    }

    /// Where the moving target is: on a 3 by 2 Lissajous figure, slow enough for smooth pursuit.
    pub fn moving_point(time_ms: f64) -> StimulusPoint {
        let turn = std::f64::consts::TAU * time_ms / Self::MOVING_MS;
        StimulusPoint::new(0.5 + 0.4 * (2.0 * turn).sin(), 0.5 + 0.4 * (3.0 * turn).sin())
    }
}

impl Step {
    pub fn new(id: impl Into<String>, kind: StepKind) -> Self {
        Self { id: id.into(), name: String::new(), conditions: Vec::new(), shuffle: false, kind }
    }

    /// Its name, or else that of its kind.
    pub fn title(&self) -> &str {
        if self.name.trim().is_empty() { self.kind.title() } else { &self.name }
    }

    pub fn is_shown_in(&self, condition: Option<&str>) -> bool {
        self.conditions.is_empty()
            || self.conditions.iter().any(|own| Some(own.as_str()) == condition)
    }

    /// The upload that it shows.
    pub fn stimulus(&self) -> Option<Uuid> {
        self.kind.clone().stimulus_mut().copied()
    }
}

impl StepKind {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Instructions { .. } => "Instructions",
            Self::Warmup => "Warm-up",
            Self::Video { .. } => "Video",
            Self::Picture { .. } => "Picture",
            Self::Website { .. } => "Website",
            Self::Question(_) => "Question",
            Self::Validation { .. } => "Validation",
            Self::Calibration { .. } => "Explicit calibration",
            Self::Debrief { .. } => "Debrief",
        }
    }

    /// Whether it is something to watch, which a calibration can be fitted on.
    pub fn is_stimulus(&self) -> bool {
        matches!(
            self,
            Self::Warmup | Self::Video { .. } | Self::Picture { .. } | Self::Website { .. }
        )
    }

    pub fn stimulus_mut(&mut self) -> Option<&mut Uuid> {
        match self {
            Self::Video { stimulus, .. }
            | Self::Picture { stimulus, .. }
            | Self::Website { source: SiteSource::Hosted { stimulus }, .. } => Some(stimulus),
            _ => None,
        }
    }
}
