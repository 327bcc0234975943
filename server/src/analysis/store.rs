//! Stores a calibration's summary, and reads its packed parts.

use anyhow::Context;
use serde::de::DeserializeOwned;
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor, PgPool};
use tacit_pipeline::{StimulusSurface, Summary};
use tacit_protocol::study::Design;
use tacit_protocol::timeline::Timeline;
use uuid::Uuid;

use crate::Result;
use crate::db::{packed, sql};

/// What a session saw, with the study's reference layouts for the pages.
pub struct Prepared {
    study: Uuid,
    pub stages: Vec<StimulusSurface>,
}

/// Adds those that are new.
pub async fn add_surfaces(
    db: impl PgExecutor<'_>,
    study: Uuid,
    stages: &[StimulusSurface],
) -> Result<()> {
    let insert = sql("insert into surfaces (study_id, id, step, source, elements)
         select $1, * from jsonb_to_recordset($2) as new (id text, step text, source jsonb, elements jsonb)
         order by id on conflict do nothing");
    insert.bind(study).bind(Json(stages)).run(db).await.map(drop)
}

impl Prepared {
    pub async fn new(
        db: &PgPool,
        study: Uuid,
        design: &Design,
        timeline: &Timeline,
    ) -> Result<Self> {
        let own = tacit_pipeline::stages(design, timeline);
        add_surfaces(db, study, &own).await?;
        let ids: Vec<&str> = own.iter().map(|stage| stage.id.as_str()).collect();
        let stored = sql(
            "select id, step, source, elements from surfaces where study_id = $1 and id = any($2)",
        );
        Ok(Self { study, stages: stored.bind(study).bind(ids).all(db).await? })
    }

    /// Call it in the transaction that stores the calibration.
    pub async fn store(&self, tx: &mut PgConnection, summary: &Summary) -> Result<()> {
        // An erasure since `new` may have taken a page that nobody had a trial on yet.
        add_surfaces(&mut *tx, self.study, &self.stages).await?;
        let calibration = summary.report.calibration_id;
        sql("insert into summaries values ($1, $2, $3, $4, $5, $6, $7)")
            .bind(calibration)
            .bind(self.study)
            .bind(Json(&summary.figures))
            .bind(Json(&summary.report))
            .bind(Json(&summary.steps))
            .bind(Json(&summary.answers))
            .bind(packed::pack(&[&summary.rest])?)
            .run(&mut *tx)
            .await?;
        for trial in &summary.trials {
            sql("insert into trials values ($1, $2, $3, $4, $5, $6)")
                .bind(calibration)
                .bind(&trial.surface)
                .bind(trial.looks.duration_ms)
                .bind(trial.looks.degree)
                .bind(packed::pack(&[&trial.looks])?)
                .bind(packed::pack(&[&trial.track])?)
                .run(&mut *tx)
                .await?;
        }
        Ok(())
    }
}

/// A trial's `looks` or `track`, or a summary's `rest`.
pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(packed::unpack(bytes)?.pop().context("a stored trial is empty")?)
}

/// A page that only erased people visited goes too, for its address may say who they were.
pub async fn forget_unseen_pages(db: impl PgExecutor<'_>, study: Uuid) -> Result<()> {
    let unseen = sql("delete from surfaces where study_id = $1 and areas = '[]' and not exists (
            select from trials join summaries using (calibration_id)
            where surface_id = surfaces.id and summaries.study_id = $1)");
    unseen.bind(study).run(db).await.map(drop)
}

/// The head's positions are raw measurements, and go when the session's features do.
pub async fn forget_head(db: impl PgExecutor<'_>, session: Uuid) -> Result<()> {
    let forget = sql("update summaries set report = jsonb_set(report, '{head}', '[]')
         where calibration_id in (select id from calibrations where session_id = $1)");
    forget.bind(session).run(db).await.map(drop)
}
