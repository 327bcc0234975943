//! The routes of a session under way.

use axum::Json;
use axum::extract::State;
use tacit_protocol::participation::{Ending, Plan};
use tacit_protocol::session::{Finish, NewRun, Run, Session};
use utoipa_axum::routes;

use crate::access::{Access, ParticipantOrOwner, ParticipantOrViewer};
use crate::http::{Created, Input, Routes, created};
use crate::sessions::{self, finish, start_run};
use crate::{App, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_plan))
        .routes(routes!(create_run))
        .routes(routes!(finish_session))
}

/// Get a session's steps, to resume it
#[utoipa::path(get, path = "/sessions/{id}/plan", responses((status = 200, body = Plan)))]
async fn get_plan(
    State(app): State<App>,
    access: ParticipantOrViewer<Session>,
) -> Result<Json<Plan>> {
    let mut plan = sessions::plan(&app, &access.study, &access.item).await?;
    if let Some(ending) = &mut plan.ending {
        guard_redirect(&app, &access, ending).await?;
    }
    Ok(Json(plan))
}

/// Start a run, before sending batches
#[utoipa::path(post, path = "/sessions/{id}/runs", request_body = NewRun, responses((status = 201, body = Run)))]
async fn create_run(
    State(app): State<App>,
    access: ParticipantOrOwner<Session>,
    Input(setup): Input<NewRun>,
) -> Result<Created<Run>> {
    Ok(created(start_run(&app.db, access.item.id, setup).await?))
}

/// Finish a session
///
/// Asking again changes nothing, and gives the first outcome. A session whose place is lost ends as
/// `full`, not as `completed`.
#[utoipa::path(post, path = "/sessions/{id}/finish", request_body = Finish, responses((status = 200, body = Ending)))]
async fn finish_session(
    State(app): State<App>,
    access: ParticipantOrOwner<Session>,
    Input(form): Input<Finish>,
) -> Result<Json<Ending>> {
    let outcome = finish(&app.db, access.item.id, form).await?;
    let mut ending = sessions::ending(&app.db, &access.item, outcome).await?;
    guard_redirect(&app, &access, &mut ending).await?;
    Ok(Json(ending))
}

/// A redirect can hold the link's parameters, and with them the recruitment id.
async fn guard_redirect<const OWNER: bool>(
    app: &App,
    access: &Access<Session, OWNER, true>,
    ending: &mut Ending,
) -> Result<()> {
    let exit = sessions::exit(&app.db, &access.item, ending.outcome).await?;
    let blank = exit.filled(&Default::default());
    if ending.exit != blank && !access.release_ids(&app.db, &access.item.pseudonym).await? {
        ending.exit = blank;
    }
    Ok(())
}
