//! Frozen analyses and exports.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tacit_gaze::Method;
use uuid::Uuid;

use super::ExclusionRules;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewAnalysis {
    pub name: String,
}

/// A study's sessions, calibration versions, exclusions, areas and settings at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Analysis {
    pub id: Uuid,
    pub study_id: Uuid,
    pub name: String,
    pub created_at: DateTime<Utc>,
    pub method: Method,
    pub rules: ExclusionRules,
    /// How many sessions it still has, excluded ones too.
    pub sessions: u32,
    /// How many have been erased since.
    pub erased: u32,
    /// Whether an erasure has changed it.
    pub amended: bool,
    /// When that last happened.
    pub amended_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    #[default]
    Csv,
    Parquet,
    Bids,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ExportQuery {
    #[serde(default)]
    pub format: ExportFormat,
    /// Adds the recruitment ids. For owners only.
    #[serde(default)]
    pub recruitment_ids: bool,
    /// Adds the raw eye features. For owners only.
    #[serde(default)]
    pub features: bool,
}

/// For a paper's methods section, filled from the study's own figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MethodsParagraph {
    pub text: String,
}
