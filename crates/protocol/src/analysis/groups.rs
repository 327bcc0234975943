//! Whatever participants can be split or filtered by, and their answers.

use serde::{Deserialize, Serialize};

use super::Estimate;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Factor {
    /// What a scope's `by` takes: `condition`, `answer:STEP`, `parameter:NAME` or `tag:COLUMN`.
    pub key: String,
    pub name: String,
}

impl Factor {
    /// The group of those who have no value.
    pub const NONE: &str = "(none)";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AnswerSummary {
    pub step: String,
    pub question: String,
    pub groups: Vec<GroupAnswers>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GroupAnswers {
    pub group: Option<String>,
    /// How many sessions answered.
    pub sessions: u32,
    /// The 50 commonest answers, with how often each was given.
    pub counts: Vec<(String, u32)>,
    /// For a scale.
    pub mean: Option<Estimate>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Tagged {
    /// How many subjects have tags now.
    pub subjects: u32,
    /// The rows' names that are nobody's in this study.
    pub unknown: Vec<String>,
}
