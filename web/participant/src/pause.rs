//! The prompt that covers the step when full screen is left, and the ways to stop.

use leptos::prelude::*;
use tacit_protocol::study::{Outcome, Text};

use crate::browser;
use crate::ui::{self, Layer};

/// Gives nothing to go on, or the way in which the participant has chosen to stop.
pub async fn ask() -> Option<Outcome> {
    loop {
        let mut prompt = Layer::Prompt.ask(|reply| {
            let actions = vec![
                reply.button("primary", Text::BackToFullScreen, true),
                reply.button("quiet", Text::Stop, false),
            ];
            ui::message(Text::PausedTitle, Text::PausedBody, actions)
        });
        if prompt.answer().await {
            return None;
        }
        drop(prompt);
        if let Some(outcome) = confirm_stop(Layer::Prompt).await {
            return Some(outcome);
        }
    }
}

pub async fn confirm_stop(layer: Layer) -> Option<Outcome> {
    let mut choice = layer.ask(|reply| {
        let actions = vec![
            reply.button("", Text::StopAndKeep, Some(Outcome::LeftEarly)),
            reply.button("danger", Text::StopAndDelete, Some(Outcome::Withdrawn)),
            reply.button("quiet", Text::Back, None),
        ];
        ui::message(Text::StopTitle, Text::StopBody, actions)
    });
    choice.answer().await
}

/// Does what the Escape key does.
pub fn button() -> AnyView {
    ui::button("quiet", Text::Pause, Signal::stored(true), Box::new(browser::leave_full_screen))
}
