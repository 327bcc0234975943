//! Health, background work and the audit log.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Health {
    pub version: String,
}

/// Background work that is waiting, running or has failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Job {
    pub kind: String,
    pub stimulus_id: Option<Uuid>,
    pub session_id: Option<Uuid>,
    pub state: JobState,
    pub attempts: u32,
    /// Why the last attempt failed.
    pub error: Option<String>,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Waiting,
    Running,
    /// It keeps failing. Unless an outage is the cause, it is tried again only on request.
    Failed,
}

/// An export, an erasure, or a change of earlier results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AuditEntry {
    pub at: DateTime<Utc>,
    /// An email address, `operator`, `participant`, `retention` or `cohort`.
    pub actor: String,
    pub action: String,
    pub study_id: Uuid,
    pub detail: String,
}
