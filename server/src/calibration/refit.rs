//! Fits a study's ended sessions again. That changes their results, so each time is logged.

use sqlx::{PgConnection, PgPool};
use tacit_gaze::Method;
use uuid::Uuid;

use crate::db::sql;
use crate::jobs::{self, Priority, Task};
use crate::{Result, audit};

/// Why sessions are fitted again, with the methods and settings that they had.
pub enum Refit<'a> {
    /// The cohort has doubled, with this session.
    CohortGrew(Uuid),
    Closed {
        by: &'a str,
    },
    ReferenceGaze {
        by: &'a str,
        stimulus: &'a str,
    },
}

/// A session whose inputs turn out to be unchanged gets no new version.
pub async fn refit(tx: &mut PgConnection, study: Uuid, cause: Refit<'_>) -> Result<()> {
    let sessions = sql("select id from sessions
         where study_id = $1 and state <> 'running' and not preview and not features_deleted
            and (wants_cohort or $2)
         order by started_at");
    let all = matches!(cause, Refit::ReferenceGaze { .. });
    let mut sessions: Vec<Uuid> = sessions.bind(study).bind(all).values(&mut *tx).await?;
    let (actor, why) = match cause {
        Refit::CohortGrew(newest) => {
            sessions.retain(|&session| session != newest);
            ("cohort", "the cohort has doubled".to_owned())
        }
        Refit::Closed { by } => (by, "the study was closed, so its cohort is whole".to_owned()),
        Refit::ReferenceGaze { by, stimulus } => {
            (by, format!("the reference gaze of {stimulus} has changed"))
        }
    };
    if sessions.is_empty() {
        return Ok(());
    }
    audit::record(&mut *tx, actor, "refit", study, &format!("{} sessions: {why}", sessions.len()))
        .await?;
    jobs::enqueue_all(tx, sessions.into_iter().map(Task::calibrate).collect(), Priority::Refit)
        .await
}

/// Gives the study's present settings to all its ended sessions.
pub async fn recalibrate_study(
    db: &PgPool,
    study: Uuid,
    method: Option<Method>,
    actor: &str,
) -> Result<()> {
    let mut tx = db.begin().await?;
    let sessions =
        sql("select id from sessions where study_id = $1 and state <> 'running' and not preview");
    let sessions: Vec<Uuid> = sessions.bind(study).values(&mut *tx).await?;
    let detail = format!(
        "{} sessions, by {}",
        sessions.len(),
        method.map_or("the study's methods", Method::name)
    );
    audit::record(&mut *tx, actor, "recalibrate", study, &detail).await?;
    let task = |session| Task::Calibrate { session, method, forced: false, asked: true };
    jobs::enqueue_all(&mut *tx, sessions.into_iter().map(task).collect(), Priority::Refit).await?;
    Ok(tx.commit().await?)
}
