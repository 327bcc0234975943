//! The page's end of the tracker's worker.

use std::cell::RefCell;
use std::rc::Rc;

use futures::channel::mpsc;
use futures::{SinkExt, StreamExt};
use js_sys::{Array, JSON};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, MessageEvent, Url, Worker, WorkerOptions, WorkerType};

use crate::download::download;
use crate::error::describe;
use crate::message::Reply;
use crate::{Error, window};

/// A worker with its networks loaded. It outlives any one camera; clones share it.
#[derive(Clone)]
pub struct Tracker(Rc<Link>);

struct Link {
    worker: Worker,
    /// Held by whoever waits for a reply, so that each reply reaches the one who asked.
    replies: futures::lock::Mutex<mpsc::Receiver<Reply>>,
    failure: RefCell<Option<Error>>,
    _listener: Closure<dyn FnMut(web_sys::Event)>,
}

impl Tracker {
    /// `base` is where the server keeps its apps: `/app/`, or that path on another origin.
    /// `progress` goes from 0 to 1.
    pub async fn load(base: &str, progress: impl Fn(f64)) -> Result<Self, Error> {
        let worker = spawn(&format!("{base}worker/start.js"), &window()?);
        let tracker = Self::listen(worker.map_err(|thrown| Error::Model(describe(thrown)))?);
        let networks = download(&format!("{base}networks.bin"), &progress).await;
        let networks = networks.map_err(|thrown| Error::Download(describe(thrown)))?;
        tracker.accept(tracker.0.replies.lock().await.next().await)?;
        tracker.ask(&networks, &Array::of1(&networks.buffer())).await?;
        progress(1.0);
        Ok(tracker)
    }

    fn listen(worker: Worker) -> Self {
        let (sender, replies) = mpsc::channel(1);
        let listener = Closure::<dyn FnMut(_)>::new(move |event: web_sys::Event| {
            let reply = match event.dyn_ref::<MessageEvent>() {
                Some(message) => Reply::from_js(&message.data()),
                None => Reply::Failed(
                    event
                        .dyn_ref::<web_sys::ErrorEvent>()
                        .map_or_else(|| "its worker did not load".to_owned(), |e| e.message()),
                ),
            };
            let mut sender = sender.clone();
            wasm_bindgen_futures::spawn_local(async move { drop(sender.send(reply).await) });
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        let (replies, failure) = (replies.into(), RefCell::default());
        Self(Rc::new(Link { worker, replies, failure, _listener: listener }))
    }

    pub(crate) async fn ask(&self, message: &JsValue, transfer: &Array) -> Result<Reply, Error> {
        let mut replies = self.0.replies.lock().await;
        if let Some(failure) = self.0.failure.borrow().clone() {
            return Err(failure);
        }
        if self.0.worker.post_message_with_transfer(message, transfer).is_err() {
            // Some browsers have `VideoFrame`s but cannot transfer them.
            return Ok(Reply::SendPixels);
        }
        self.accept(replies.next().await)
    }

    fn accept(&self, reply: Option<Reply>) -> Result<Reply, Error> {
        match reply.unwrap_or_else(|| Reply::Failed("its worker is gone".to_owned())) {
            Reply::Failed(cause) => {
                Err(self.0.failure.borrow_mut().insert(Error::Model(cause)).clone())
            }
            reply => Ok(reply),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

fn spawn(script: &str, window: &web_sys::Window) -> Result<Worker, JsValue> {
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    let script = Url::new_with_base(script, &window.location().href()?)?;
    if script.origin() == window.origin() {
        return Worker::new_with_options(&script.href(), &options);
    }
    // A worker must come from its page's origin, but may import from any.
    let source = format!("import {};", String::from(JSON::stringify(&script.href().into())?));
    let kind = BlobPropertyBag::new();
    kind.set_type("text/javascript");
    let blob = Blob::new_with_str_sequence_and_options(&Array::of1(&source.into()), &kind)?;
    Worker::new_with_options(&Url::create_object_url_with_blob(&blob)?, &options)
}
