//! The log of exports, erasures, readings of recruitment ids and changes of earlier results.

use sqlx::PgExecutor;
use uuid::Uuid;

use crate::Result;
use crate::db::sql;

/// `detail` outlives the study, so it names participants by pseudonym only.
pub async fn record(
    db: impl PgExecutor<'_>,
    actor: &str,
    action: &str,
    study: Uuid,
    detail: &str,
) -> Result<()> {
    sql("insert into audit_log (actor, action, study_id, detail) values ($1, $2, $3, $4)")
        .bind(actor)
        .bind(action)
        .bind(study)
        .bind(detail)
        .run(db)
        .await?;
    tracing::info!(action, %study, "audit");
    Ok(())
}
