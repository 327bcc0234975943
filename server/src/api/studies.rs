//! The routes of a study itself.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use tacit_protocol::account::Role;
use tacit_protocol::study::{NewStudy, Revision, Study, StudyChange, StudyFilter, StudySummary};
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;
use uuid::Uuid;

use crate::access::{Admin, Owner, Viewer};
use crate::db::{sql, word};
use crate::http::{Created, Input, Routes, created};
use crate::{App, Error, Result, authoring, erasure};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_studies, create_study))
        .routes(routes!(get_study, change_study, erase_study))
        .routes(routes!(duplicate_study))
        .routes(routes!(get_revision))
        .merge(super::members::routes())
}

/// List the studies shared with you
#[utoipa::path(get, path = "/studies", params(StudyFilter, Paging), responses((status = 200, body = Paged<StudySummary>)))]
async fn list_studies(
    State(app): State<App>,
    admin: Admin,
    Query(filter): Query<StudyFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<StudySummary>>> {
    let studies =
        sql("select id, name, slug, '/s/' || slug as link, state, coalesce(role, 'owner') as role,
            revision, created_at,
            (select to_json(c) from session_counts c where c.study_id = studies.id) as sessions
         from studies left join members on study_id = id and account_id = $1
         where ($1 is null or role is not null) and id = coalesce($2, id)
            and state = coalesce($3, state) and name = coalesce($4, name)
         order by created_at desc, id");
    let studies = studies.bind(admin.account_id()).bind(admin.only_study);
    Ok(Json(studies.bind(word(filter.state)).bind(filter.name).page(&app.db, paging).await?))
}

/// Create a study
#[utoipa::path(post, path = "/studies", request_body = NewStudy, responses((status = 201, body = Study)))]
async fn create_study(
    State(app): State<App>,
    admin: Admin,
    Input(new): Input<NewStudy>,
) -> Result<Created<Study>> {
    admin.require_unconfined()?;
    let study = authoring::create(&app.db, admin.account_id(), &new).await?;
    Ok(created(study.document(&app.db, Role::Owner).await?))
}

/// Get a study
#[utoipa::path(get, path = "/studies/{id}", responses((status = 200, body = Study)))]
async fn get_study(State(app): State<App>, access: Viewer) -> Result<Json<Study>> {
    Ok(Json(access.study.document(&app.db, access.role).await?))
}

/// Edit, open or close a study
#[utoipa::path(patch, path = "/studies/{id}", request_body = StudyChange, responses((status = 200, body = Study)))]
async fn change_study(
    State(app): State<App>,
    access: Owner,
    Input(change): Input<StudyChange>,
) -> Result<Json<Study>> {
    let study = authoring::change(&app.db, access.study.id, change, access.caller.name()).await?;
    Ok(Json(study.document(&app.db, access.role).await?))
}

/// Erase a study, with its files and all its participants' data
#[utoipa::path(delete, path = "/studies/{id}", responses((status = 204)))]
async fn erase_study(State(app): State<App>, access: Owner) -> Result<StatusCode> {
    erasure::erase_study(&app.db, &access.study, access.caller.name()).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Copy a study, without its sessions
#[utoipa::path(post, path = "/studies/{id}/duplicate", responses((status = 201, body = Study)))]
async fn duplicate_study(State(app): State<App>, access: Owner) -> Result<Created<Study>> {
    let admin = access.caller.admin()?;
    admin.require_unconfined()?;
    let copy = authoring::duplicate(&app, access.study, admin.account_id()).await?;
    Ok(created(copy.document(&app.db, Role::Owner).await?))
}

/// Get a design as it once was
#[utoipa::path(get, path = "/studies/{id}/revisions/{number}", params(("id" = Uuid, Path), ("number" = u32, Path)), responses((status = 200, body = Revision)))]
async fn get_revision(
    State(app): State<App>,
    _: Viewer,
    Path((id, number)): Path<(Uuid, u32)>,
) -> Result<Json<Revision>> {
    let revision = sql("select * from revisions where study_id = $1 and number = $2");
    let revision = revision.bind(id).bind(i64::from(number)).optional(&app.db).await?;
    revision.map(Json).ok_or_else(|| Error::not_found("revision"))
}
