//! Takes batches by POST.

use axum::Extension;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use tacit_protocol::ProblemCode;
use tacit_protocol::batch::Batch;
use tacit_protocol::session::Session;
use utoipa_axum::routes;

use super::stream;
use crate::access::ParticipantOrOwner;
use crate::http::Routes;
use crate::http::origin::text;
use crate::ingest::{Incoming, Writer, problem, started};
use crate::{App, Error, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(post_batch)).routes(routes!(stream::open_stream))
}

/// Store a batch of samples and events
///
/// The answer comes once the batch is committed. Sending it again changes nothing.
#[utoipa::path(post, path = "/sessions/{id}/batches", request_body(content((Batch = "application/json"), (String = "application/octet-stream"))), responses((status = 204)))]
async fn post_batch(
    State(app): State<App>,
    Extension(writer): Extension<Writer>,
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
    writer.submit(Incoming::new(&session, &batch, body)?).await.await?;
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
