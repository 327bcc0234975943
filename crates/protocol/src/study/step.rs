//! The steps of a study.

use serde::{Deserialize, Serialize};
use tacit_gaze::geometry::StimulusPoint;
use uuid::Uuid;

use crate::trials::Trials;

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
    /// Neighbouring steps with the same group stay together and in order when they are shuffled.
    #[serde(default)]
    pub group: String,
    #[serde(default)]
    pub sound: Option<StepSound>,
    /// Keys that end instructions, a picture or a video early, with spaces between.
    #[serde(default)]
    pub keys: String,
    /// Whether a click ends a picture or a video early.
    #[serde(default)]
    pub ends_on_click: bool,
    /// It is left out unless this holds.
    #[serde(default)]
    pub only_if: Option<Branch>,
    /// A question that gets none of these answers screens the person out. With none, all pass.
    #[serde(default)]
    pub passing_answers: Vec<String>,
    #[serde(flatten)]
    pub kind: StepKind,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct StepSound {
    pub stimulus: Uuid,
    /// From the step's start.
    #[serde(default)]
    pub at_ms: u32,
}

/// Holds if an earlier question got one of these answers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Branch {
    pub step: String,
    pub answers: Vec<String>,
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
    Trials(Box<Trials>),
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
        Self {
            id: id.into(),
            name: String::new(),
            conditions: Vec::new(),
            shuffle: false,
            group: String::new(),
            sound: None,
            keys: String::new(),
            ends_on_click: false,
            only_if: None,
            passing_answers: Vec::new(),
            kind,
        }
    }

    /// Whether somebody sees it, given their `answers` to each question so far.
    pub fn is_reached<'a>(&self, answers: impl Fn(&str) -> Option<&'a [String]>) -> bool {
        let holds = |branch: &Branch| {
            answers(&branch.step).is_some_and(|given| has_one_of(given, &branch.answers))
        };
        self.only_if.as_ref().is_none_or(holds)
    }

    pub fn screens_out(&self, answers: &[String]) -> bool {
        !self.passing_answers.is_empty() && !has_one_of(answers, &self.passing_answers)
    }

    /// Every upload that it names.
    pub fn uploads_mut(&mut self) -> impl Iterator<Item = &mut Uuid> {
        let own: Vec<_> = match &mut self.kind {
            StepKind::Trials(trials) => {
                trials.files.iter_mut().map(|file| &mut file.stimulus).collect()
            }
            kind => Vec::from_iter(kind.stimulus_mut()),
        };
        own.into_iter().chain(self.sound.as_mut().map(|sound| &mut sound.stimulus))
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
        match self.kind {
            StepKind::Trials(_) => None,
            _ => self.kind.clone().stimulus_mut().copied(),
        }
    }

    pub fn trials(&self) -> Option<&Trials> {
        if let StepKind::Trials(trials) = &self.kind { Some(trials) } else { None }
    }
}

/// Letter case and spaces at the ends do not count.
fn has_one_of(given: &[String], wanted: &[String]) -> bool {
    let plain = |answer: &String| answer.trim().to_lowercase();
    given.iter().any(|given| wanted.iter().any(|wanted| plain(wanted) == plain(given)))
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
            Self::Trials(_) => "Trials",
            Self::Validation { .. } => "Validation",
            Self::Calibration { .. } => "Explicit calibration",
            Self::Debrief { .. } => "Debrief",
        }
    }

    /// Whether it is something to watch, which a calibration can be fitted on.
    pub fn is_stimulus(&self) -> bool {
        matches!(
            self,
            Self::Warmup
                | Self::Trials(_)
                | Self::Video { .. }
                | Self::Picture { .. }
                | Self::Website { .. }
        )
    }

    /// Whether a key or a click can end it early.
    pub fn can_end_early(&self) -> bool {
        matches!(self, Self::Instructions { .. } | Self::Picture { .. } | Self::Video { .. })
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
