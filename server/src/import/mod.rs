//! Adds recordings made elsewhere to a study, as sessions that go through the real ingest and jobs.

mod material;

use anyhow::{Context, Result, bail, ensure};
use futures::future::try_join_all;
use tacit_client::Batcher;
use tacit_gaze::{Method, Sample};
use tacit_protocol::batch::Batch;
use tacit_protocol::limits::SESSION_MS;
use tacit_protocol::session::{Finish, NewRun, Sent, Session};
use tacit_protocol::study::{Design, Outcome, StudyState};
use tacit_recording::{Collection, Recording};
use uuid::Uuid;

pub use self::material::add_material;
use crate::db::sql;
use crate::ingest::{Incoming, Writer};
use crate::jobs::{self, Priority, Task};
use crate::sessions::{self, Arrival, Recorded};
use crate::studies::StoredStudy;
use crate::{App, authoring, erasure, worker};

/// Refuses, before any frame is tracked, what the study could not take.
pub async fn check(app: &App, study: &StoredStudy, collection: &Collection) -> Result<()> {
    ensure!(
        study.state != StudyState::Closed,
        "The study `{}` is closed. Open it to add recordings.",
        study.name
    );
    let subjects: Vec<_> =
        collection.recordings.iter().map(|recording| recording.subject.as_str()).collect();
    let known = sql(
        "select pseudonym from subjects where study_id = $1 and pseudonym = any($2) order by 1",
    );
    let known: Vec<String> = known.bind(study.id).bind(subjects).values(&app.db).await?;
    ensure!(
        known.is_empty(),
        "The study `{}` already has {}. Leave those recordings out, or erase those subjects first.",
        study.name,
        known.join(", ")
    );
    Ok(())
}

/// Adds all the recordings or none, and waits until they are in the results. Jobs must be running.
pub async fn add_sessions(
    app: &App,
    study: &StoredStudy,
    collection: &Collection,
    samples: Vec<Vec<Sample>>,
    method: Method,
) -> Result<()> {
    let (writer, mut added) = (Writer::start(&app.db), Vec::new());
    let add = async {
        for (recording, samples) in collection.recordings.iter().zip(samples) {
            let failed = || format!("{} cannot be added to the study", recording.path.display());
            let (run, batches) = batches(recording, method, samples).with_context(failed)?;
            let session =
                admit(app, study.id, recording, &collection.design(recording), method).await?;
            added.push(session.clone());
            send(app, &writer, &session, run, batches, Outcome::Completed)
                .await
                .with_context(failed)?;
        }
        Ok(())
    };
    let outcome = tokio::select! {
        outcome = add => outcome,
        _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("Interrupted")),
    };
    if let Err(error) = outcome {
        for session in added {
            erasure::erase_subject(&app.db, study.id, session.subject_id, "operator").await?;
        }
        return Err(error.context("No session was added"));
    }
    worker::settle(app, study.id).await?;
    // Each is now fitted with all the others' gaze, as it is without a study.
    let refits = added.iter().map(|session| Task::calibrate(session.id));
    jobs::enqueue_all(&app.db, refits.collect(), Priority::Refit).await?;
    worker::settle(app, study.id).await
}

fn batches(
    recording: &Recording,
    method: Method,
    samples: Vec<Sample>,
) -> Result<(NewRun, Vec<Batch>)> {
    let ((run, whole), mut batcher) = (recording.run(method, samples), Batcher::new(1));
    if whole.span_ms().is_some_and(|(start_ms, end_ms)| end_ms - start_ms > SESSION_MS) {
        bail!("a session lasts at most {} hours", SESSION_MS / 3_600_000.0);
    }
    for event in whole.events {
        ensure!(
            event.is_possible(),
            "what it shows at {} ms is too large or too far off the screen",
            event.time_ms
        );
        batcher.add_event(event);
    }
    whole.samples.into_iter().for_each(|sample| batcher.add_sample(sample));
    Ok((run, batcher.take()))
}

/// Its design becomes a revision that no live participant is shown.
async fn admit(
    app: &App,
    study: Uuid,
    recording: &Recording,
    design: &Design,
    method: Method,
) -> Result<Session> {
    let mut tx = app.db.begin().await?;
    StoredStudy::lock(&mut tx, study).await?;
    let same = sql("select number from revisions where study_id = $1 and design = $2");
    let revision =
        match same.bind(study).bind(sqlx::types::Json(design)).values::<i32>(&mut *tx).await?.pop()
        {
            Some(number) => number.unsigned_abs(),
            None => authoring::add_revision(&mut tx, study, design).await?,
        };
    tx.commit().await?;
    let recorded = Some(Recorded { pseudonym: recording.subject.clone(), revision });
    let arrival =
        Arrival { condition: recording.condition.clone(), recorded, ..Arrival::default() };
    let id = sessions::admit(app, study, arrival).await?.plan.session_id;
    sql("update sessions set method = $2 where id = $1")
        .bind(id)
        .bind(method.name())
        .run(&app.db)
        .await?;
    sessions::load(&app.db, id).await?.context("the session is gone")
}

/// Stores a new session's only run, and ends the session.
pub async fn send(
    app: &App,
    writer: &Writer,
    session: &Session,
    setup: NewRun,
    batches: Vec<Batch>,
    outcome: Outcome,
) -> crate::Result<()> {
    let (run, mut stored) =
        (sessions::start_run(&app.db, session.id, setup).await?.number, Vec::new());
    for batch in batches {
        stored.push(writer.submit(Incoming::new(session, &batch, batch.encode().into())?).await);
    }
    let sent = vec![Sent { run, batches: try_join_all(stored).await?.len() as u32 }];
    sessions::finish(&app.db, session.id, Finish { outcome, sent }).await.map(drop)
}
