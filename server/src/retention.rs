//! Deletes what a study's settings say is too old to keep.

use anyhow::Context;
use sqlx::{PgExecutor, PgPool};
use tacit_pipeline::SessionViewing;
use tacit_protocol::batch::Batch;
use tacit_protocol::calibration::CalibrationDocument;
use uuid::Uuid;

use crate::background::blocking;
use crate::db::{packed, sql};
use crate::jobs::{Done, Task};
use crate::{App, Result, analysis, audit, calibration, sessions};

pub async fn sweep(db: &PgPool) -> Result<()> {
    sql("delete from credentials where expires_at < now()").run(db).await?;
    sql("with forgotten as (
            update subjects set external_id = null, parameters = '{}' from studies
            where studies.id = study_id and (external_id is not null or parameters <> '{}')
                and (select max(last_seen_at) from sessions where subject_id = subjects.id) < now()
                    - make_interval(days => (settings #>> '{retention,delete_recruitment_ids_after_days}')::int)
            returning study_id, pseudonym)
         insert into audit_log (actor, action, study_id, detail)
         select 'retention', 'delete_recruitment_id', study_id, pseudonym from forgotten")
    .run(db)
    .await?;
    analysis::forget_unused_results(db).await?;
    let due = sql(
        "select s.id from sessions s join studies on studies.id = study_id
         where not features_deleted and s.state <> 'running'
            and last_seen_at < now()
                - make_interval(days => (settings #>> '{retention,delete_features_after_days}')::int)
            and not exists (select from jobs where session_id = s.id and not failed)",
    );
    for session in due.values(db).await? {
        Task::DeleteFeatures { session }.enqueue(db).await?;
    }
    Ok(())
}

/// Takes the samples out of a session's batches, and keeps the gaze that they gave.
pub async fn delete_features(app: &App, id: Uuid) -> Result<Done> {
    let db = &app.db;
    let Some(session) = sessions::load(db, id).await?.filter(|found| !found.features_deleted)
    else {
        return Ok(Done::Yes);
    };
    let fitted = versions(db, id).await?;
    if let Done::NotYet = calibration::fit_fallbacks(app, &session).await? {
        return Ok(Done::NotYet);
    }
    let (viewing, _) = SessionViewing::bare(sessions::record(db, id).await?);
    let calibrations = calibration::worth_keeping(db, id).await?;
    let keep = move |each: CalibrationDocument| {
        Ok((each.id, packed::pack(&viewing.gaze(&each.into()).to_stored())?))
    };
    let kept =
        blocking(move || calibrations.into_iter().map(keep).collect::<Result<Vec<_>>>()).await??;

    let mut tx = db.begin().await?;
    // A session that nobody finished is finished now, so that it takes no more samples.
    let closed = sql(
        "update sessions set features_deleted = true, state = 'finished',
            outcome = coalesce(outcome, 'left_early'), finished_at = coalesce(finished_at, last_seen_at)
         where id = $1 and last_seen_at = $2 and not features_deleted",
    );
    if closed.bind(id).bind(session.last_seen_at).run(&mut *tx).await? == 0 {
        return Ok(Done::Yes);
    }
    // A fit that has come in meanwhile would be left without its gaze, or without a fallback.
    if versions(&mut *tx, id).await? != fitted {
        return Ok(Done::NotYet);
    }
    for (calibration, gaze) in kept {
        let keep = sql("update calibrations set gaze = $2 where id = $1 and gaze is null");
        keep.bind(calibration).bind(gaze).run(&mut *tx).await?;
    }
    let bodies = sql("select body from batches where session_id = $1").bind(id);
    for body in bodies.values::<Vec<u8>>(&mut *tx).await? {
        let batch = Batch {
            samples: Vec::new(),
            ..Batch::decode(&body).context("a stored batch is damaged")?
        };
        sql("update batches set body = $4 where session_id = $1 and run = $2 and number = $3")
            .bind(id)
            .bind(i64::from(batch.run))
            .bind(i64::from(batch.number))
            .bind(batch.encode())
            .run(&mut *tx)
            .await?;
    }
    // The head's positions are raw measurements too.
    let head = sql("update summaries set report = jsonb_set(report, '{head}', '[]')
         where calibration_id in (select id from calibrations where session_id = $1)");
    head.bind(id).run(&mut *tx).await?;
    audit::record(&mut *tx, "retention", "delete_features", session.study_id, &session.pseudonym)
        .await?;
    tx.commit().await?;
    Ok(Done::Yes)
}

async fn versions(db: impl PgExecutor<'_>, session: Uuid) -> Result<Vec<Uuid>> {
    let ids = sql("select id from calibration_summaries where session_id = $1 order by id");
    ids.bind(session).values(db).await
}
