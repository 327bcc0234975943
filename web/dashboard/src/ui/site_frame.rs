//! A studied website in a frame, and what Tacit's script within it reports.

use leptos::html::Iframe;
use tacit_protocol::site_message::SiteMessage;

use super::*;

/// Calls `heard` with each message from `frame`, for as long as the current view lives.
pub fn listen_to_site(frame: NodeRef<Iframe>, heard: impl Fn(SiteMessage) + 'static) {
    let listener = window_event_listener(leptos::ev::message, move |event| {
        let window = frame.get_untracked().and_then(|frame| frame.content_window());
        if let (Some(window), Some(source)) = (window, event.source())
            && js_sys::Object::is(&window, &source)
            && let Some(text) = event.data().as_string()
            && let Ok(message) = serde_json::from_str(&text)
        {
            heard(message);
        }
    });
    on_cleanup(move || listener.remove());
}
