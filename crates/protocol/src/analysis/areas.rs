//! Areas of interest, and how they were looked at.

use serde::{Deserialize, Serialize};

use super::{Area, Estimate};

/// All the areas of one surface. They may overlap.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Areas {
    pub areas: Vec<Area>,
    /// Counts the saves. Send back the one that you edited, and the save is refused if somebody
    /// else has saved since. Without it, a save replaces whatever is there.
    pub revision: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AreaResults {
    /// The length of each step of `share_over_time`, which starts at 0.
    pub bin_ms: f64,
    pub areas: Vec<AreaResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AreaResult {
    pub name: String,
    /// Whether a side is under twice the surface's error.
    pub too_small: bool,
    /// One for each condition that has data, or for each group where the scope has `by`.
    pub conditions: Vec<ConditionResult>,
    /// Each further one less the first, with Welch's intervals and no `share_over_time`.
    #[serde(default)]
    pub differences: Vec<ConditionResult>,
}

/// Means over participants who have data, with 95% confidence intervals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ConditionResult {
    pub condition: Option<String>,
    /// The share who fixated the area at all.
    pub looked: Option<Estimate>,
    pub dwell_ms: Option<Estimate>,
    /// Among those who looked.
    pub first_fixation_ms: Option<Estimate>,
    pub visits: Option<Estimate>,
    /// The area's share of all fixation time.
    pub share: Option<Estimate>,
    pub share_over_time: Vec<Option<Estimate>>,
}
