//! The study's own wording, for every page.

use std::cell::RefCell;

use leptos::prelude::*;
use tacit_protocol::study::{Presentation, Text};

thread_local! {
    static PRESENTATION: RefCell<Presentation> = RefCell::default();
}

/// Switches to a study's texts, language and direction.
pub fn adopt(presentation: &Presentation) {
    PRESENTATION.set(presentation.clone());
    document().set_title(presentation.text(Text::Title));
    if let Some(root) = document().document_element() {
        root.set_attribute("lang", &presentation.language).ok();
        root.set_attribute("dir", if presentation.right_to_left { "rtl" } else { "ltr" }).ok();
    }
}

pub fn say(text: Text) -> String {
    PRESENTATION.with_borrow(|presentation| presentation.text(text).to_owned())
}

/// Plain text in which a blank line starts a paragraph.
pub fn paragraphs(text: &str) -> AnyView {
    let text = text.replace("\r\n", "\n");
    let paragraph = |words: &str| view! { <p class="prose">{words.trim().to_owned()}</p> };
    text.split("\n\n").filter(|p| !p.trim().is_empty()).map(paragraph).collect_view().into_any()
}
