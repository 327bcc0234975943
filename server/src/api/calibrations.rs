//! Fetching calibrations, and asking for new ones.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use tacit_gaze::calibration::Reason;
use tacit_gaze::geometry::Screen;
use tacit_gaze::{Calibration, Method, Viewing};
use tacit_protocol::calibration::{
    CalibrationDocument, CalibrationSummary, MethodChoice, Recalibrate,
};
use tacit_protocol::session::{Session, SessionState, Subject};
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;

use crate::access::{Owner, ParticipantOrViewer, Viewer};
use crate::calibration::{self, StoredCalibration};
use crate::db::sql;
use crate::http::{Input, Routes, cacheable};
use crate::jobs::{Priority, Task};
use crate::studies::StoredStudy;
use crate::{App, Error, Result, audit};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_subject_calibration))
        .routes(routes!(get_session_calibration))
        .routes(routes!(list_calibrations, recalibrate_session))
        .routes(routes!(recalibrate_study))
        .routes(routes!(get_calibration))
}

/// Get the latest calibration of a subject's latest session
#[utoipa::path(get, path = "/subjects/{id}/calibration", params(MethodChoice), responses((status = 200, body = CalibrationDocument), (status = 304)))]
async fn get_subject_calibration(
    State(app): State<App>,
    access: Viewer<Subject>,
    Query(choice): Query<MethodChoice>,
    headers: HeaderMap,
) -> Result<Response> {
    let session = sql(
        "select * from session_documents where subject_id = $1 order by started_at desc limit 1",
    );
    let session = session.bind(access.item.id).optional(&app.db).await?;
    let session = session.ok_or_else(|| Error::not_found("subject"))?;
    Ok(tagged(&headers, latest(&app, &access.study, &session, choice.method).await?))
}

/// Get a session's latest calibration
#[utoipa::path(get, path = "/sessions/{id}/calibration", params(MethodChoice), responses((status = 200, body = CalibrationDocument), (status = 304)))]
async fn get_session_calibration(
    State(app): State<App>,
    access: ParticipantOrViewer<Session>,
    Query(choice): Query<MethodChoice>,
    headers: HeaderMap,
) -> Result<Response> {
    Ok(tagged(&headers, latest(&app, &access.study, &access.item, choice.method).await?))
}

/// Get one version of a calibration
#[utoipa::path(get, path = "/calibrations/{id}", responses((status = 200, body = CalibrationDocument), (status = 304)))]
async fn get_calibration(
    access: ParticipantOrViewer<StoredCalibration>,
    headers: HeaderMap,
) -> Response {
    tagged(&headers, access.item.document)
}

/// List a session's calibrations, newest first
#[utoipa::path(get, path = "/sessions/{id}/calibrations", params(MethodChoice, Paging), responses((status = 200, body = Paged<CalibrationSummary>)))]
async fn list_calibrations(
    State(app): State<App>,
    access: Viewer<Session>,
    Query(choice): Query<MethodChoice>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<CalibrationSummary>>> {
    let versions = sql(
        "select * from calibration_summaries where session_id = $1 and method = coalesce($2, method)
         order by created_at desc, version desc",
    );
    let versions = versions.bind(access.item.id).bind(choice.method.map(Method::name));
    Ok(Json(versions.page(&app.db, paging).await?))
}

/// Ask for a new version of a session's calibration
#[utoipa::path(post, path = "/sessions/{id}/calibrations", request_body = Recalibrate, responses((status = 202)))]
async fn recalibrate_session(
    State(app): State<App>,
    access: Owner<Session>,
    Input(Recalibrate { method }): Input<Recalibrate>,
) -> Result<StatusCode> {
    if access.item.features_deleted {
        return Err(Error::conflict(
            "The study's retention rule has deleted this session's eye features.",
        ));
    }
    let task = Task::Calibrate { session: access.item.id, method, forced: true, asked: true };
    let detail = format!(
        "{}, by {}",
        access.item.pseudonym,
        method.map_or("the study's methods", Method::name)
    );
    let mut tx = app.db.begin().await?;
    audit::record(&mut *tx, access.caller.name(), "recalibrate", access.study.id, &detail).await?;
    task.enqueue_at(&mut *tx, Priority::Awaited).await?;
    tx.commit().await?;
    Ok(StatusCode::ACCEPTED)
}

/// Fit all of a study's ended sessions again
///
/// They get the study's present methods and settings, and its present analysis. A session that would
/// get the same calibration gets no new version. The request is logged.
#[utoipa::path(post, path = "/studies/{id}/calibrations", request_body = Recalibrate, responses((status = 202)))]
async fn recalibrate_study(
    State(app): State<App>,
    access: Owner,
    Input(Recalibrate { method }): Input<Recalibrate>,
) -> Result<StatusCode> {
    calibration::recalibrate_study(&app.db, access.study.id, method, access.caller.name()).await?;
    Ok(StatusCode::ACCEPTED)
}

fn tagged(headers: &HeaderMap, document: CalibrationDocument) -> Response {
    let id = if document.version == 0 { document.session_id } else { document.id };
    cacheable(headers, &format!("{id}.{}", document.calibration.method), Json(document))
}

async fn latest(
    app: &App,
    study: &StoredStudy,
    session: &Session,
    method: Option<Method>,
) -> Result<CalibrationDocument> {
    let method = method.unwrap_or(study.method_of(session));
    // Looked for first, so that a job cannot end unseen between the two queries.
    let pending = sql("select exists (select from jobs where session_id = $1 and not failed)");
    let pending: bool = pending.bind(session.id).value(&app.db).await?;
    match calibration::latest(&app.db, session.id, method).await? {
        Some(document) => Ok(document),
        None if pending
            || (session.state == SessionState::Running
                && study.settings.methods().contains(&method)) =>
        {
            stand_in(app, session, method).await
        }
        None => Err(Error::refused(
            tacit_protocol::ProblemCode::NotFound,
            format!(
                "This session has no calibration by {method}. Ask for one, or see the study's jobs."
            ),
        )),
    }
}

async fn stand_in(app: &App, session: &Session, method: Method) -> Result<CalibrationDocument> {
    let screen = sql("select setup -> 'screen' from runs where session_id = $1 and number = 1");
    let screen: Option<sqlx::types::Json<Screen>> =
        screen.bind(session.id).values(&app.db).await?.pop();
    let screen = screen.map_or(tacit_pipeline::Record::unknown_screen(), |screen| screen.0);
    let viewing = Viewing { finished: false, ..Viewing::new(screen, Vec::new()) };
    Ok(CalibrationDocument {
        id: uuid::Uuid::nil(),
        session_id: session.id,
        subject_id: session.subject_id,
        version: 0,
        created_at: session.started_at,
        complete: false,
        cohort_size: 0,
        camera: None,
        other_setups: Vec::new(),
        calibration: Calibration::new(method, &viewing, None, Some(Reason::TooLittleViewing)),
    })
}
