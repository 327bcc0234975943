//! The first page: consent for a newcomer, or a greeting for one who returns.

use leptos::prelude::*;
use tacit_protocol::participation::Ending;
use tacit_protocol::study::{Outcome, Text};

use super::{eyes, withdrawal};
use crate::pause;
use crate::texts::{paragraphs, say};
use crate::ui::{self, Layer, Shown};
use crate::withdrawals::Withdrawals;

#[derive(Clone)]
pub enum Decision {
    Agreed,
    Declined,
    /// The visitor took part earlier, and came to have that data deleted.
    Withdrew(Ending),
}

pub async fn ask(withdrawals: &Withdrawals) -> Decision {
    loop {
        let decision = ui::ask(|reply| {
            let body = view! {
                {paragraphs(&say(Text::ConsentBody))}
                {eyes::pictures(Text::EyesExample, Signal::stored(Some(eyes::example())))}
            };
            let actions = vec![
                reply.button("primary", Text::ConsentAgree, Some(Decision::Agreed)),
                reply.button("", Text::ConsentDecline, Some(Decision::Declined)),
                reply.button("quiet", Text::WithdrawEarlier, None),
            ];
            ui::sheet(say(Text::ConsentTitle), body.into_any(), actions)
        });
        if let Some(decision) = decision.await {
            return decision;
        }
        if let Some(ending) = withdrawal::by_receipt(withdrawals, String::new()).await {
            return Decision::Withdrew(ending);
        }
    }
}

/// A link that lacks its participant id serves only to withdraw.
pub async fn without_id(withdrawals: &Withdrawals) -> Ending {
    loop {
        ui::ask(|reply| {
            let actions = vec![reply.button("", Text::WithdrawEarlier, ())];
            ui::message(Text::TroubleTitle, Text::MissingId, actions)
        })
        .await;
        if let Some(ending) = withdrawal::by_receipt(withdrawals, String::new()).await {
            return ending;
        }
    }
}

#[derive(Clone, Copy)]
pub enum Return {
    Resume,
    Stop(Outcome),
    /// Somebody else began the study in this browser.
    Stranger,
}

/// A `personal` link cannot belong to somebody else.
pub async fn welcome_back(personal: bool) -> Return {
    loop {
        let choice = ui::ask(move |reply| {
            let mut actions = vec![reply.button("primary", Text::Continue, Some(Return::Resume))];
            if !personal {
                actions.push(reply.button("", Text::NotMe, Some(Return::Stranger)));
            }
            actions.push(reply.button("quiet", Text::Stop, None));
            ui::message(Text::ResumeTitle, Text::ResumeBody, actions)
        });
        if let Some(choice) = choice.await {
            return choice;
        }
        if let Some(outcome) = pause::confirm_stop(Layer::Page).await {
            return Return::Stop(outcome);
        }
    }
}

pub fn preview_banner() -> Shown {
    // It is for the study's administrator, and so in the dashboard's language.
    Layer::Notices.show(|| view! { <p class="preview">"Preview: enters no result"</p> }.into_any())
}
