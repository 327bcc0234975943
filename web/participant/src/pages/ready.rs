//! The last page before full screen, on which the stimuli load.

use futures::future::pending;
use leptos::prelude::*;
use tacit_protocol::study::Text;

use super::withdrawal;
use crate::browser::first;
use crate::pause;
use crate::presenter::Stop;
use crate::texts::{paragraphs, say};
use crate::trouble::Trouble;
use crate::ui::{self, Layer};

/// Returns on the click that may start full screen. `loading` brings `loaded` from 0 to 1.
pub async fn show(
    receipt: &str,
    loaded: Signal<f64>,
    loading: impl Future<Output = Result<(), Trouble>>,
) -> Result<(), Stop> {
    let failure = async {
        loading.await?;
        pending().await
    };
    let choice = async {
        while !ask(receipt.to_owned(), loaded).await {
            if let Some(outcome) = pause::confirm_stop(Layer::Page).await {
                return Err(Stop::Chosen(outcome));
            }
        }
        Ok(())
    };
    first(choice, failure).await
}

async fn ask(receipt: String, loaded: Signal<f64>) -> bool {
    ui::ask(move |reply| {
        let body = view! {
            {paragraphs(&say(Text::ReadyBody))}
            {withdrawal::receipt(receipt)}
            {ui::progress(Text::LoadingStudy, loaded)}
        };
        let is_loaded = Signal::derive(move || loaded.get() >= 1.0);
        let actions = vec![
            reply.button_when(is_loaded, Text::StartFullScreen, true),
            reply.button("quiet", Text::Stop, false),
        ];
        ui::sheet(say(Text::ReadyTitle), body.into_any(), actions)
    })
    .await
}
