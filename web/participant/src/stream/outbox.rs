//! Holds each batch until the server has committed it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::mpsc;
use futures::future::RemoteHandle;
use tacit_client::{BatchId, Queue};
use tacit_protocol::Problem;
use tacit_protocol::batch::Batch;
use tacit_protocol::study::Text;

use super::connection;
use super::store::Store;
use crate::browser::Sleep;
use crate::storage::Credentials;
use crate::ui;

/// No study takes a shorter silence for abandonment.
const LONG_SILENCE_MS: f64 = 50_000.0;

/// Sends in the background, for as long as any clone lives.
#[derive(Clone)]
pub struct Outbox {
    contents: Rc<Contents>,
    wake: Rc<RefCell<mpsc::Sender<()>>>,
    _sending: Rc<RemoteHandle<()>>,
}

pub(super) struct Contents {
    pub queue: RefCell<Queue>,
    /// Absent where the browser refuses storage; batches then wait in memory alone.
    pub store: Option<Store>,
    /// Whether the server will take no more of this session.
    pub is_shut: Cell<bool>,
    /// Why the server has refused something for good.
    pub refusal: RefCell<Option<Problem>>,
    /// How many connections have failed since the last acknowledgement.
    pub failures: Cell<u32>,
    /// When that came, by the calendar, which runs on while the computer sleeps.
    pub acknowledged_ms: Cell<f64>,
}

impl Outbox {
    /// Starts with whatever earlier page loads left unsent.
    pub async fn open(credentials: &Credentials) -> Self {
        let store = Store::open(credentials.session_id).await.ok();
        let mut queue = Queue::default();
        if let Some(store) = &store {
            for bytes in store.load().await.unwrap_or_default() {
                if let Ok(batch) = Batch::decode(&bytes) {
                    queue.push(BatchId::of(&batch), bytes);
                }
            }
        }
        let contents = Rc::new(Contents {
            queue: queue.into(),
            store,
            is_shut: false.into(),
            refusal: None.into(),
            failures: 0.into(),
            acknowledged_ms: js_sys::Date::now().into(),
        });
        let (wake, woken) = mpsc::channel(0);
        let (task, sending) =
            connection::send(contents.clone(), credentials.token.clone(), woken).remote_handle();
        wasm_bindgen_futures::spawn_local(task);
        Self { contents, wake: Rc::new(wake.into()), _sending: Rc::new(sending) }
    }

    pub fn push(&self, batch: &Batch) {
        let (id, bytes) = (BatchId::of(batch), batch.encode());
        if let Some(store) = &self.contents.store {
            store.put(id, &bytes).ok();
        }
        self.contents.queue.borrow_mut().push(id, bytes);
        self.wake.borrow_mut().try_send(()).ok();
    }

    /// Waits until nothing is left that the server would take. Fails if it refused anything.
    pub async fn emptied(&self) -> Result<(), Problem> {
        let Contents { queue, is_shut, refusal, failures, .. } = &*self.contents;
        let mut notice = None;
        while !queue.borrow().is_empty() && !is_shut.get() {
            let shown = notice.take();
            notice = (failures.get() > 0)
                .then(|| shown.unwrap_or_else(|| ui::notice(Text::Reconnecting)));
            Sleep::new(50).await;
        }
        refusal.take().map_or(Ok(()), Err)
    }

    /// Waits until the server refuses a batch for good, so that nobody goes on unrecorded.
    pub async fn refusal(&self) -> Problem {
        loop {
            if let Some(problem) = self.contents.refusal.borrow().clone() {
                return problem;
            }
            Sleep::new(1_000).await;
        }
    }

    /// Waits until the server acknowledges a batch after a long time without one.
    pub async fn end_of_silence(&self) {
        loop {
            let before_ms = self.contents.acknowledged_ms.get();
            Sleep::new(1_000).await;
            if self.contents.acknowledged_ms.get() - before_ms > LONG_SILENCE_MS {
                return;
            }
        }
    }

    /// How many batches a run has.
    pub fn made(&self, run: u32) -> u32 {
        self.contents.queue.borrow().made(run)
    }

    /// Deletes what earlier page loads left unsent, and sends none of it.
    pub async fn discard_stored(credentials: &Credentials) {
        if let Ok(store) = Store::open(credentials.session_id).await {
            store.clear().await.ok();
        }
    }

    /// Deletes all that is unsent.
    pub async fn discard(self) {
        self.contents.queue.take();
        if let Some(store) = &self.contents.store {
            store.clear().await.ok();
        }
    }
}
