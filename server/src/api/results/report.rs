//! The routes of one session's accuracy.

use axum::Json;
use axum::extract::{Query, State};
use tacit_protocol::analysis::{LearningCurve, ReportQuery, SessionReport};
use tacit_protocol::calibration::MethodChoice;
use tacit_protocol::session::Session;
use utoipa_axum::routes;

use crate::access::Viewer;
use crate::background::blocking;
use crate::db::sql;
use crate::http::Routes;
use crate::sessions::Record;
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
    let (session, missing) = (access.item, || Error::not_found("calibration"));
    let id =
        query.calibration.or(session.calibration.map(|latest| latest.id)).ok_or_else(missing)?;
    let stored = sql("select report from summaries join calibrations on id = calibration_id
         where id = $1 and session_id = $2");
    let stored =
        stored.bind(id).bind(session.id).values::<sqlx::types::Json<SessionReport>>(&app.db);
    if let Some(report) = stored.await?.pop() {
        return Ok(Json(report.0));
    }
    // Previews and fits of part of a session have no summary.
    let document =
        calibration::load(&app.db, id).await?.filter(|found| found.session_id == session.id);
    let (document, record) =
        (document.ok_or_else(missing)?, Record::load(&app.db, session.id).await?);
    let report = move || {
        let (viewing, timeline) = record.into_viewing();
        let samples = tacit_gaze::measures::gaze_samples(&viewing, &document.calibration);
        tacit_pipeline::report(id, &timeline, &samples)
    };
    Ok(Json(blocking(report).await?))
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
    let (session, method) = (access.item, choice.method.unwrap_or(access.study.settings.method));
    let versions = sql("select count(*) from calibrations where session_id = $1").bind(session.id);
    let key = (session.id, method, session.features_deleted, versions.value::<i64>(&app.db).await?);
    let curve = calibration::learning_curve(&app, session, &access.study, method);
    Ok(Json(LearningCurve::clone(&*app.caches.small.get(key, curve).await?)))
}
