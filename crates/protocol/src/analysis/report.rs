//! One session's accuracy in detail. Its method's diagnostics are in the calibration document.

use serde::{Deserialize, Serialize};
use tacit_gaze::Method;
use tacit_gaze::geometry::{Screen, ScreenMm};
use uuid::Uuid;

use super::Validation;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ReportQuery {
    /// By default the latest version by the study's method.
    pub calibration: Option<Uuid>,
    /// A frozen analysis, whose version of the session is given in place of the latest.
    pub analysis: Option<Uuid>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SessionReport {
    pub calibration_id: Uuid,
    pub screen: Screen,
    /// Absent if there was no gaze on validation targets.
    pub validation: Option<Validation>,
    /// The share of frames without gaze while a stimulus or a target showed.
    pub data_loss: Option<f64>,
    /// Samples with gaze per second, over that time.
    pub rate_hz: Option<f64>,
    /// The median distance from the screen.
    pub distance_mm: Option<f64>,
    /// The equipment's lag, if the warm-up's light could measure it.
    #[serde(default)]
    pub camera_lag_ms: Option<f64>,
    /// How far the eyes trailed what they followed, which is known only with that lag.
    #[serde(default)]
    pub eye_delay_ms: Option<f64>,
    /// At most 300 positions, evenly spread.
    pub head: Vec<HeadPoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct HeadPoint {
    pub time_ms: f64,
    pub position: ScreenMm,
}

/// The same method fitted on ever more of the session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LearningCurve {
    pub method: Method,
    /// Empty once the session's eye features are deleted.
    pub points: Vec<CurvePoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CurvePoint {
    /// How much viewing the fit had.
    pub viewing_ms: f64,
    pub ready: bool,
    pub measured_error_deg: Option<f64>,
    pub expected_error_deg: Option<f64>,
}
