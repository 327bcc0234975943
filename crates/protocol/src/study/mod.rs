//! A study: what participants see (its design), and how their data is treated (its settings).

mod check;
mod design;
mod recruitment;
mod settings;
mod step;
mod texts;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub use design::{Design, Presentation, QualityGate, WarmupOptions};
pub use recruitment::{Exit, Outcome, Platform, Recruitment};
pub use settings::{Retention, StudySettings};
pub use step::{
    AnswerFormat, Branch, Question, SiteSource, Step, StepKind, StepSound, TargetPattern,
};
pub use texts::Text;

use crate::account::Role;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Study {
    #[serde(flatten)]
    pub summary: StudySummary,
    /// The link with a key that works in any state and makes preview sessions. Add
    /// `&condition=NAME` to choose one.
    pub preview_link: String,
    pub design: Design,
    pub settings: StudySettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct StudySummary {
    pub id: Uuid,
    pub name: String,
    /// The unguessable last part of `link`.
    pub slug: String,
    /// The participants' link, as a path on this server.
    pub link: String,
    pub state: StudyState,
    /// The caller's role.
    pub role: Role,
    /// The number of the current design, from 1.
    pub revision: u32,
    pub sessions: SessionCounts,
    pub created_at: DateTime<Utc>,
}

/// Previews aside.
#[derive(Clone, Debug, PartialEq, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SessionCounts {
    pub running: u32,
    pub finished: u32,
    pub abandoned: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum StudyState {
    Draft,
    Open,
    /// Nobody new may join; those who have may finish.
    Closed,
}

#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewStudy {
    pub name: String,
    /// By default the warm-up, then validation.
    #[serde(default)]
    pub design: Design,
    #[serde(default)]
    pub settings: StudySettings,
}

/// What is absent stays as it is. A design that differs from the current one makes a new revision.
#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct StudyChange {
    pub name: Option<String>,
    pub state: Option<StudyState>,
    pub design: Option<Design>,
    pub settings: Option<StudySettings>,
    /// Refuses the change if the study's revision is no longer this one.
    pub base_revision: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct StudyFilter {
    pub state: Option<StudyState>,
    pub name: Option<String>,
}

/// A design as it once was. It never changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Revision {
    pub number: u32,
    pub created_at: DateTime<Utc>,
    pub design: Design,
}
