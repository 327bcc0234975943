//! A study at a glance.

use serde::{Deserialize, Serialize};
use tacit_gaze::Method;

use super::Grade;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Overview {
    /// The method whose gaze the results use.
    pub method: Method,
    /// Whether any session's data is simulated.
    pub simulated: bool,
    pub total: ConditionCounts,
    /// Empty in a study without conditions.
    pub conditions: Vec<ConditionCounts>,
    /// In the design's order.
    pub steps: Vec<StepReach>,
    /// Of all graded sessions, excluded or not; from good to unusable.
    pub grades: Vec<GradeCount>,
    /// Mean error per sample on validation targets, over included sessions.
    pub measured_error_deg: Option<Distribution>,
    /// Found without targets, over included sessions; not a measurement.
    pub expected_error_deg: Option<Distribution>,
    /// Each method that was fitted, over included sessions.
    pub methods: Vec<MethodSummary>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ConditionCounts {
    pub condition: Option<String>,
    pub started: u32,
    pub running: u32,
    /// Finished with the outcome `completed`.
    pub completed: u32,
    /// Abandoned, or finished with another outcome.
    pub dropped_out: u32,
    /// In the results.
    pub included: u32,
    pub excluded_by_rule: u32,
    pub excluded_by_hand: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct StepReach {
    pub step: String,
    pub name: String,
    /// How many were given this step.
    pub assigned: u32,
    pub reached: u32,
    /// How many dropped out with this as their last step.
    pub left_here: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GradeCount {
    pub grade: Grade,
    pub sessions: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Distribution {
    pub count: u32,
    pub mean: f64,
    pub min: f64,
    pub lower_quartile: f64,
    pub median: f64,
    pub upper_quartile: f64,
    pub max: f64,
    /// Counts in bins of [`Self::BIN`] from 0. The last of the [`Self::BINS`] holds all beyond.
    pub histogram: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MethodSummary {
    pub method: Method,
    pub fitted: u32,
    pub ready: u32,
    /// Over its ready calibrations.
    pub measured_error_deg: Option<Distribution>,
}

impl Distribution {
    pub const BIN: f64 = 0.5;
    pub const BINS: usize = 24;
}
