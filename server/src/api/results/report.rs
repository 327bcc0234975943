//! The routes of one session's accuracy.

use axum::Json;
use axum::extract::{Query, State};
use tacit_protocol::analysis::{LearningCurve, ReportQuery, SessionReport};
use tacit_protocol::calibration::MethodChoice;
use tacit_protocol::session::Session;
use utoipa_axum::routes;

use crate::access::Viewer;
use crate::db::sql;
use crate::http::Routes;
use crate::{App, Error, Result, calibration};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_report)).routes(routes!(get_learning_curve))
}

/// Get a session's accuracy, precision, data loss and head position
#[utoipa::path(get, path = "/sessions/{id}/report", params(ReportQuery), responses((status = 200, body = SessionReport)))]
async fn get_report(
    State(app): State<App>,
    access: Viewer<Session>,
    Query(query): Query<ReportQuery>,
) -> Result<Json<SessionReport>> {
    let chosen =
        super::session_gaze::chosen(&app, &access, query.calibration, query.analysis).await?;
    let (document, _) = chosen.ok_or_else(|| Error::not_found("calibration"))?;
    Ok(Json(calibration::report(&app.db, document).await?))
}

/// Get a session's error against its viewing time
///
/// This fits the session several times, so the first request takes a moment.
#[utoipa::path(get, path = "/sessions/{id}/learning-curve", params(MethodChoice), responses((status = 200, body = LearningCurve)))]
async fn get_learning_curve(
    State(app): State<App>,
    access: Viewer<Session>,
    Query(choice): Query<MethodChoice>,
) -> Result<Json<LearningCurve>> {
    let method = choice.method.unwrap_or(access.study.method_of(&access.item));
    let session = access.item;
    let versions = sql("select count(*) from calibrations where session_id = $1").bind(session.id);
    let key = (session.id, method, session.features_deleted, versions.value::<i64>(&app.db).await?);
    let curve = calibration::learning_curve(&app, session, method);
    Ok(Json(LearningCurve::clone(&*app.caches.small.get(key, curve).await?)))
}
