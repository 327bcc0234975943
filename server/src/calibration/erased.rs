//! Rids other people's calibrations of an erased subject.
//!
//! A version that drew on their gaze is marked as outdated, and deleted once a fit and its analysis
//! have replaced it, so that nobody else's results go missing meanwhile.

use sqlx::{PgConnection, PgPool};
use tacit_protocol::session::Session;
use uuid::Uuid;

use crate::Result;
use crate::db::sql;
use crate::jobs::{self, Priority, Task};
use crate::studies::StoredStudy;

/// The study must be locked.
pub async fn outdate(tx: &mut PgConnection, study: Uuid, subject: Uuid) -> Result<()> {
    let sessions = sql("with marked as (
            update calibrations set outdated = true, cohort = array_remove(cohort, $2)
            where session_id in (select id from sessions where study_id = $1) and $2 = any(cohort)
            returning session_id)
         select distinct session_id from marked");
    let sessions = sessions.bind(study).bind(subject).values(&mut *tx).await?;
    jobs::enqueue_all(tx, sessions.into_iter().map(Task::calibrate).collect(), Priority::Refit)
        .await
}

/// Gives a session that cannot be fitted again its fallback fits, in place of outdated versions.
pub(super) async fn fall_back(db: &PgPool, session: &Session) -> Result<()> {
    let mut tx = db.begin().await?;
    StoredStudy::lock(&mut tx, session.study_id).await?;
    sql("update calibrations fallback set version = latest.version + 1, created_at = now()
         from (select distinct on (method) method, version, outdated from calibrations
               where session_id = $1 order by method, version desc) latest
         where session_id = $1 and fallback.version = 0 and fallback.method = latest.method
            and latest.outdated")
    .bind(session.id)
    .run(&mut *tx)
    .await?;
    Ok(tx.commit().await?)
}
