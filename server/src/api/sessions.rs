//! Sessions as administrators see them.

use axum::Json;
use axum::extract::{Query, State};
use tacit_protocol::participation::Joined;
use tacit_protocol::session::{NewSession, Run, Session, SessionFilter};
use tacit_protocol::timeline::Timeline;
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;

use crate::access::{Owner, Viewer};
use crate::db::{sql, word};
use crate::http::{Created, Input, Routes, created};
use crate::sessions::{self, Arrival, admit};
use crate::{App, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sessions, create_session))
        .routes(routes!(get_session))
        .routes(routes!(list_runs))
        .routes(routes!(get_timeline))
        .merge(super::results::session_gaze::routes())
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
    Ok(Json(sessions::record(&app.db, access.item.id).await?.timeline))
}
