//! Analyses that stay as they are while recruitment goes on.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use serde::Deserialize;
use sqlx::PgConnection;
use tacit_analysis::Entry;
use tacit_protocol::analysis::{Analysis, NewAnalysis};
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;
use uuid::Uuid;

use super::roster::{Fit, Roster, Settings};
use crate::access::{Owner, Resource, Viewer};
use crate::accounts::checked_name;
use crate::db::sql;
use crate::http::{Created, Input, Routes, created};
use crate::{App, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_analyses, freeze_analysis))
        .routes(routes!(get_analysis, delete_analysis))
}

impl Resource for Analysis {
    const NAME: &str = "analysis";
    const QUERY: &str = "select * from analysis_documents where id = $1";

    fn study_id(&self) -> Uuid {
        self.study_id
    }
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
    let (id, name) = (Uuid::new_v4(), checked_name("name", &new.name)?);
    let mut roster = Roster::load(&app.db, &access.study, None).await?;
    let surfaces = roster
        .surfaces(&app.db, None)
        .await?
        .into_iter()
        .filter(|surface| !surface.areas.is_empty());
    roster.settings.areas =
        Some(surfaces.map(|surface| (surface.stage.id, surface.areas)).collect());

    let mut tx = app.db.begin().await?;
    sql("insert into analyses (id, study_id, name, settings, frozen_sessions) values ($1, $2, $3, $4, $5)")
        .bind(id)
        .bind(roster.study)
        .bind(name)
        .bind(sqlx::types::Json(&roster.settings))
        .bind(roster.entries().len() as i32)
        .run(&mut *tx)
        .await?;
    let sessions = sql("insert into analysis_sessions
         select $1, (entry #>> '{quality,session_id}')::uuid, entry from jsonb_array_elements($2) entry");
    sessions
        .bind(id)
        .bind(sqlx::types::Json(Vec::from_iter(roster.entries())))
        .run(&mut *tx)
        .await?;
    let analysis = sql(Analysis::QUERY).bind(id).one(&mut *tx).await?;
    tx.commit().await?;
    Ok(created(analysis))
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

/// Where an analysis holds a calibration that an erasure has deleted, it gets the session's latest,
/// judged by the frozen rules.
pub async fn replace_frozen(tx: &mut PgConnection, session: Uuid, deleted: &[Uuid]) -> Result<()> {
    #[derive(Deserialize)]
    struct Frozen {
        id: Uuid,
        settings: Settings,
        entry: Entry,
    }

    let frozen =
        sql("select id, settings, entry from analyses join analysis_sessions on analysis_id = id
         where session_id = $1 and (entry #>> '{quality,calibration_id}')::uuid = any($2)");
    for Frozen { id, settings, entry } in frozen.bind(session).bind(deleted).all(&mut *tx).await? {
        let fits = sql("select distinct on (method) id, method, version, figures
             from calibrations join summaries on calibration_id = id
             where session_id = $1 order by method, version desc");
        let mut fits: Vec<Fit> = fits.bind(session).all(&mut *tx).await?;
        fits.retain(|fit| entry.quality.methods.iter().any(|held| held.method == fit.method));
        sql("update analysis_sessions set entry = $3 where analysis_id = $1 and session_id = $2")
            .bind(id)
            .bind(session)
            .bind(sqlx::types::Json(settings.entry(entry.quality, fits)))
            .run(&mut *tx)
            .await?;
    }
    Ok(())
}
