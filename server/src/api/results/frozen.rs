//! Analyses that stay as they are while recruitment goes on.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use tacit_protocol::analysis::{Analysis, NewAnalysis};
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;

use crate::access::{Owner, Viewer};
use crate::analysis::frozen::freeze;
use crate::db::sql;
use crate::http::{Created, Input, Routes, created};
use crate::names::checked_name;
use crate::{App, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_analyses, freeze_analysis))
        .routes(routes!(get_analysis, delete_analysis))
}

/// List a study's frozen analyses
#[utoipa::path(get, path = "/studies/{id}/analyses", params(Paging), responses((status = 200, body = Paged<Analysis>)))]
async fn list_analyses(
    State(app): State<App>,
    access: Viewer,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<Analysis>>> {
    let analyses =
        sql("select * from analysis_documents where study_id = $1 order by created_at desc");
    Ok(Json(analyses.bind(access.study.id).page(&app.db, paging).await?))
}

/// Freeze the sessions, calibration versions, exclusions, areas and settings as they are now
#[utoipa::path(post, path = "/studies/{id}/analyses", request_body = NewAnalysis, responses((status = 201, body = Analysis)))]
async fn freeze_analysis(
    State(app): State<App>,
    access: Owner,
    Input(new): Input<NewAnalysis>,
) -> Result<Created<Analysis>> {
    Ok(created(freeze(&app.db, &access.study, &checked_name("name", &new.name)?).await?))
}

/// Get a frozen analysis
#[utoipa::path(get, path = "/analyses/{id}", responses((status = 200, body = Analysis)))]
async fn get_analysis(access: Viewer<Analysis>) -> Json<Analysis> {
    Json(access.item)
}

/// Delete a frozen analysis; its sessions stay
#[utoipa::path(delete, path = "/analyses/{id}", responses((status = 204)))]
async fn delete_analysis(State(app): State<App>, access: Owner<Analysis>) -> Result<StatusCode> {
    sql("delete from analyses where id = $1").bind(access.item.id).run(&app.db).await?;
    Ok(StatusCode::NO_CONTENT)
}
