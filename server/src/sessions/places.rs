//! The places in a study with a limit. Running and completed sessions hold one each.

use std::collections::HashMap;

use sqlx::{PgExecutor, PgPool};
use tacit_protocol::participation::Availability;
use tacit_protocol::session::{Session, SessionState};
use tacit_protocol::study::StudyState;
use uuid::Uuid;

use crate::Result;
use crate::db::sql;
use crate::jobs::Task;
use crate::studies::StoredStudy;

/// How many places each condition fills.
pub async fn filled(db: impl PgExecutor<'_>, study: Uuid) -> Result<HashMap<Option<String>, i64>> {
    let places = sqlx::query_as(
        "select condition, count(*) from sessions
         where study_id = $1 and not preview and (state = 'running' or outcome = 'completed')
         group by condition",
    );
    Ok(places.bind(study).fetch_all(db).await?.into_iter().collect())
}

async fn is_full(db: impl PgExecutor<'_>, study: &StoredStudy) -> Result<bool> {
    let Some(limit) = study.settings.participant_limit else { return Ok(false) };
    Ok(filled(db, study.id).await?.values().sum::<i64>() >= limit.into())
}

pub async fn availability(db: impl PgExecutor<'_>, study: &StoredStudy) -> Result<Availability> {
    Ok(match study.state {
        StudyState::Draft | StudyState::Closed => Availability::Closed,
        StudyState::Open if is_full(db, study).await? => Availability::Full,
        StudyState::Open => Availability::Open,
    })
}

/// Whether others took the place while the session was abandoned. Previews and an owner's own
/// clients need none.
pub async fn is_lost(
    db: impl PgExecutor<'_>,
    study: &StoredStudy,
    session: &Session,
) -> Result<bool> {
    let needs_one = !session.preview && session.consented_at.is_some();
    Ok(session.state == SessionState::Abandoned && needs_one && is_full(db, study).await?)
}

/// Notes that a session was heard from. If it was abandoned it runs again, unless its place is
/// lost; only then is the answer `false`.
pub async fn hold_place(db: &PgPool, session: Uuid) -> Result<bool> {
    let away = sql("with heard as (
            update sessions set last_seen_at = now() where id = $1 and state <> 'finished'
            returning study_id, state)
         select study_id from heard where state = 'abandoned'");
    let Some(study) = away.bind(session).values(db).await?.pop() else { return Ok(true) };
    let mut tx = db.begin().await?;
    let study = StoredStudy::lock(&mut tx, study).await?;
    let Some(session) = super::load(&mut *tx, session).await? else { return Ok(true) };
    let is_lost = is_lost(&mut *tx, &study, &session).await?;
    if is_lost {
        // It stays ended, so nothing else would fit what has arrived late.
        Task::calibrate(session.id).enqueue(&mut *tx).await?;
    } else {
        let revive =
            sql("update sessions set state = 'running' where id = $1 and state = 'abandoned'");
        revive.bind(session.id).run(&mut *tx).await?;
    }
    tx.commit().await?;
    Ok(!is_lost)
}
