//! The table of jobs. A worker holds a job by a short lease that it keeps renewing, so a killed
//! worker's job is taken up again within seconds.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Deserialize;
use sqlx::types::Json;
use sqlx::{PgExecutor, PgPool};
use uuid::Uuid;

use super::{Priority, Task};
use crate::Result;
use crate::db::sql;

pub const LEASE: Duration = Duration::from_secs(12);

pub async fn enqueue_all(
    db: impl PgExecutor<'_>,
    tasks: Vec<Task>,
    priority: Priority,
) -> Result<()> {
    sql("insert into jobs (task, priority, session_id, stimulus_id, study_id)
         select task, $2, sessions.id, stimuli.id, coalesce(sessions.study_id, stimuli.study_id)
         from jsonb_array_elements($1) task
            left join sessions on sessions.id = (task ->> 'session')::uuid
            left join stimuli on stimuli.id = (task ->> 'stimulus')::uuid
         order by task
         on conflict (task) do update
         set requests = jobs.requests + 1, priority = least(jobs.priority, excluded.priority),
            run_at = least(jobs.run_at, now()), failed = false, attempts = 0, vanished = 0
         where excluded.priority < $3 or not jobs.failed and jobs.attempts = 0")
    .bind(Json(tasks))
    .bind(priority as i16)
    .bind(Priority::Interim as i16)
    .run(db)
    .await?;
    Ok(())
}

#[derive(Deserialize)]
pub struct Claim {
    /// Left as JSON, since a newer server may have asked for work that this one does not know.
    pub task: serde_json::Value,
    pub attempts: u32,
    pub vanished: u32,
    lease: Uuid,
    requests: i64,
}

pub async fn claim(db: &PgPool, priorities: &RangeInclusive<i16>) -> Result<Option<Claim>> {
    sql("update jobs set vanished = vanished + (lease is not null)::int, lease = $1, leased_until = now() + $2
         where task = (
            select task from jobs
            where not failed and priority between $3 and $4 and run_at <= now() and leased_until < now()
            order by priority, run_at limit 1 for update skip locked)
         returning task, attempts, vanished, lease, requests")
    .bind(Uuid::new_v4())
    .bind(LEASE)
    .bind(priorities.start())
    .bind(priorities.end())
    .optional(db)
    .await
}

/// What becomes of a job that is not done.
pub enum Release<'a> {
    /// Through no fault of its own.
    Later(Duration),
    Retry(Duration, &'a str),
    Failed(&'a str),
}

impl Claim {
    pub async fn renew(&self, db: &PgPool) -> Result<()> {
        let renew = sql("update jobs set leased_until = now() + $3 where task = $1 and lease = $2");
        renew.bind(&self.task).bind(self.lease).bind(LEASE).run(db).await?;
        Ok(())
    }

    /// A job that was asked for again while it ran stays, and runs once more.
    pub async fn complete(&self, db: &PgPool) -> Result<()> {
        let delete = sql("delete from jobs where task = $1 and lease = $2 and requests = $3");
        if delete.bind(&self.task).bind(self.lease).bind(self.requests).run(db).await? == 0 {
            self.release(db, &Release::Later(Duration::ZERO)).await?;
        }
        Ok(())
    }

    pub async fn release(&self, db: &PgPool, release: &Release<'_>) -> Result<()> {
        let (delay, error) = match *release {
            Release::Later(delay) => (delay, None),
            Release::Retry(delay, error) => (delay, Some(error)),
            Release::Failed(error) => (Duration::ZERO, Some(error)),
        };
        sql("update jobs set lease = null, leased_until = '-infinity', run_at = now() + $3, failed = $5,
                attempts = attempts + ($4::text is not null)::int, error = coalesce($4, error)
             where task = $1 and lease = $2")
        .bind(&self.task)
        .bind(self.lease)
        .bind(delay)
        .bind(error)
        .bind(matches!(release, Release::Failed(_)))
        .run(db)
        .await?;
        Ok(())
    }
}

#[derive(Deserialize)]
pub struct Counts {
    pub pending: u32,
    pub failed: u32,
}

pub async fn count(db: &PgPool) -> Result<Counts> {
    sql("select count(*) filter (where not failed) as pending, count(*) filter (where failed) as failed from jobs")
        .one(db)
        .await
}
