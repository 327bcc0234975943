//! Stores results, and reads their packed parts.

use anyhow::Context;
use futures::{StreamExt, TryStreamExt};
use serde::de::DeserializeOwned;
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor, PgPool};
use tacit_pipeline::experiment::RowLooks;
use tacit_pipeline::{Analysed, StimulusSurface};
use tacit_protocol::session::Session;
use uuid::Uuid;

use super::job::Wanted;
use crate::Result;
use crate::background::blocking;
use crate::db::{packed, sql};
use crate::studies::StoredStudy;

/// Adds those that are new.
pub(super) async fn add_surfaces(
    db: impl PgExecutor<'_>,
    study: Uuid,
    surfaces: &[StimulusSurface],
) -> Result<()> {
    let insert = sql("insert into surfaces (study_id, id, step, source, elements)
         select $1, * from jsonb_to_recordset($2) as new (id text, step text, source jsonb, elements jsonb)
         order by id on conflict do nothing");
    insert.bind(study).bind(Json(surfaces)).run(db).await.map(drop)
}

/// What a session saw, with the study's layout of each page. A new page gets this person's.
pub(super) async fn with_reference_layouts(
    db: &PgPool,
    session: &Session,
    own: &[StimulusSurface],
) -> Result<Vec<StimulusSurface>> {
    let mut tx = db.begin().await?;
    StoredStudy::lock(&mut tx, session.study_id).await?;
    // The pages of someone who has just been erased must not come back.
    if sql("select from sessions where id = $1").bind(session.id).run(&mut *tx).await? > 0 {
        add_surfaces(&mut *tx, session.study_id, own).await?;
    }
    let ids: Vec<&str> = own.iter().map(|surface| surface.id.as_str()).collect();
    let stored =
        sql("select id, step, source, elements from surfaces where study_id = $1 and id = any($2)");
    let stored = stored.bind(session.study_id).bind(ids).all(&mut *tx).await?;
    tx.commit().await?;
    Ok(stored)
}

pub(super) async fn find(db: impl PgExecutor<'_>, wanted: &Wanted) -> Result<Option<Uuid>> {
    let found = sql("select id from results where calibration_id = $1 and recipe = $2");
    Ok(found.bind(wanted.calibration_id).bind(Json(wanted.recipe)).values(db).await?.pop())
}

/// Does nothing if the result is there already, or if its calibration is gone.
pub(super) async fn insert(
    db: &PgPool,
    session: &Session,
    wanted: &Wanted,
    surfaces: &[StimulusSurface],
    analysed: &Analysed,
) -> Result<()> {
    let (id, mut tx) = (Uuid::new_v4(), db.begin().await?);
    StoredStudy::lock(&mut tx, session.study_id).await?;
    let result = sql("insert into results (id, calibration_id, session_id, study_id, recipe, lag_ms, rest, looks)
         select $1, calibration_id, $3, study_id, $4, $5, $6, $7 from summaries where calibration_id = $2
         on conflict do nothing");
    let result =
        result.bind(id).bind(wanted.calibration_id).bind(session.id).bind(Json(wanted.recipe));
    let looks = (!analysed.rows.is_empty()).then(|| packed::pack(&analysed.rows)).transpose()?;
    if result
        .bind(analysed.lag_ms)
        .bind(packed::pack(&[&analysed.rest])?)
        .bind(looks)
        .run(&mut *tx)
        .await?
        == 0
    {
        return Ok(());
    }
    // An erasure may have taken a page that nobody had a trial on yet.
    add_surfaces(&mut *tx, session.study_id, surfaces).await?;
    for trial in &analysed.trials {
        sql("insert into trials values ($1, $2, $3, $4, $5, $6, $7, $8, $9)")
            .bind(id)
            .bind(&trial.surface)
            .bind(session.study_id)
            .bind(trial.exclusion.map(Json))
            .bind(trial.scanpath.duration_ms)
            .bind(trial.scanpath.degree)
            .bind(packed::pack(&[&trial.scanpath])?)
            .bind(packed::pack(&[&trial.track])?)
            .bind(Json(&trial.quality))
            .run(&mut *tx)
            .await?;
    }
    Ok(tx.commit().await?)
}

/// Has the session's results use the one that is wanted; `false` if that is missing.
pub(super) async fn use_wanted(tx: &mut PgConnection, session: Uuid) -> Result<bool> {
    let wanted =
        sql("select r.id from wanted_results w left join results r using (calibration_id, recipe)
         where w.session_id = $1");
    let Some(result) = wanted.bind(session).values::<Option<Uuid>>(&mut *tx).await?.pop() else {
        return Ok(true);
    };
    let change = sql("with changed as (
            update results set unused_since = case when id <> $2 then now() end
            where session_id = $1 and (id = $2) <> (unused_since is null) returning id)
         update sessions set edition = default where id = $1 and exists (table changed)");
    change.bind(session).bind(result).run(tx).await?;
    Ok(result.is_some())
}

/// The rows of Trials steps, for each of these results that has any.
pub async fn looks(db: &PgPool, results: &[Uuid]) -> Result<Vec<(Uuid, Vec<RowLooks>)>> {
    let rows =
        sqlx::query_as("select id, looks from results where id = any($1) and looks is not null");
    let unpack = |row: sqlx::Result<(Uuid, Vec<u8>)>| async move {
        let (id, bytes) = row?;
        blocking(move || Ok((id, packed::unpack(&bytes)?))).await?
    };
    rows.bind(results).fetch(db).map(unpack).buffered(4).try_collect().await
}

/// A trial's `scanpath` or `track`, or a result's `rest`.
pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(packed::unpack(bytes)?.pop().context("a stored trial is empty")?)
}

/// A page that only erased people visited goes too, for its address may say who they were.
pub async fn forget_unseen_pages(db: impl PgExecutor<'_>, study: Uuid) -> Result<()> {
    let unseen = sql("delete from surfaces where study_id = $1 and areas = '[]' and not exists (
            select from trials where trials.study_id = $1 and surface_id = surfaces.id)");
    unseen.bind(study).run(db).await.map(drop)
}

/// Deletes those that nothing shows any more. They wait a day, for exports that are reading them.
pub async fn forget_unused_results(db: &PgPool) -> Result<()> {
    let unused =
        sql("delete from results r where unused_since < now() - interval '1 day' and not exists (
            select from analysis_sessions held
            where held.session_id = r.session_id and (entry #>> '{result,id}')::uuid = r.id)");
    unused.run(db).await.map(drop)
}
