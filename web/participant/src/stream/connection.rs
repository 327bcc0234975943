//! Sends the outbox over the WebSocket, and connects again whenever that fails.

use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc;
use leptos::prelude::window;
use tacit_client::{BatchId, retry_delay_ms};
use tacit_protocol::stream::{self, Hello, Reply};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, WebSocket};

use super::outbox::Contents;
use crate::browser::{self, Events, Sleep, first};

/// A connection that owes a reply for this long is taken for dead.
const SILENCE_MS: f64 = 20_000.0;

pub(super) async fn send(contents: Rc<Contents>, token: String, mut woken: mpsc::Receiver<()>) {
    while !contents.is_shut.get() {
        if contents.queue.borrow().is_empty() && woken.next().await.is_none() {
            return;
        }
        if let Ok(mut connection) = Connection::open() {
            connection.serve(&contents, &token, &mut woken).await;
        }
        contents.queue.borrow_mut().send_again();
        let failures = contents.failures.replace(contents.failures.get() + 1);
        let mut online = Events::on(&window(), &["online"]);
        let pause = Sleep::new(retry_delay_ms(failures, js_sys::Math::random()));
        first(pause, async { drop(online.next().await) }).await;
    }
}

struct Connection {
    socket: WebSocket,
    events: Events,
}

impl Connection {
    fn open() -> Result<Self, JsValue> {
        let origin = window().location().origin()?.replacen("http", "ws", 1);
        let socket = WebSocket::new(&(origin + stream::PATH))?;
        Ok(Self { events: Events::on(&socket, &["open", "message", "close"]), socket })
    }

    /// Returns once the connection is of no more use.
    async fn serve(
        &mut self,
        contents: &Contents,
        token: &str,
        woken: &mut mpsc::Receiver<()>,
    ) -> Option<()> {
        let (mut is_ready, mut heard_ms) = (false, browser::now_ms());
        loop {
            if is_ready {
                let mut queue = contents.queue.borrow_mut();
                if !queue.awaits_reply() {
                    heard_ms = browser::now_ms();
                }
                while let Some(bytes) = queue.next_to_send() {
                    self.socket.send_with_u8_array(bytes).ok()?;
                }
            }
            let nudge = async {
                first(async { woken.next().await.unwrap_or_default() }, Sleep::new(1_000)).await;
                None
            };
            let Some(event) = first(async { Some(self.events.next().await) }, nudge).await else {
                (browser::now_ms() - heard_ms < SILENCE_MS).then_some(())?;
                continue;
            };
            heard_ms = browser::now_ms();
            if event.type_() == "open" {
                let hello = serde_json::to_string(&Hello { token: token.to_owned() }).ok()?;
                self.socket.send_with_str(&hello).ok()?;
                continue;
            }
            let text = event.dyn_into::<MessageEvent>().ok()?.data().as_string()?;
            match serde_json::from_str(&text).ok()? {
                Reply::Ready => is_ready = true,
                Reply::Ack { run, number } => {
                    contents.failures.set(0);
                    contents.acknowledged_ms.set(js_sys::Date::now());
                    settle(contents, BatchId { run, number });
                }
                Reply::Refused { problem, .. } | Reply::Closing { problem }
                    if problem.code.is_temporary() =>
                {
                    return None;
                }
                Reply::Refused { run, number, problem } => {
                    contents.refusal.replace(Some(problem));
                    settle(contents, BatchId { run, number });
                }
                Reply::Closing { problem } => {
                    contents.refusal.replace(Some(problem));
                    contents.is_shut.set(true);
                    return None;
                }
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.socket.close().ok();
    }
}

fn settle(contents: &Contents, id: BatchId) {
    contents.queue.borrow_mut().settle(id);
    if let Some(store) = &contents.store {
        store.remove(id).ok();
    }
}
