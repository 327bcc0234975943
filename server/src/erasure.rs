//! Deletes a subject or a study for good. The schema's cascading keys take all that hangs from it.

use sqlx::PgPool;
use uuid::Uuid;

use crate::db::sql;
use crate::jobs::Task;
use crate::studies::StoredStudy;
use crate::{Result, audit, calibration};

/// Jobs then replace every version of others' calibrations that drew on the subject's gaze.
pub async fn erase_subject(db: &PgPool, study: Uuid, subject: Uuid, actor: &str) -> Result<()> {
    let mut tx = db.begin().await?;
    StoredStudy::lock(&mut tx, study).await?;
    let erased = sql("delete from subjects where id = $1 returning pseudonym").bind(subject);
    if let Some(pseudonym) = erased.values::<String>(&mut *tx).await?.pop() {
        crate::analysis::forget_unseen_pages(&mut *tx, study).await?;
        calibration::outdate(&mut tx, study, subject).await?;
        audit::record(&mut *tx, actor, "erase_subject", study, &pseudonym).await?;
    }
    Ok(tx.commit().await?)
}

pub async fn erase_study(db: &PgPool, study: &StoredStudy, actor: &str) -> Result<()> {
    let mut tx = db.begin().await?;
    sql("delete from studies where id = $1").bind(study.id).run(&mut *tx).await?;
    Task::DeleteFiles { study: study.id, content_hash: None }.enqueue(&mut *tx).await?;
    audit::record(&mut *tx, actor, "erase_study", study.id, &study.name).await?;
    Ok(tx.commit().await?)
}
