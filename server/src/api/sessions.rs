//! Sessions as administrators see them.

use axum::Json;
use axum::extract::{Query, State};
use tacit_protocol::calibration::{CalibrationSummary, GazePoint, GazeQuery, SessionGaze};
use tacit_protocol::participation::Joined;
use tacit_protocol::session::{NewSession, Run, Session, SessionFilter};
use tacit_protocol::timeline::Timeline;
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;

use crate::access::{Owner, Viewer};
use crate::background::blocking;
use crate::db::{sql, word};
use crate::http::{Created, Input, Routes, created};
use crate::sessions::{Arrival, Record, admit};
use crate::{App, Error, Result, calibration};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sessions, create_session))
        .routes(routes!(get_session))
        .routes(routes!(list_runs))
        .routes(routes!(get_timeline))
        .routes(routes!(get_gaze))
        .merge(super::camera_checks::routes())
}

/// List a study's sessions, newest first
#[utoipa::path(get, path = "/studies/{id}/sessions", params(SessionFilter, Paging), responses((status = 200, body = Paged<Session>)))]
async fn list_sessions(
    State(app): State<App>,
    access: Viewer,
    Query(filter): Query<SessionFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Session>>> {
    let sessions = sql("select * from session_documents
         where study_id = $1 and preview = $2 and state = coalesce($3, state)
            and ($4::text is null or condition = $4) and subject_id = coalesce($5, subject_id)
         order by started_at desc, id")
    .bind(access.study.id)
    .bind(filter.preview)
    .bind(word(filter.state))
    .bind(filter.condition)
    .bind(filter.subject_id);
    Ok(Json(sessions.page(&app.db, paging).await?))
}

/// Create a session for a client of your own
#[utoipa::path(post, path = "/studies/{id}/sessions", request_body = NewSession, responses((status = 201, body = Joined)))]
async fn create_session(
    State(app): State<App>,
    access: Owner,
    Input(NewSession { external_id, condition, simulated }): Input<NewSession>,
) -> Result<Created<Joined>> {
    let arrival = Arrival { external_id, condition, simulated, ..Arrival::default() };
    Ok(created(admit(&app, access.study.id, arrival).await?))
}

/// Get a session
#[utoipa::path(get, path = "/sessions/{id}", responses((status = 200, body = Session)))]
async fn get_session(access: Viewer<Session>) -> Json<Session> {
    Json(access.item)
}

/// List a session's runs
#[utoipa::path(get, path = "/sessions/{id}/runs", params(Paging), responses((status = 200, body = Paged<Run>)))]
async fn list_runs(
    State(app): State<App>,
    access: Viewer<Session>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Run>>> {
    let runs = sql("select * from run_documents where session_id = $1 order by number");
    Ok(Json(runs.bind(access.item.id).page(&app.db, paging).await?))
}

/// Get what was on a session's screen
#[utoipa::path(get, path = "/sessions/{id}/timeline", responses((status = 200, body = Timeline)))]
async fn get_timeline(State(app): State<App>, access: Viewer<Session>) -> Result<Json<Timeline>> {
    Ok(Json(Record::load(&app.db, access.item.id).await?.timeline))
}

/// Get a session's gaze
#[utoipa::path(get, path = "/sessions/{id}/gaze", params(GazeQuery), responses((status = 200, body = SessionGaze)))]
async fn get_gaze(
    State(app): State<App>,
    access: Viewer<Session>,
    Query(query): Query<GazeQuery>,
) -> Result<Json<SessionGaze>> {
    let session = access.item;
    let calibration = match query.calibration.or(session.calibration.map(|latest| latest.id)) {
        Some(id) => {
            let found = calibration::load(&app.db, id).await?;
            let own = found.filter(|found| found.session_id == session.id);
            Some(own.ok_or_else(|| Error::not_found("calibration"))?)
        }
        None => None,
    };
    let record = Record::load(&app.db, session.id).await?;
    blocking(move || {
        let step_at = |time_ms| record.timeline.step_at(time_ms).map(|span| &span.step);
        let points = record.gaze(calibration.as_ref())?.into_iter();
        let points = points
            .filter(|(time_ms, _)| query.step.is_none() || step_at(*time_ms) == query.step.as_ref())
            .map(|(time_ms, gaze)| GazePoint {
                time_ms,
                point: gaze.point(),
                status: gaze.status().to_owned(),
            });
        Ok(Json(SessionGaze {
            points: points.collect(),
            screen: calibration
                .as_ref()
                .map_or(record.timeline.screen, |used| used.calibration.screen),
            calibration: calibration.as_ref().map(CalibrationSummary::from),
        }))
    })
    .await?
}
