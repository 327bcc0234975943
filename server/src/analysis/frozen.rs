//! Analyses that stay as they are while recruitment goes on.

use sqlx::PgPool;
use sqlx::types::Json;
use tacit_pipeline::results::Entry;
use tacit_protocol::analysis::Analysis;
use uuid::Uuid;

use super::set::AnalysisSet;
use crate::db::sql;
use crate::studies::StoredStudy;
use crate::{Error, Result};

/// Selects an [`Analysis`].
pub const BY_ID: &str = "select * from analysis_documents where id = $1";

pub async fn freeze(db: &PgPool, study: &StoredStudy, name: &str) -> Result<Analysis> {
    let (id, mut set) = (Uuid::new_v4(), AnalysisSet::load(db, study, None).await?);
    let surfaces =
        set.surfaces(db, None).await?.into_iter().filter(|stored| !stored.areas.is_empty());
    set.settings.areas = Some(surfaces.map(|stored| (stored.surface.id, stored.areas)).collect());
    let results: Vec<_> = set.results().collect();

    let mut tx = db.begin().await?;
    StoredStudy::lock(&mut tx, study.id).await?;
    if sql("select from results where id = any($1)").bind(&results).run(&mut *tx).await?
        < results.len() as u64
    {
        return Err(Error::conflict("An erasure has just changed the results. Freeze them again."));
    }
    sql("insert into analyses (id, study_id, name, settings, frozen_sessions) values ($1, $2, $3, $4, $5)")
        .bind(id)
        .bind(study.id)
        .bind(name)
        .bind(Json(&set.settings))
        .bind(set.entries().len() as i32)
        .run(&mut *tx)
        .await?;
    let sessions = sql("insert into analysis_sessions
         select $1, (entry #>> '{quality,session_id}')::uuid, entry from jsonb_array_elements($2) entry");
    sessions.bind(id).bind(Json(Vec::from_iter(set.entries()))).run(&mut *tx).await?;
    let analysis = sql(BY_ID).bind(id).one(&mut *tx).await?;
    tx.commit().await?;
    Ok(analysis)
}

/// A session as a frozen analysis holds it.
pub async fn entry(db: &PgPool, analysis: Uuid, session: Uuid) -> Result<Entry> {
    let entry =
        sql("select entry from analysis_sessions where analysis_id = $1 and session_id = $2");
    let entry: Option<Json<Entry>> = entry.bind(analysis).bind(session).values(db).await?.pop();
    Ok(entry.ok_or_else(|| Error::not_found("session in this analysis"))?.0)
}
