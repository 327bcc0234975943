//! Stores each incoming batch exactly once.

mod commit;
mod writer;

use axum::body::Bytes;
use tacit_protocol::batch::{Batch, BatchError};
use tacit_protocol::event::EventKind;
use tacit_protocol::session::Session;
use tacit_protocol::{Problem, ProblemCode};
use uuid::Uuid;
pub use writer::Writer;

/// What a stored batch takes beside its body.
const ROW_BYTES: usize = 500;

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

pub fn started(batch: &Batch) -> impl Iterator<Item = &String> {
    batch.events.iter().filter_map(|event| match &event.kind {
        EventKind::StepStarted { step } | EventKind::Presented { step, .. } => Some(step),
        _ => None,
    })
}

pub fn problem(error: BatchError) -> Problem {
    let code = match error {
        BatchError::TooLarge { .. } => ProblemCode::TooLarge,
        BatchError::Malformed => ProblemCode::Malformed,
        _ => ProblemCode::Invalid,
    };
    Problem::new(code, error.to_string())
}
