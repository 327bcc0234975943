//! Takes batches in, over the stream or by POST, and stores each exactly once.

mod commit;
mod stream;
mod writer;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use tacit_protocol::batch::{Batch, BatchError};
use tacit_protocol::event::EventKind;
use tacit_protocol::session::Session;
use tacit_protocol::{Problem, ProblemCode};
use utoipa_axum::routes;
use uuid::Uuid;
pub use writer::Writer;

use crate::access::ParticipantOrOwner;
use crate::http::Routes;
use crate::http::origin::text;
use crate::{App, Error, Result};

/// What a stored batch takes beside its body.
const ROW_BYTES: usize = 500;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(post_batch)).routes(routes!(stream::open_stream))
}

/// A batch that has been checked, and what the session's row needs to know of it.
pub struct Incoming {
    session: Uuid,
    run: u32,
    number: u32,
    samples: i32,
    /// What it counts towards the session's limit: its body, and what it takes once decoded.
    bytes: i32,
    span_ms: Option<(f64, f64)>,
    /// The place among the session's steps, from 1, of the furthest that it starts.
    reached: i32,
    body: Bytes,
}

impl Incoming {
    /// `body` is `batch`, encoded.
    pub fn new(session: &Session, batch: &Batch, body: Bytes) -> Result<Self, Problem> {
        batch.check().map_err(problem)?;
        let place = |step| session.steps.iter().position(|own| own == step);
        Ok(Self {
            session: session.id,
            run: batch.run,
            number: batch.number,
            samples: batch.samples.len() as i32,
            bytes: (ROW_BYTES
                + body.len()
                + size_of_val(&*batch.samples)
                + size_of_val(&*batch.events)) as i32,
            span_ms: batch.span_ms(),
            reached: started(batch).filter_map(place).max().map_or(0, |index| index as i32 + 1),
            body,
        })
    }
}

fn started(batch: &Batch) -> impl Iterator<Item = &String> {
    batch.events.iter().filter_map(|event| match &event.kind {
        EventKind::StepStarted { step } => Some(step),
        _ => None,
    })
}

fn problem(error: BatchError) -> Problem {
    let code = match error {
        BatchError::TooLarge { .. } => ProblemCode::TooLarge,
        BatchError::Malformed => ProblemCode::Malformed,
        _ => ProblemCode::Invalid,
    };
    Problem::new(code, error.to_string())
}

/// Store a batch of samples and events
///
/// The answer comes once the batch is committed. Sending it again changes nothing.
#[utoipa::path(post, path = "/sessions/{id}/batches", request_body(content((Batch = "application/json"), (String = "application/octet-stream"))), responses((status = 204)))]
async fn post_batch(
    State(app): State<App>,
    access: ParticipantOrOwner<Session>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<StatusCode> {
    let session = access.item;
    app.rates.batches.check(&session.id)?;
    let body = if text(&headers, "content-type") == Some("application/octet-stream") {
        body
    } else {
        from_json(&session, &body)?.encode().into()
    };
    let batch = Batch::decode(&body).map_err(problem)?;
    app.writer.submit(Incoming::new(&session, &batch, body)?).await.await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A hand-written client is told of a mistyped step, whose viewing would otherwise fit nothing.
fn from_json(session: &Session, body: &[u8]) -> Result<Batch> {
    let axum::Json(batch) = axum::Json::<Batch>::from_bytes(body)
        .map_err(|rejection| Error::refused(ProblemCode::Invalid, rejection.body_text()))?;
    crate::http::check_shape(body, &batch)?;
    if let Some(step) = started(&batch).find(|step| !session.steps.contains(step)) {
        let message =
            format!("The session has no step `{step}`, only: {}.", session.steps.join(", "));
        return Err(Error::invalid("events", message));
    }
    Ok(batch)
}
