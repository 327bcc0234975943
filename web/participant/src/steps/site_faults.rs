//! Lists, for the administrator who previews a study, what fails in a website.

use leptos::prelude::*;

use crate::link::Link;
use crate::ui::{Layer, Shown};

const MAX_SHOWN: usize = 6;

pub struct SiteFaults {
    is_preview: bool,
    shown: Vec<(String, Shown)>,
}

impl SiteFaults {
    pub fn new() -> Self {
        Self { is_preview: Link::current().is_preview(), shown: Vec::new() }
    }

    pub fn add(&mut self, text: &str) {
        let is_new = self.shown.iter().all(|(earlier, _)| earlier != text);
        if self.is_preview && is_new && self.shown.len() < MAX_SHOWN {
            let words = text.to_owned();
            let notice = || view! { <p class="notice warn site-fault">{words}</p> }.into_any();
            self.shown.push((text.to_owned(), Layer::Notices.show(notice)));
        }
    }
}
