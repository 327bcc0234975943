//! The people who took part.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use tacit_protocol::account::Role;
use tacit_protocol::session::{Subject, SubjectFilter};
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;

use crate::access::{Owner, Viewer};
use crate::db::sql;
use crate::http::Routes;
use crate::{App, Error, Result, erasure};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_subjects)).routes(routes!(get_subject, erase_subject))
}

/// List a study's subjects
///
/// Only an owner gets their recruitment ids and link parameters, and that is logged.
#[utoipa::path(get, path = "/studies/{id}/subjects", params(SubjectFilter, Paging), responses((status = 200, body = Paged<Subject>)))]
async fn list_subjects(
    State(app): State<App>,
    access: Viewer,
    Query(filter): Query<SubjectFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Subject>>> {
    if filter.external_id.is_some() && access.role != Role::Owner {
        return Err(Error::forbidden("Only an owner can search by recruitment id."));
    }
    let subjects = sql("select * from subjects
         where study_id = $1 and not preview and ($2::text is null or external_id = $2)
         order by created_at, id");
    let mut page: Paged<Subject> =
        subjects.bind(access.study.id).bind(filter.external_id).page(&app.db, paging).await?;
    access.guard_ids(&app.db, &mut page.items).await?;
    Ok(Json(page))
}

/// Get a subject
///
/// Only an owner gets the recruitment id and link parameters, and that is logged.
#[utoipa::path(get, path = "/subjects/{id}", responses((status = 200, body = Subject)))]
async fn get_subject(State(app): State<App>, access: Viewer<Subject>) -> Result<Json<Subject>> {
    let mut subject = access.item.clone();
    access.guard_ids(&app.db, std::slice::from_mut(&mut subject)).await?;
    Ok(Json(subject))
}

/// Erase a subject, with all that derives from their data
#[utoipa::path(delete, path = "/subjects/{id}", responses((status = 204)))]
async fn erase_subject(State(app): State<App>, access: Owner<Subject>) -> Result<StatusCode> {
    erasure::erase_subject(&app.db, access.study.id, access.item.id, access.caller.name()).await?;
    Ok(StatusCode::NO_CONTENT)
}
