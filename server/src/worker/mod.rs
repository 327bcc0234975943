//! Takes jobs from the queue and runs them.

mod dispatch;
mod schedule;

use std::ops::RangeInclusive;
use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures::FutureExt;
use tacit_protocol::ProblemCode;
use tokio::task::JoinSet;
use tokio::time::sleep;
use uuid::Uuid;

use crate::background::crashed;
use crate::db::sql;
use crate::jobs::queue::{self, Claim, LEASE, Release};
use crate::jobs::{Done, Priority, Task};
use crate::{App, Error, Result};

const IDLE: Duration = Duration::from_millis(250);
const PAUSE: Duration = Duration::from_secs(1);
pub const ATTEMPTS: u32 = 4;
/// A job that outlives this many workers is probably what kills them.
const VANISHINGS: u32 = 20;

/// Works until the process is to stop: `lanes` calibrations at a time, and one file beside them.
pub async fn work(app: App, lanes: usize) {
    let mut tasks = JoinSet::new();
    tasks.spawn(schedule::run(app.clone()));
    tasks.spawn(lane(app.clone(), Priority::Files as i16..=Priority::Files as i16));
    for index in 0..lanes {
        let last = if index == 0 { Priority::Interim } else { Priority::Refit };
        tasks.spawn(lane(app.clone(), Priority::Analysis as i16..=last as i16));
    }
    tasks.join_all().await;
}

async fn lane(app: App, priorities: RangeInclusive<i16>) {
    while !app.stopping.is_cancelled() {
        let rest = match queue::claim(&app.db, &priorities).await {
            Ok(Some(claim)) => attend(&app, &claim).await.map(|()| Duration::ZERO),
            nothing => nothing.map(|_| IDLE),
        };
        let rest = rest.unwrap_or_else(|error| {
            tracing::warn!(%error, "the job queue cannot be reached");
            PAUSE
        });
        app.stopping.run_until_cancelled(sleep(rest)).await;
    }
}

async fn attend(app: &App, claim: &Claim) -> Result<()> {
    let Ok(task) = serde_json::from_value::<Task>(claim.task.clone()) else {
        let reason = "This worker does not know this kind of job. Update it.";
        return claim.release(&app.db, &Release::Retry(LEASE, reason)).await;
    };
    let started = Instant::now();
    let result = if claim.vanished >= VANISHINGS {
        Err(Error::conflict("Its worker stopped each time that it ran; it may need more memory."))
    } else {
        tokio::select! {
            result = AssertUnwindSafe(task.clone().run(app)).catch_unwind() => {
                result.unwrap_or_else(|_| Err(crashed().into()))
            }
            () = hold(app, claim) => Ok(Done::NotYet),
            error = overdue(app, &task) => Err(error),
        }
    };
    let kind = claim.task["kind"].as_str().unwrap_or_default().to_owned();
    metrics::histogram!("tacit_job_seconds", "kind" => kind).record(started.elapsed());
    let error = match result {
        Ok(Done::Yes) => return claim.complete(&app.db).await,
        Ok(Done::NotYet) => return claim.release(&app.db, &Release::Later(PAUSE)).await,
        Err(error) => error,
    };
    tracing::warn!(%error, ?task, "a job failed");
    let reason = error.to_string();
    // An outage or a full disk passes, so a job that meets one is never given up.
    let passing = error.problem().code == ProblemCode::Unavailable;
    let release = if passing && matches!(error, Error::Database(_)) {
        Release::Later(PAUSE * 2)
    } else if !passing && (matches!(error, Error::Refused(_)) || claim.attempts + 1 >= ATTEMPTS) {
        task.give_up(app, &reason).await?;
        Release::Failed(&reason)
    } else {
        Release::Retry(PAUSE * 3u32.pow(claim.attempts.min(ATTEMPTS)), &reason)
    };
    claim.release(&app.db, &release).await
}

/// Ends when a calibration has had its time. Work on files is bounded by ffmpeg's limit, which
/// grows with the video, and by the file store's.
async fn overdue(app: &App, task: &Task) -> Error {
    if !matches!(task, Task::Calibrate { .. }) {
        return std::future::pending().await;
    }
    let seconds = app.config.max_job_seconds;
    sleep(Duration::from_secs(seconds.into())).await;
    Error::conflict(format!(
        "It did not end within {seconds} seconds. If this machine is slow, raise --max-job-seconds."
    ))
}

/// Keeps the lease until the process is to stop.
async fn hold(app: &App, claim: &Claim) {
    while app.stopping.run_until_cancelled(sleep(LEASE / 4)).await.is_some() {
        // Should the lease lapse, the job runs twice, which it may.
        claim.renew(&app.db).await.ok();
    }
}

/// Waits until the study has no jobs left.
pub async fn settle(app: &App, study: Uuid) -> anyhow::Result<()> {
    loop {
        let jobs = sql("select case when failed then coalesce(error, '') end from jobs
             where study_id = $1 order by failed desc limit 1");
        match jobs.bind(study).values::<Option<String>>(&app.db).await?.pop() {
            Some(Some(error)) => anyhow::bail!("One of the study's jobs failed: {error}"),
            Some(None) => sleep(Duration::from_millis(100)).await,
            None => return Ok(()),
        }
    }
}
