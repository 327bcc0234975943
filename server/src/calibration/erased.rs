//! Rids other people's calibrations of an erased subject.
//!
//! A version that drew on their gaze is marked as outdated, and deleted once a job has replaced
//! it, so that nobody else's results go missing meanwhile.

use sqlx::{PgConnection, PgPool};
use tacit_gaze::Method;
use tacit_protocol::session::Session;
use uuid::Uuid;

use crate::db::sql;
use crate::jobs::{self, Priority, Task};
use crate::studies::StoredStudy;
use crate::{Result, analysis};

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

/// The methods of which the session has an outdated version.
pub(super) async fn outdated_methods(db: &PgPool, session: Uuid) -> Result<Vec<Method>> {
    let methods = sql("select method from calibrations where session_id = $1 and outdated");
    Ok(known(&methods.bind(session).values::<String>(db).await?))
}

/// The methods that an erasure could leave without a version.
pub(super) async fn dependent_methods(db: &PgPool, session: Uuid) -> Result<Vec<Method>> {
    let methods = sql("select method from calibrations where session_id = $1 and cohort_size > 0");
    Ok(known(&methods.bind(session).values::<String>(db).await?))
}

fn known(names: &[String]) -> Vec<Method> {
    let is_named = |method: &Method| names.iter().any(|name| name == method.name());
    Method::ALL.iter().copied().filter(is_named).collect()
}

/// Deletes the outdated versions that have a replacement. A session that cannot be fitted again
/// falls back on its reserve.
pub(super) async fn delete_replaced(db: &PgPool, session: &Session) -> Result<()> {
    let mut tx = db.begin().await?;
    StoredStudy::lock(&mut tx, session.study_id).await?;
    sql("update calibrations reserve set version = latest.version + 1, created_at = now()
         from (select distinct on (method) method, version, outdated from calibrations
               where session_id = $1 order by method, version desc) latest
         where session_id = $1 and reserve.version = 0 and reserve.method = latest.method
            and latest.outdated and (select features_deleted from sessions where id = $1)")
    .bind(session.id)
    .run(&mut *tx)
    .await?;
    let deleted =
        sql("delete from calibrations gone where session_id = $1 and outdated and exists (
            select from calibrations heir
            where heir.session_id = $1 and heir.method = gone.method and not heir.outdated
                and heir.version > gone.version and (heir.complete or not gone.complete))
         returning id");
    let deleted = deleted.bind(session.id).values(&mut *tx).await?;
    analysis::replace_frozen(&mut tx, session.id, &deleted).await?;
    Ok(tx.commit().await?)
}
