//! Stored calibrations, and the gaze that they give.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tacit_gaze::calibration::{ExpectedError, Period, State};
use tacit_gaze::geometry::{Screen, ScreenPx};
use tacit_gaze::{Calibration, Method};
use uuid::Uuid;

/// One version of a session's calibration by one method. It never changes, but is deleted if it
/// drew on somebody who is erased.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CalibrationDocument {
    /// The nil UUID while `version` is 0.
    pub id: Uuid,
    pub session_id: Uuid,
    pub subject_id: Uuid,
    /// From 1. Version 0 stands in until the first fit is stored, and is `collecting`.
    pub version: u32,
    pub created_at: DateTime<Utc>,
    /// Whether it was fitted on the whole of an ended session.
    pub complete: bool,
    /// How many other participants' gaze it drew on.
    pub cohort_size: u32,
    /// The camera's name, as the client gave it.
    pub camera: Option<String>,
    /// That of the setup which the session used last.
    #[serde(flatten)]
    pub calibration: Calibration,
    /// Those of its other setups, if the camera, the screen or the tracker changed on the way.
    #[serde(default)]
    pub other_setups: Vec<SetupCalibration>,
}

/// The calibration of one camera, screen and feature version, fitted on its own samples alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SetupCalibration {
    pub camera: Option<String>,
    /// It applies to the samples from the start to the end of each, on the session's clock.
    pub stretches: Vec<Period>,
    pub calibration: Calibration,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CalibrationSummary {
    pub id: Uuid,
    pub method: Method,
    pub version: u32,
    pub state: State,
    /// Why it is not ready.
    pub message: Option<String>,
    /// Found without targets; not a measurement.
    pub expected_error: Option<ExpectedError>,
    pub complete: bool,
    pub cohort_size: u32,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct MethodChoice {
    /// By default the study's own.
    pub method: Option<Method>,
}

/// Asks for a new version.
#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Recalibrate {
    /// By default all the study's methods.
    pub method: Option<Method>,
}

#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct GazeQuery {
    /// By default the latest version by the study's method.
    pub calibration: Option<Uuid>,
    /// A frozen analysis, whose version of the session is given in place of the latest.
    pub analysis: Option<Uuid>,
    /// Only the samples taken during this step.
    pub step: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SessionGaze {
    /// The calibration that was applied, if there is one yet.
    pub calibration: Option<CalibrationSummary>,
    pub screen: Screen,
    /// One for each camera frame.
    pub points: Vec<GazePoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GazePoint {
    /// On the session's clock, less the analysis's `camera_lag_ms`.
    pub time_ms: f64,
    pub point: Option<ScreenPx>,
    /// `ok`, `off_screen`, or why there is no point: `blink`, `no_face`, `uncalibrated` and so on.
    pub status: String,
}

impl From<&CalibrationDocument> for CalibrationSummary {
    fn from(document: &CalibrationDocument) -> Self {
        let CalibrationDocument { id, version, complete, cohort_size, created_at, .. } = *document;
        let Calibration { method, state, expected_error, .. } = document.calibration;
        let message = document.calibration.message.clone();
        Self {
            id,
            method,
            version,
            state,
            message,
            expected_error,
            complete,
            cohort_size,
            created_at,
        }
    }
}
