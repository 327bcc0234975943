//! A session under way: its runs and its end.

use serde::Deserialize;
use sqlx::{PgConnection, PgPool};
use tacit_protocol::session::{Finish, NewRun, Run, Sent};
use tacit_protocol::study::Outcome;
use tacit_protocol::{ProblemCode, limits};
use uuid::Uuid;

use super::hold_place;
use crate::db::{sql, word};
use crate::jobs::{Priority, Task};
use crate::{Error, Result};

const RUNS: u32 = 200;
const SETUP_BYTES: usize = 8_192;

/// Holds off batches and other runs until the transaction ends. Gives the outcome, if there is one.
async fn lock(tx: &mut PgConnection, session: Uuid) -> Result<Option<Outcome>> {
    #[derive(Deserialize)]
    struct Locked {
        outcome: Option<Outcome>,
    }

    let locked = sql("select outcome from sessions where id = $1 for no key update").bind(session);
    let locked: Option<Locked> = locked.optional(tx).await?;
    Ok(locked.ok_or_else(|| Error::not_found("session"))?.outcome)
}

fn check(setup: &NewRun) -> Result<()> {
    if !setup.screen.is_plausible() {
        return Err(Error::invalid(
            "screen",
            "Each of the screen's sizes must be from 20 to 20,000.",
        ));
    }
    if !(-1e14..1e14).contains(&setup.clock_ms) {
        return Err(Error::invalid("clock_ms", "The clock must count milliseconds."));
    }
    if serde_json::to_vec(setup).map_or(true, |json| json.len() > SETUP_BYTES) {
        let detail = format!("A run's description has at most {SETUP_BYTES} bytes.");
        return Err(Error::refused(ProblemCode::TooLarge, detail));
    }
    Ok(())
}

pub async fn start_run(db: &PgPool, session: Uuid, setup: NewRun) -> Result<Run> {
    check(&setup)?;
    if !hold_place(db, session).await? {
        let detail = "The study filled up while this session was silent. Finish it as full.";
        return Err(Error::refused(ProblemCode::StudyFull, detail));
    }
    let mut tx = db.begin().await?;
    if lock(&mut tx, session).await?.is_some() {
        return Err(Error::conflict("This session has finished."));
    }
    // On the session's clock a run begins as long after the one before as it really did, which
    // leaves room for batches that are still to arrive, and never before the last that has.
    let run = sql("with earlier as (
            select number, offset_ms + greatest(
                clock_ms + least(extract(epoch from now() - started_at)::float8 * 1000, $4),
                (select max(end_ms) + 1 from batches where session_id = $1 and run = runs.number)
            ) as now_ms
            from runs where session_id = $1 order by number desc limit 1)
         insert into runs (session_id, number, clock_ms, offset_ms, setup)
         values ($1, coalesce((select number + 1 from earlier), 1), $2,
            coalesce((select now_ms - $2 from earlier), 0), $3)
         returning number");
    let run = run.bind(session).bind(setup.clock_ms).bind(sqlx::types::Json(&setup));
    let number: i32 = run.bind(limits::SESSION_MS).value(&mut *tx).await?;
    let run = sql("select * from run_documents where session_id = $1 and number = $2");
    let run: Run = run.bind(session).bind(number).one(&mut *tx).await?;
    if run.number > RUNS {
        return Err(Error::conflict(format!("A session has at most {RUNS} runs.")));
    }
    tx.commit().await?;
    Ok(run)
}

pub async fn finish(db: &PgPool, session: Uuid, form: Finish) -> Result<Outcome> {
    if matches!(form.outcome, Outcome::Declined | Outcome::Withdrawn) {
        let message = "A session ends as completed, left_early, incompatible or full. To withdraw, send the receipt to /withdrawals.";
        return Err(Error::invalid("outcome", message));
    }
    if form.sent.len() > RUNS as usize {
        return Err(Error::invalid("sent", format!("A session has at most {RUNS} runs.")));
    }
    let outcome = match form.outcome {
        Outcome::Completed if !hold_place(db, session).await? => Outcome::Full,
        asked => asked,
    };
    let mut tx = db.begin().await?;
    if let Some(outcome) = lock(&mut tx, session).await? {
        return Ok(outcome);
    }
    for Sent { run, batches } in form.sent {
        let stored =
            sql("select count(*) from batches where session_id = $1 and run = $2 and number < $3");
        let stored = stored.bind(session).bind(i64::from(run)).bind(i64::from(batches));
        let stored: i64 = stored.value(&mut *tx).await?;
        if stored < batches.into() {
            let detail = format!(
                "Only {stored} of run {run}'s {batches} batches are stored. Send the rest first."
            );
            return Err(Error::refused(ProblemCode::BatchesMissing, detail));
        }
    }
    sql("update sessions set state = 'finished', outcome = $2, finished_at = now(), last_seen_at = now()
         where id = $1")
    .bind(session)
    .bind(word(outcome))
    .run(&mut *tx)
    .await?;
    Task::calibrate(session).enqueue_at(&mut *tx, Priority::Awaited).await?;
    tx.commit().await?;
    Ok(outcome)
}
