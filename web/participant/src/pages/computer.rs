//! Sends those who come by phone or tablet to a computer, before anything is asked of them.

use leptos::prelude::*;
use tacit_protocol::study::Text;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use crate::browser;
use crate::texts::{paragraphs, say};
use crate::ui;

pub fn is_needed() -> bool {
    let navigator = window().navigator();
    let agent = navigator.user_agent().unwrap_or_default();
    let is_touched = navigator.max_touch_points() > 1;
    // An iPad calls itself a Mac, which has no touch screen, and a phone can call itself anything.
    ["Android", "iPhone", "iPad", "Mobi"].iter().any(|word| agent.contains(word))
        || is_touched && (agent.contains("Macintosh") || !browser::matches("(any-pointer: fine)"))
}

/// Returns only if the participant gives up.
pub async fn ask() {
    ui::ask(|reply| {
        let (link, copied) = (window().location().href().unwrap_or_default(), RwSignal::new(false));
        let body = view! {
            {paragraphs(&say(Text::ComputerBody))}
            <p class="link"><code>{link.clone()}</code></p>
            <p class="muted" role="status">{move || copied.get().then(|| say(Text::LinkCopied))}</p>
        };
        let copy = move || {
            let written = JsFuture::from(window().navigator().clipboard().write_text(&link));
            spawn_local(async move {
                copied.try_set(written.await.is_ok());
            });
        };
        let can_copy = Signal::stored(window().is_secure_context());
        let actions = vec![
            ui::button("primary", Text::CopyLink, can_copy, Box::new(copy)),
            reply.button("quiet", Text::GiveUp, ()),
        ];
        ui::sheet(say(Text::ComputerTitle), body.into_any(), actions)
    })
    .await
}
