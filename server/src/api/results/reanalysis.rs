//! The routes of a study's analysis settings, and of applying them to earlier sessions.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use tacit_protocol::analysis::{AnalysisSettings, AnalysisStatus};
use utoipa_axum::routes;

use crate::access::{Owner, Viewer};
use crate::analysis::reanalysis;
use crate::http::{Input, Routes};
use crate::{App, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_analysis_settings, set_analysis_settings))
        .routes(routes!(get_analysis_status, reanalyse_study))
}

/// Get a study's fixation filter, camera lag and rules for trials
#[utoipa::path(get, path = "/studies/{id}/analysis-settings", responses((status = 200, body = AnalysisSettings)))]
async fn get_analysis_settings(access: Viewer) -> Json<AnalysisSettings> {
    Json(access.study.analysis_settings)
}

/// Set them, for the sessions that end from now on
#[utoipa::path(put, path = "/studies/{id}/analysis-settings", request_body = AnalysisSettings, responses((status = 200, body = AnalysisSettings)))]
async fn set_analysis_settings(
    State(app): State<App>,
    access: Owner,
    Input(settings): Input<AnalysisSettings>,
) -> Result<Json<AnalysisSettings>> {
    reanalysis::set_settings(&app.db, access.study.id, settings).await?;
    Ok(Json(settings))
}

/// Count the sessions whose results a reanalysis would change
#[utoipa::path(get, path = "/studies/{id}/reanalysis", responses((status = 200, body = AnalysisStatus)))]
async fn get_analysis_status(
    State(app): State<App>,
    access: Viewer,
) -> Result<Json<AnalysisStatus>> {
    Ok(Json(reanalysis::status(&app.db, &access.study).await?))
}

/// Analyse all of a study's sessions again, with its present settings
///
/// Nothing is fitted again, so it works after eye features have been deleted. Frozen analyses stay
/// as they are. The request is logged.
#[utoipa::path(post, path = "/studies/{id}/reanalysis", responses((status = 202)))]
async fn reanalyse_study(State(app): State<App>, access: Owner) -> Result<StatusCode> {
    reanalysis::request(&app.db, access.study.id, access.caller.name()).await?;
    Ok(StatusCode::ACCEPTED)
}
