//! Each session's data quality, and whether it is in the results.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tacit_gaze::Method;
use uuid::Uuid;

use crate::session::SessionState;
use crate::study::Outcome;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SessionQuality {
    pub session_id: Uuid,
    pub subject_id: Uuid,
    pub pseudonym: String,
    pub condition: Option<String>,
    /// Its value of whatever the results are split by, if that is not the condition.
    #[serde(default)]
    pub group: Option<String>,
    pub state: SessionState,
    pub outcome: Option<Outcome>,
    pub simulated: bool,
    pub started_at: DateTime<Utc>,
    /// The ids of the steps, in the order given to this person.
    pub steps: Vec<String>,
    pub last_step: Option<String>,
    /// The calibration that the results use. Until there is one, nothing below is known.
    pub calibration_id: Option<Uuid>,
    pub calibration_version: Option<u32>,
    /// Its method, which is the one that the study had when the session was last calibrated.
    pub method: Option<Method>,
    pub grade: Option<Grade>,
    /// What keeps the grade down, worst first.
    pub reasons: Vec<String>,
    /// Mean error per sample on validation targets.
    pub measured_error_deg: Option<f64>,
    /// Found without targets; not a measurement.
    pub expected_error_deg: Option<f64>,
    /// The share of frames without gaze while a stimulus or a target showed.
    pub data_loss: Option<f64>,
    /// Samples with gaze per second, over that time.
    pub rate_hz: Option<f64>,
    /// Whether the screen's size is a guess, which makes all degrees estimates.
    pub degrees_estimated: bool,
    /// Such as `Computer, Windows 10` or `Phone or tablet, Android`, by what its last run's browser said.
    #[serde(default)]
    pub device: Option<String>,
    /// Its name and version, or the name that another client gave itself.
    #[serde(default)]
    pub browser: Option<String>,
    /// The latest complete calibration by each method.
    pub methods: Vec<MethodError>,
    pub exclusion: Option<Exclusion>,
    /// An administrator's decision, which overrides the rules.
    pub manual: Option<ManualExclusion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MethodError {
    pub method: Method,
    pub ready: bool,
    pub measured_error_deg: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    Good,
    Fair,
    Poor,
    /// The calibration failed.
    Unusable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Exclusion {
    pub by_hand: bool,
    pub reasons: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ManualExclusion {
    /// `false` keeps a session that the rules would exclude.
    pub excluded: bool,
    #[serde(default)]
    pub note: String,
}

/// A session that breaks any rule is excluded, as is one whose calibration failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ExclusionRules {
    /// Also excludes sessions without a measured error.
    pub max_measured_error_deg: Option<f64>,
    /// Applies only to methods that give an expected error.
    pub max_expected_error_deg: Option<f64>,
    /// From 0 to 1.
    pub max_data_loss: Option<f64>,
    pub min_rate_hz: Option<f64>,
    /// Excludes those who dropped out.
    pub require_completed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct QualityQuery {
    /// By default the time of starting. Unknown values come last in both directions.
    pub sort: Option<QualitySort>,
    #[serde(default)]
    pub descending: bool,
    pub grade: Option<Grade>,
    pub excluded: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum QualitySort {
    Started,
    Pseudonym,
    Condition,
    Grade,
    MeasuredError,
    ExpectedError,
    DataLoss,
    Rate,
}

impl Grade {
    pub const ALL: [Self; 4] = [Self::Good, Self::Fair, Self::Poor, Self::Unusable];

    pub fn name(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Fair => "fair",
            Self::Poor => "poor",
            Self::Unusable => "unusable",
        }
    }
}

impl SessionQuality {
    /// What results are split by.
    pub fn group(&self) -> &Option<String> {
        if self.group.is_some() { &self.group } else { &self.condition }
    }

    pub fn is_included(&self) -> bool {
        self.calibration_id.is_some() && self.exclusion.is_none()
    }

    pub fn is_completed(&self) -> bool {
        self.state == SessionState::Finished && self.outcome == Some(Outcome::Completed)
    }

    pub fn dropped_out(&self) -> bool {
        self.state != SessionState::Running && !self.is_completed()
    }
}
