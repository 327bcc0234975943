//! Stores a group of batches with one statement.

use std::collections::HashSet;

use serde::Deserialize;
use sqlx::PgPool;
use tacit_protocol::{Problem, ProblemCode, limits};
use uuid::Uuid;

use super::Incoming;
use crate::Result;
use crate::db::sql;

/// Sessions are locked in order of id, so that two writers cannot deadlock, and so that none
/// finishes between the check of its state and the commit.
const INSERT: &str = "
    with incoming as not materialized (
        select * from unnest($1::uuid[], $2::int8[], $3::int8[], $4::int4[], $5::int4[], $6::int4[], $7::float8[], $8::float8[])
            with ordinality as incoming (session_id, run, number, samples, bytes, reached, start_ms, end_ms, place)
    ), open as materialized (
        select id, state from sessions
        where id = any($1) and state <> 'finished' and bytes < $10
        order by id for no key update
    ), stored as (
        insert into batches (session_id, run, number, end_ms, body)
        select i.session_id, i.run, i.number, end_ms, ($9::bytea[])[place]
        from incoming i
            join open on open.id = i.session_id
            cross join lateral (
                select clock_ms from runs where session_id = i.session_id and number = i.run limit 1
            ) run
        where start_ms is null or start_ms >= clock_ms - $11 and end_ms <= clock_ms + $11
        on conflict do nothing
        returning session_id, run::int8, number
    ), counted as (
        update sessions s
        set samples = s.samples + added.samples, bytes = s.bytes + added.bytes,
            reached = greatest(s.reached, added.reached), last_seen_at = now()
        from (
            select session_id, sum(samples) as samples, sum(bytes) as bytes, max(reached) as reached
            from stored join incoming using (session_id, run, number) group by session_id
        ) added
        where s.id = added.session_id and s.id = any($1)
    )
    select *, session_id in (select id from open where state = 'abandoned') from stored";

type BatchKey = (Uuid, i64, i64);

fn key(batch: &Incoming) -> BatchKey {
    (batch.session, batch.run.into(), batch.number.into())
}

/// One outcome for each batch, in order.
pub async fn commit(db: &PgPool, group: &[&Incoming]) -> Result<Vec<Result<(), Problem>>> {
    let mut seen = HashSet::new();
    let distinct: Vec<_> = group.iter().copied().filter(|batch| seen.insert(key(batch))).collect();
    fn column<'a, T>(batches: &[&'a Incoming], value: impl Fn(&'a Incoming) -> T) -> Vec<T> {
        batches.iter().copied().map(value).collect()
    }
    let stored: Vec<(Uuid, i64, i64, bool)> = sqlx::query_as(INSERT)
        .bind(column(&distinct, |batch| batch.session))
        .bind(column(&distinct, |batch| i64::from(batch.run)))
        .bind(column(&distinct, |batch| i64::from(batch.number)))
        .bind(column(&distinct, |batch| batch.samples))
        .bind(column(&distinct, |batch| batch.bytes))
        .bind(column(&distinct, |batch| batch.reached))
        .bind(column(&distinct, |batch| batch.span_ms.map(|span| span.0)))
        .bind(column(&distinct, |batch| batch.span_ms.map(|span| span.1)))
        .bind(column(&distinct, |batch| &batch.body[..]))
        .bind(limits::SESSION_BYTES as i64)
        .bind(limits::SESSION_MS)
        .fetch_all(db)
        .await?;
    let abandoned = stored.iter().filter(|(.., is_abandoned)| *is_abandoned);
    for session in abandoned.map(|batch| batch.0).collect::<HashSet<_>>() {
        crate::sessions::hold_place(db, session).await?;
    }
    let mut stored: HashSet<_> =
        stored.into_iter().map(|(session, run, number, _)| (session, run, number)).collect();
    let mut outcomes = Vec::with_capacity(group.len());
    for batch in group {
        outcomes.push(if stored.remove(&key(batch)) { Ok(()) } else { explain(db, batch).await? });
    }
    Ok(outcomes)
}

#[derive(Deserialize)]
struct Obstacles {
    same: Option<bool>,
    finished: bool,
    full: bool,
    has_run: bool,
}

/// Why a batch was not inserted. The usual reason is the good one: it is there already.
async fn explain(db: &PgPool, batch: &Incoming) -> Result<Result<(), Problem>> {
    let (session, run, number) = key(batch);
    let found = sql("select state = 'finished' as finished, bytes >= $5 as full,
            exists (select from runs where session_id = $1 and number = $2) as has_run,
            (select body = $4 or features_deleted from batches
             where session_id = $1 and run = $2 and number = $3) as same
         from sessions where id = $1");
    let found = found.bind(session).bind(run).bind(number).bind(&batch.body[..]);
    let (code, detail) = match found.bind(limits::SESSION_BYTES as i64).optional(db).await? {
        Some(Obstacles { same: Some(true), .. }) => return Ok(Ok(())),
        None => (ProblemCode::NotFound, "This session has been erased.".to_owned()),
        Some(Obstacles { same: Some(false), .. }) => (
            ProblemCode::Conflict,
            format!("Batch {number} of run {run} is stored with other content."),
        ),
        Some(Obstacles { finished: true, .. }) => {
            (ProblemCode::Conflict, "This session has finished.".to_owned())
        }
        Some(Obstacles { has_run: false, .. }) => {
            (ProblemCode::Invalid, format!("The session has no run {run}. Start a run first."))
        }
        Some(Obstacles { full: true, .. }) => {
            let megabytes = limits::SESSION_BYTES / 1_000_000;
            (ProblemCode::TooLarge, format!("The session has reached its limit of {megabytes} MB."))
        }
        Some(_) => {
            let hours = limits::SESSION_MS / 3_600_000.0;
            (
                ProblemCode::Invalid,
                format!("Times must lie within {hours} hours of the run's clock_ms."),
            )
        }
    };
    Ok(Err(Problem::new(code, detail)))
}
