//! The participants' WebSocket.

use std::time::Duration;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, SinkExt, StreamExt};
use tacit_protocol::batch::Batch;
use tacit_protocol::session::Session;
use tacit_protocol::stream::{Hello, Reply};
use tacit_protocol::{Problem, ProblemCode, limits};
use tokio::time::timeout;

use crate::access::Caller;
use crate::http::origin::ForeignOrigin;
use crate::ingest::{Incoming, Writer, problem};
use crate::studies::StoredStudy;
use crate::{App, Error, Result, sessions};

const HELLO_TIME: Duration = Duration::from_secs(30);
/// A connection that neither sends nor reads for this long is taken for dead.
const IDLE_TIME: Duration = Duration::from_secs(300);
/// How many of one connection's batches may wait to be committed. Further ones stay unread.
const WINDOW: usize = 16;

/// Stream batches over a WebSocket
///
/// Send `Hello` as JSON text, then each encoded batch as a binary message. Each is answered with a
/// `StreamReply`, and acknowledged only once it is committed.
#[utoipa::path(get, path = "/stream", security(()), responses((status = 101)))]
pub async fn open_stream(
    State(app): State<App>,
    Extension(writer): Extension<Writer>,
    origin: ForeignOrigin,
    upgrade: WebSocketUpgrade,
) -> Response {
    // A batch somewhat over the limit is still read, so that it can be refused by its number.
    let upgrade =
        upgrade.max_message_size(2 * limits::BATCH_BYTES).max_frame_size(2 * limits::BATCH_BYTES);
    upgrade.read_buffer_size(16 << 10).on_upgrade(async move |mut socket| {
        let _open = app.streams.token();
        let streams = metrics::gauge!("tacit_streams");
        streams.increment(1);
        if let Err(error) = converse(&app, &writer, &origin, &mut socket).await {
            send(&mut socket, vec![Reply::Closing { problem: error.report() }]).await.ok();
        }
        timeout(HELLO_TIME, socket.close()).await.ok();
        streams.decrement(1);
    })
}

async fn greet(app: &App, origin: &ForeignOrigin, socket: &mut WebSocket) -> Result<Session> {
    let hello = match timeout(HELLO_TIME, socket.recv()).await {
        Ok(Some(Ok(Message::Text(text)))) => serde_json::from_str::<Hello>(&text).ok(),
        Ok(Some(Ok(_))) => None,
        _ => return Err(lost()),
    };
    let hello = hello.ok_or_else(|| {
        Error::refused(ProblemCode::Unauthenticated, r#"The first message must be {"token": "…"}."#)
    })?;
    let Caller::Participant(id) = Caller::from_token(&app.db, &hello.token).await? else {
        return Err(Error::forbidden("The stream takes only a session's own token."));
    };
    let session = sessions::load(&app.db, id).await?.ok_or_else(|| Error::not_found("session"))?;
    origin.check(&StoredStudy::load(&app.db, session.study_id).await?.settings)?;
    Ok(session)
}

async fn converse(
    app: &App,
    writer: &Writer,
    origin: &ForeignOrigin,
    socket: &mut WebSocket,
) -> Result<()> {
    let session = greet(app, origin, socket).await?;
    send(socket, vec![Reply::Ready]).await?;
    let mut committing = FuturesUnordered::new();
    let mut stopping = std::pin::pin!(app.stopping.cancelled());
    loop {
        tokio::select! {
            biased;
            Some(first) = committing.next() => {
                let ready = std::iter::from_fn(|| committing.next().now_or_never().flatten());
                let replies = [first].into_iter().chain(ready).collect();
                send(socket, replies).await?;
            }
            () = &mut stopping => {
                send(socket, committing.collect().await).await?;
                return Err(Error::refused(ProblemCode::Unavailable, "The server is stopping."));
            }
            message = timeout(IDLE_TIME, socket.recv()), if committing.len() < WINDOW => match message {
                Ok(Some(Ok(Message::Binary(body)))) => committing.push(take(app, writer, &session, body).await?),
                Ok(Some(Ok(Message::Ping(_) | Message::Pong(_)))) => {}
                Ok(Some(Ok(Message::Text(_)))) => {
                    return Err(Error::refused(ProblemCode::Malformed, "Batches are binary messages."));
                }
                Ok(None | Some(Ok(Message::Close(_)))) => return Ok(()),
                Ok(Some(Err(_))) | Err(_) => return Err(lost()),
            },
        }
    }
}

/// Queues a batch. What it returns gives the reply.
async fn take(
    app: &App,
    writer: &Writer,
    session: &Session,
    body: Bytes,
) -> Result<impl Future<Output = Reply> + use<>> {
    let (run, number) = Batch::header(&body).map_err(problem)?;
    app.rates.batches.wait(&session.id).await;
    let batch = Batch::decode(&body).map_err(problem);
    let queued = match batch.and_then(|batch| Incoming::new(session, &batch, body)) {
        Ok(incoming) => Ok(writer.submit(incoming).await),
        Err(problem) => Err(problem),
    };
    Ok(async move {
        let stored: Result<(), Problem> = async { queued?.await }.await;
        stored.map_or_else(
            |problem| Reply::Refused { run, number, problem },
            |()| Reply::Ack { run, number },
        )
    })
}

async fn send(socket: &mut WebSocket, replies: Vec<Reply>) -> Result<()> {
    let sending = async {
        for reply in replies {
            socket.feed(Message::text(serde_json::to_string(&reply)?)).await?;
        }
        anyhow::Ok(socket.flush().await?)
    };
    timeout(IDLE_TIME, sending).await.map_err(|_| lost())?.map_err(|_| lost())
}

fn lost() -> Error {
    Error::refused(ProblemCode::Unavailable, "The connection fell silent or broke. Connect again.")
}
