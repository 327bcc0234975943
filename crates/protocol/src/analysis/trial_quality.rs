//! How good a single trial's gaze is, and whether it is in the results.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// Trials that an earlier version of the analysis made have neither.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct TrialQuality {
    /// Found without targets, for this trial's own frames; not a measurement.
    pub expected_error_deg: Option<f64>,
    pub flags: Vec<TrialFlag>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TrialStanding {
    pub session_id: Uuid,
    pub surface_id: String,
    pub duration_ms: f64,
    pub exclusion: Option<TrialExclusion>,
    pub quality: TrialQuality,
}

/// Why a trial does not count in the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum TrialExclusion {
    /// The participant did not see it to its end.
    CutShort,
    /// Too much of it is without gaze.
    DataLoss,
    /// Its expected error is too large.
    ExpectedError,
    Practice,
}

/// Something that happened in a trial. A flag alone excludes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum TrialFlag {
    NoFace,
    OtherFace,
    FrozenCamera,
    EyesCovered,
    TooDark,
    LookedAway,
    /// The head was where the calibration never saw it, or the camera zoomed.
    Moved,
    /// The eyes looked unlike they did when they were calibrated.
    AppearanceChanged,
    Paused,
    /// The gaze is much later than its times were corrected for.
    Late,
}

impl TrialExclusion {
    pub fn name(self) -> &'static str {
        match self {
            Self::CutShort => "cut_short",
            Self::DataLoss => "data_loss",
            Self::ExpectedError => "expected_error",
            Self::Practice => "practice",
        }
    }
}

impl TrialFlag {
    pub const ALL: [Self; 10] = [
        Self::NoFace,
        Self::OtherFace,
        Self::FrozenCamera,
        Self::EyesCovered,
        Self::TooDark,
        Self::LookedAway,
        Self::Moved,
        Self::AppearanceChanged,
        Self::Paused,
        Self::Late,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::NoFace => "no_face",
            Self::OtherFace => "other_face",
            Self::FrozenCamera => "frozen_camera",
            Self::EyesCovered => "eyes_covered",
            Self::TooDark => "too_dark",
            Self::LookedAway => "looked_away",
            Self::Moved => "moved",
            Self::AppearanceChanged => "appearance_changed",
            Self::Paused => "paused",
            Self::Late => "late",
        }
    }
}
