//! Reads all that is stored of one session.

use anyhow::Context;
use sqlx::PgPool;
use tacit_pipeline::{Record, RecordBuilder};
use tacit_protocol::batch::Batch;
use tacit_protocol::session::Run;
use uuid::Uuid;

use crate::Result;
use crate::background::blocking;
use crate::db::sql;

pub async fn record(db: &PgPool, session: Uuid) -> Result<Record> {
    let mut tx = db.begin_with("begin isolation level repeatable read read only").await?;
    let runs = sql("select * from run_documents where session_id = $1 order by number");
    let runs: Vec<Run> = runs.bind(session).all(&mut *tx).await?;
    let bodies = "select body, end_ms from batches where session_id = $1 order by run, number";
    let bodies: Vec<(Vec<u8>, Option<f64>)> =
        sqlx::query_as(bodies).bind(session).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    let decode = move || {
        let mut record = RecordBuilder::default();
        runs.into_iter().for_each(|run| record.add_run(run.setup, run.offset_ms));
        for (body, end_ms) in bodies {
            record.add_batch(Batch::decode(&body).context("a stored batch is damaged")?, end_ms)?;
        }
        anyhow::Ok(record.finish())
    };
    Ok(blocking(decode).await??)
}
