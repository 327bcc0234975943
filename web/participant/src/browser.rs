//! The browser's clock, events and full screen, as futures.

use futures::StreamExt;
use futures::channel::mpsc;
use futures::future::{self, Either};
use gloo_events::EventListener;
use js_sys::Promise;
use leptos::prelude::{document, window};
use tacit_gaze::geometry::{ScreenPx, ScreenRect};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Event, EventTarget, HtmlElement};

pub use gloo_timers::future::TimeoutFuture as Sleep;

/// The clock of all samples and events: milliseconds since this page began to load.
pub fn now_ms() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

/// A display frame at 60 Hz.
pub const FRAME_MS: f64 = 1_000.0 / 60.0;

/// Waits until the browser prepares its next frame, and gives the time at which that should be on
/// the display. What the caller then changes, without waiting again, is drawn in that frame.
pub async fn next_frame() -> f64 {
    let frame = Promise::new(&mut |resolve, _| drop(window().request_animation_frame(&resolve)));
    JsFuture::from(frame).await.ok();
    now_ms() + FRAME_MS
}

/// Puts an element's centre on a point of the window. Its class must be `placed`.
pub fn place(element: &HtmlElement, point: ScreenPx) {
    set_style(element, "transform", &format!("translate({:.1}px, {:.1}px)", point.x, point.y));
}

pub fn set_style(element: &HtmlElement, property: &str, value: &str) {
    element.style().set_property(property, value).ok();
}

/// A new element of the given tag, which must be that of the type `T`.
pub fn element<T: JsCast>(tag: &str, class: &str) -> T {
    let element = document().create_element(tag).expect_throw("a valid tag");
    element.set_class_name(class);
    element.unchecked_into()
}

/// The result of whichever future finishes first. The other is dropped.
pub async fn first<T>(a: impl Future<Output = T>, b: impl Future<Output = T>) -> T {
    // Boxing keeps the flow's nested futures small.
    let (Either::Left((value, _)) | Either::Right((value, _))) =
        future::select(Box::pin(a), Box::pin(b)).await;
    value
}

/// The events of some kinds on one target, from the moment that this is made.
pub struct Events {
    received: mpsc::Receiver<Event>,
    _listeners: Vec<EventListener>,
}

impl Events {
    const BACKLOG: usize = 256;

    pub fn on(target: &EventTarget, kinds: &[&'static str]) -> Self {
        let (sender, received) = mpsc::channel(Self::BACKLOG);
        let listen = |&kind: &&'static str| {
            let mut sender = sender.clone();
            EventListener::new(target, kind, move |event| drop(sender.try_send(event.clone())))
        };
        Self { received, _listeners: kinds.iter().map(listen).collect() }
    }

    pub async fn next(&mut self) -> Event {
        self.received.select_next_some().await
    }

    /// The oldest that has come and is not taken yet.
    pub fn waiting(&mut self) -> Option<Event> {
        futures::FutureExt::now_or_never(self.next())
    }
}

/// The window's inside, in CSS pixels. In full screen it is the screen.
pub fn viewport() -> ScreenRect {
    let pixels = |size: Result<JsValue, _>| size.ok().and_then(|size| size.as_f64()).unwrap_or(1.0);
    let (width, height) = (pixels(window().inner_width()), pixels(window().inner_height()));
    ScreenRect { left: 0.0, top: 0.0, width, height }
}

/// Whether a media query holds.
pub fn matches(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}

pub fn is_full_screen() -> bool {
    document().fullscreen_element().is_some()
}

/// Works only shortly after a click or a key press.
pub async fn enter_full_screen() {
    const PATIENCE_MS: u32 = 3_000;
    if let Some(root) = document().document_element().filter(|_| !is_full_screen()) {
        let mut outcome = Events::on(&document(), &["fullscreenchange", "fullscreenerror"]);
        root.request_fullscreen().ok();
        first(async { drop(outcome.next().await) }, Sleep::new(PATIENCE_MS)).await;
    }
}

pub fn leave_full_screen() {
    if is_full_screen() {
        document().exit_fullscreen();
    }
}

/// Loads the page again, and never returns.
pub async fn reload<T>() -> T {
    window().location().reload().ok();
    future::pending().await
}
