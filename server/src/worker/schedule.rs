//! Notices what has fallen due. Every worker does so, and none gets in another's way.

use std::time::Duration;

use sqlx::PgPool;
use tokio::time::{MissedTickBehavior, interval};

use crate::db::sql;
use crate::jobs::{Priority, Task, enqueue_all};
use crate::{App, Result, retention};

const TICK: Duration = Duration::from_secs(1);
const TICKS_BETWEEN_SWEEPS: u64 = 600;

pub async fn run(app: App) {
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    for tick in 0u64.. {
        if app.stopping.run_until_cancelled(ticks.tick()).await.is_none() {
            return;
        }
        let due = async {
            running_sessions(&app.db).await?;
            if tick.is_multiple_of(TICKS_BETWEEN_SWEEPS) {
                retention::sweep(&app.db).await?;
                app.files.scratch.sweep();
            }
            Result::<()>::Ok(())
        };
        if let Err(error) = due.await {
            tracing::warn!(%error, "scheduled work failed");
        }
    }
}

async fn running_sessions(db: &PgPool) -> Result<()> {
    let mut tx = db.begin().await?;
    let abandoned = sql("update sessions set state = 'abandoned' where id in (
            select s.id from sessions s join studies on studies.id = study_id
            where s.state = 'running' and last_seen_at
                < now() - make_interval(mins => (settings ->> 'abandon_after_minutes')::int)
            for no key update of s skip locked)
         returning id");
    // Refitting whenever the samples have grown by a share keeps the total work linear.
    let grown = sql("update sessions set samples_at_interim = samples where id in (
            select id from sessions
            where state = 'running' and samples >= 150 + samples_at_interim * 1.25
            for no key update skip locked)
         returning id");
    for (query, priority) in [(abandoned, Priority::Refit), (grown, Priority::Interim)] {
        let tasks: Vec<_> =
            query.values(&mut *tx).await?.into_iter().map(Task::calibrate).collect();
        if !tasks.is_empty() {
            enqueue_all(&mut *tx, tasks, priority).await?;
        }
    }
    Ok(tx.commit().await?)
}
