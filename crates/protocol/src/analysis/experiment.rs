//! The results of a Trials step: looks over time and on the whole, pooled by role.

use serde::{Deserialize, Serialize};
pub use tacit_gaze::measures::Cluster;

use super::{Estimate, TrialExclusion, TrialQuality};
use crate::FieldError;
use crate::trials::{Trials, distinct};

/// Which stretch of each trial is binned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Alignment {
    /// A screen, a screen's name with `_sound`, a marker or `response`. By default the first marker,
    /// or else the screen with most slots.
    pub event: Option<String>,
    /// From the event. By default -500.
    pub from_ms: Option<f64>,
    /// By default 2,000.
    pub to_ms: Option<f64>,
    /// By default 50.
    pub bin_ms: Option<f64>,
}

impl Alignment {
    const MAX_BINS: usize = 1_000;

    /// Where the first bin starts, how long each is, and how many there are.
    pub fn bins(&self) -> (f64, f64, usize) {
        let (from_ms, bin_ms) = (self.from_ms.unwrap_or(-500.0), self.bin_ms.unwrap_or(50.0));
        (from_ms, bin_ms, ((self.to_ms.unwrap_or(2_000.0) - from_ms) / bin_ms).ceil() as usize)
    }

    /// Its event must be one of those of `steps`.
    pub fn faults<'a>(&self, steps: impl Iterator<Item = &'a Trials>) -> Vec<FieldError> {
        let (from_ms, bin_ms, count) = self.bins();
        let is_sound =
            from_ms.is_finite() && bin_ms >= 1.0 && (1..=Self::MAX_BINS).contains(&count);
        let message =
            "The window must end after it starts, and hold at most 1,000 bins of 1 ms or more.";
        let mut faults = Vec::from_iter((!is_sound).then(|| FieldError::new("bin_ms", message)));
        let events = distinct(steps.flat_map(Trials::event_names));
        if let Some(event) = self.event.as_ref().filter(|event| !events.contains(event)) {
            faults.push(FieldError::new(
                "event",
                format!("No trial has the event `{event}`. There are: {}.", events.join(", ")),
            ));
        }
        faults
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct TrialSplit {
    /// A column of the table, whose values get results of their own.
    pub column: Option<String>,
}

/// Two curves to test against each other, by their places in the list of curves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Contrast {
    pub first: Option<usize>,
    pub second: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TimeCourse {
    pub event: String,
    /// Where the first bin starts.
    pub from_ms: f64,
    pub bin_ms: f64,
    pub curves: Vec<Curve>,
    /// Absent unless two curves were named, and both have two participants or more.
    pub test: Option<ClusterTest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Curve {
    pub role: String,
    /// The participants' group, and the column's value, as far as results are split by them.
    pub group: Option<String>,
    pub value: Option<String>,
    /// For each bin, the share of valid samples in the role's slot, as a mean over participants.
    pub shares: Vec<Option<Estimate>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ClusterTest {
    /// Whether the two curves are of the same people.
    pub paired: bool,
    pub clusters: Vec<Cluster>,
}

/// Means over participants, for one group and one value of the column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TrialSummary {
    pub group: Option<String>,
    pub value: Option<String>,
    /// Those that count, and those that do not apart from practice.
    pub trials: u32,
    pub excluded_trials: u32,
    pub correct: Option<Estimate>,
    pub rt_ms: Option<Estimate>,
    /// The share of choices in which the last look was on what was then chosen.
    pub chose_last_look: Option<Estimate>,
    pub roles: Vec<RoleSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct RoleSummary {
    pub role: String,
    pub dwell_ms: Option<Estimate>,
    /// The shares of trials in which it got the first look, the last look, and the choice.
    pub first_look: Option<Estimate>,
    pub last_look: Option<Estimate>,
    pub chosen: Option<Estimate>,
    pub dwell_if_chosen_ms: Option<Estimate>,
    pub dwell_if_not_chosen_ms: Option<Estimate>,
}

/// One row as one session saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct RowStanding {
    pub session_id: uuid::Uuid,
    /// From 1.
    pub row: u32,
    pub response: Option<String>,
    pub rt_ms: Option<f64>,
    pub correct: Option<bool>,
    pub exclusion: Option<TrialExclusion>,
    pub quality: TrialQuality,
}
