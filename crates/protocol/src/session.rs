//! Subjects, their sessions, and each session's runs.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tacit_gaze::geometry::Screen;
use tacit_gaze::infrared::InfraredRig;
use uuid::Uuid;

use crate::calibration::CalibrationSummary;
use crate::study::Outcome;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Subject {
    pub id: Uuid,
    pub study_id: Uuid,
    /// Such as `p0007`; unique within the study.
    pub pseudonym: String,
    /// The recruitment id. Only an owner gets it.
    pub external_id: Option<String>,
    /// The link's parameters that the study keeps. Only an owner gets them.
    pub parameters: BTreeMap<String, String>,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct SubjectFilter {
    pub external_id: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Session {
    pub id: Uuid,
    pub study_id: Uuid,
    pub subject_id: Uuid,
    pub pseudonym: String,
    /// The revision that was shown, whose consent text is the one agreed to.
    pub revision: u32,
    pub condition: Option<String>,
    /// The ids of the steps, in the order given to this person.
    pub steps: Vec<String>,
    /// The step that was started last.
    pub last_step: Option<String>,
    pub state: SessionState,
    pub outcome: Option<Outcome>,
    /// Previews enter no result and no cohort.
    pub preview: bool,
    pub simulated: bool,
    /// Absent where a REST client, which answers for consent itself, made the session.
    pub consented_at: Option<DateTime<Utc>>,
    pub started_at: DateTime<Utc>,
    pub last_seen_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
    pub samples: u64,
    /// Whether the study's retention rule has deleted the eye features. The gaze is kept.
    pub features_deleted: bool,
    /// The latest version by the study's method.
    pub calibration: Option<CalibrationSummary>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SessionState {
    Running,
    Finished,
    /// Silent for so long that its place was freed. More data makes it `running` again, if there
    /// is still room.
    Abandoned,
}

/// Sessions are listed newest first.
#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct SessionFilter {
    pub state: Option<SessionState>,
    pub condition: Option<String>,
    pub subject_id: Option<Uuid>,
    /// Lists previews in place of real sessions.
    #[serde(default)]
    pub preview: bool,
}

/// A session made by a REST client.
#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct NewSession {
    /// Adds the session to the subject with this id, if there is one.
    pub external_id: Option<String>,
    /// By default the subject's earlier condition, or else the emptiest.
    pub condition: Option<String>,
    /// Labels the data as not coming from a person.
    pub simulated: bool,
}

/// Begins a run: one page load, with its own clock and its own batch numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct NewRun {
    /// What the run's clock reads now.
    #[serde(default)]
    pub clock_ms: f64,
    pub screen: Screen,
    /// The camera's name.
    pub camera: Option<String>,
    /// Needed for infrared samples.
    pub rig: Option<InfraredRig>,
    /// The browser or program.
    pub client: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Run {
    /// From 1.
    pub number: u32,
    /// Add it to a time on the run's clock for one on the session's. It is 0 for the first run.
    pub offset_ms: f64,
    pub started_at: DateTime<Utc>,
    #[serde(flatten)]
    pub setup: NewRun,
}

#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Finish {
    pub outcome: Outcome,
    /// The session finishes only if all of these are stored.
    pub sent: Vec<Sent>,
}

/// Says that a run has the batches 0 to `batches - 1`.
#[derive(Clone, Debug, PartialEq, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Sent {
    pub run: u32,
    pub batches: u32,
}
