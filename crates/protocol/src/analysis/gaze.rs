//! Gaze on what was shown. Positions are fractions of a [`Surface`], and times are on its clock:
//! a video's or picture's own time, or the time that the person has spent on a page.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::TrialExclusion;
use crate::page::Element;

/// A step's video, picture or warm-up, or one page of its website.
///
/// A page has one reference layout, its first visitor's. Everyone's gaze is moved onto that by the
/// element under it, so pages of differing layout are never combined by pixel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Surface {
    pub id: String,
    pub step: String,
    /// The step's name, and a page's path.
    pub name: String,
    pub background: Background,
    /// In pixels; for a page, the CSS pixels of its reference layout.
    pub width: f64,
    pub height: f64,
    /// The longest that anyone saw it.
    pub duration_ms: f64,
    /// How many sessions in the scope have a trial on it that counts.
    pub trials: u32,
    /// How many more saw it, in a trial that does not count.
    pub excluded_trials: u32,
    /// The median error of those sessions, in fractions of the width and of the height. An area
    /// needs to be twice that.
    pub error: Option<[f64; 2]>,
    /// Whether `error` is measured, and not just expected.
    pub error_measured: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Background {
    Warmup,
    Picture {
        url: String,
    },
    Video {
        url: String,
    },
    /// `url` can be framed at the surface's width.
    Page {
        url: String,
    },
}

/// An element of a page's reference layout, and the looks that it drew in every layout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ElementLooks {
    #[serde(flatten)]
    pub element: Element,
    /// How many sessions fixated it.
    pub viewers: u32,
    /// Over all sessions that saw the page.
    pub mean_dwell_ms: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct TimeWindow {
    pub from_ms: Option<f64>,
    pub to_ms: Option<f64>,
}

/// Fixation time, blurred by about a degree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Heatmap {
    pub columns: u32,
    pub rows: u32,
    /// Row by row, with the peak at 255.
    #[cfg_attr(feature = "schema", schema(value_type = Vec<u32>))]
    pub values: Vec<u8>,
    pub trials: u32,
    pub fixations: u32,
}

/// One session's viewing of one surface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Trial {
    pub session_id: Uuid,
    pub pseudonym: String,
    pub condition: Option<String>,
    pub calibration_id: Uuid,
    /// Why it does not count. Such a trial is listed only when its session is asked for.
    pub exclusion: Option<TrialExclusion>,
    pub duration_ms: f64,
    /// The samples that have gaze. Those outside 0 to 1 missed the surface.
    pub points: Vec<TrialPoint>,
    pub fixations: Vec<TrialFixation>,
    /// Which part of a page showed, from each time on.
    pub scroll: Vec<ScrollKey>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TrialPoint {
    pub time_ms: f32,
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TrialFixation {
    pub start_ms: f32,
    pub duration_ms: f32,
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ScrollKey {
    pub time_ms: f32,
    pub top: f32,
    pub height: f32,
}
