//! What went wrong, and what to do about it.

use leptos::prelude::*;
use tacit_protocol::study::Text;
use tacit_protocol::{Problem, ProblemCode};

use crate::texts::{paragraphs, say};
use crate::{browser, ui};

#[derive(Clone)]
pub struct Trouble {
    pub text: Text,
    /// The browser's or the server's own words, to pass on to the researchers.
    pub detail: Option<String>,
}

impl From<Text> for Trouble {
    fn from(text: Text) -> Self {
        Self { text, detail: None }
    }
}

impl Trouble {
    /// Gives whether to try again, or else to give up.
    pub async fn ask(self) -> bool {
        ui::ask(move |reply| {
            let actions = vec![
                reply.button("primary", Text::TryAgain, true),
                reply.button("quiet", Text::GiveUp, false),
            ];
            self.sheet(actions)
        })
        .await
    }

    /// Returns only if the participant gives up.
    pub async fn reload_or_give_up(self) {
        if self.ask().await {
            browser::reload().await
        }
    }

    /// Offers nothing but to load the page again.
    pub async fn reload<T>(self) -> T {
        ui::ask(move |reply| self.sheet(vec![reply.button("primary", Text::TryAgain, ())])).await;
        browser::reload().await
    }

    fn sheet(self, actions: Vec<AnyView>) -> AnyView {
        let body = view! {
            <div role="alert">{paragraphs(&say(self.text))}</div>
            {self.detail.map(|detail| view! { <p class="detail">{detail}</p> })}
        };
        ui::sheet(say(Text::TroubleTitle), body.into_any(), actions)
    }
}

impl From<Problem> for Trouble {
    fn from(problem: Problem) -> Self {
        match problem.code {
            ProblemCode::AlreadyJoined => Text::AlreadyJoined.into(),
            ProblemCode::ConsentOutdated => Text::StudyChanged.into(),
            ProblemCode::NotFound | ProblemCode::Unauthenticated => Text::NotFound.into(),
            _ => Self { text: Text::Refused, detail: Some(problem.detail) },
        }
    }
}
