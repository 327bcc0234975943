//! Analyses a study's sessions again, without a refit.

use sqlx::PgPool;
use sqlx::types::Json;
use tacit_pipeline::Recipe;
use tacit_protocol::analysis::{AnalysisSettings, AnalysisStatus};
use uuid::Uuid;

use crate::db::sql;
use crate::jobs::{self, Priority, Task};
use crate::studies::StoredStudy;
use crate::{Error, Result, audit};

/// They apply to sessions that end later.
pub async fn set_settings(db: &PgPool, study: Uuid, settings: AnalysisSettings) -> Result<()> {
    Error::check(settings.faults())?;
    let set = sql("update studies set analysis_settings = $2 where id = $1");
    set.bind(study).bind(Json(settings)).run(db).await.map(drop)
}

/// Gives every session this version of the analysis, with the study's present settings.
pub async fn request(db: &PgPool, study: Uuid, actor: &str) -> Result<()> {
    let mut tx = db.begin().await?;
    let recipe = Recipe::new(StoredStudy::lock(&mut tx, study).await?.analysis_settings);
    let sessions = sql(
        "update sessions set recipe = $2 where study_id = $1 and recipe <> $2 and not preview returning id",
    );
    let sessions: Vec<Uuid> = sessions.bind(study).bind(Json(recipe)).values(&mut *tx).await?;
    let detail = format!("{} sessions, with {}", sessions.len(), serde_json::json!(recipe));
    audit::record(&mut *tx, actor, "reanalyse", study, &detail).await?;
    let tasks = sessions.into_iter().map(|session| Task::Analyse { session });
    jobs::enqueue_all(&mut *tx, tasks.collect(), Priority::Refit).await?;
    Ok(tx.commit().await?)
}

pub async fn status(db: &PgPool, study: &StoredStudy) -> Result<AnalysisStatus> {
    let status = sql("select count(r.id) as sessions,
            count(*) filter (where r.recipe -> 'version' < $2::jsonb -> 'version') as earlier_version,
            count(*) filter (where r.recipe -> 'version' = $2 -> 'version' and r.recipe <> $2) as other_settings,
            count(r.id) filter (where s.method <> $3) as other_method,
            (select count(*) from jobs where study_id = $1 and task ->> 'kind' = 'analyse' and not failed) as pending
         from sessions s join results r on session_id = s.id and unused_since is null
         where s.study_id = $1");
    let status = status.bind(study.id).bind(Json(Recipe::new(study.analysis_settings)));
    status.bind(study.settings.method.name()).one(db).await
}

/// That which a session's gaze is timed by.
pub async fn recipe(db: &PgPool, study: &StoredStudy, session: Uuid) -> Result<Recipe> {
    let own = sql("select coalesce((select recipe from results where session_id = $1 and unused_since is null), recipe)
         from sessions where id = $1");
    let own: Option<Json<Recipe>> = own.bind(session).values(db).await?.pop().flatten();
    Ok(own.map_or(Recipe::new(study.analysis_settings), |own| own.0))
}
