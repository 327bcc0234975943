//! The tracker inside a Web Worker. `tacit_tracker::message` describes what it is sent.

mod pixels;

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use tacit_tracker::message::Reply;
use tacit_vision::{Networks, Tracker};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use pixels::Pixels;

struct State {
    tracker: Tracker,
    pixels: Pixels,
}

fn main() {
    std::panic::set_hook(Box::new(|panic| send(&Reply::Failed(panic.to_string()))));
    // The page sends nothing more until it has its reply, so no two messages want this at once.
    let shared = Rc::new(Cell::new(None));
    let listener = Closure::<dyn FnMut(_)>::new(move |event: MessageEvent| {
        let shared = Rc::clone(&shared);
        wasm_bindgen_futures::spawn_local(async move {
            let mut state = shared.take();
            let reply = answer(&mut state, event.data()).await;
            shared.set(state);
            send(&reply);
        });
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    send(&Reply::Listening);
}

async fn answer(state: &mut Option<State>, message: JsValue) -> Reply {
    let Some(State { tracker, pixels }) = state else {
        return match Networks::from_bytes(&Uint8Array::new(&message).to_vec()) {
            Ok(networks) => {
                *state =
                    Some(State { tracker: Tracker::new(&networks), pixels: Pixels::default() });
                Reply::Loaded
            }
            Err(_) => Reply::Failed("its networks are damaged".to_owned()),
        };
    };
    let message: Array = message.unchecked_into();
    if message.get(2).is_truthy() {
        tracker.meet();
    }
    let Some(frame) = pixels.read(message.get(0)).await else { return Reply::SendPixels };
    let reading = tracker.track(&frame, message.get(1).as_f64().unwrap_or_default());
    Reply::Tracked(reading, tracker.framing())
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn send(reply: &Reply) {
    // Bytes can always be posted; and a page that hears nothing reports that itself.
    drop(scope().post_message(&reply.to_js()));
}
