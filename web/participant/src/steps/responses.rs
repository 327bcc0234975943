//! Keys and clicks, at the times that the system gives them. No other key is ever recorded.

use leptos::prelude::window;
use tacit_protocol::event::EventKind;
use tacit_protocol::study::Step;
use tacit_protocol::timeline::Response;
use tacit_protocol::trials::{key_name, key_names};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, KeyboardEvent, PointerEvent};

use super::Ended;
use crate::browser::{self, Events};
use crate::presenter::{Presenter, is_clear};

/// A click on an element that has this attribute gives its value as the response.
pub const RESPONSE: &str = "data-response";
pub const CLICK: &str = "click";

pub fn listen() -> Events {
    Events::on(&window(), &["keydown", "pointerdown"])
}

/// What a key among `keys`, or a click on something that takes one, responds.
pub fn response(event: &Event, keys: &[String]) -> Option<Response> {
    let within =
        |selector: &str| event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?;
    let clicked = || within(&format!("[{RESPONSE}]"))?.get_attribute(RESPONSE);
    let value = match event.dyn_ref::<KeyboardEvent>() {
        Some(key) if key.repeat() || key.ctrl_key() || key.meta_key() => None,
        Some(key) => match key_name(&key.key()) {
            name if keys.contains(&name) => Some(name),
            name => clicked().filter(|_| name == "enter" || name == "space"),
        },
        None => clicked().filter(|_| event.unchecked_ref::<PointerEvent>().button() == 0),
    };
    Some(Response { time_ms: event.time_stamp(), value: value? })
}

/// Waits for a key or a click that ends an ordinary step.
pub async fn end_early(presenter: &Presenter, step: &Step) -> Ended {
    if !step.kind.can_end_early() {
        return std::future::pending().await;
    }
    let (mut events, keys, start_ms) = (listen(), key_names(&step.keys), browser::now_ms());
    loop {
        let event = events.next().await;
        let on_scene =
            event.target().and_then(|it| it.dyn_into::<Element>().ok()?.closest(".scene").ok()?);
        let is_click = step.ends_on_click && event.type_() == "pointerdown" && on_scene.is_some();
        let click = is_click.then(|| Response { time_ms: event.time_stamp(), value: CLICK.into() });
        if let Some(Response { time_ms, value }) = click
            .or_else(|| response(&event, &keys))
            .filter(|it| it.time_ms > start_ms && is_clear())
        {
            presenter.record(time_ms, EventKind::Response { value });
            return Ok(browser::now_ms());
        }
    }
}
