//! The last page: the outcome, its code, and the way back to the recruiter.

use futures::future::pending;
use leptos::prelude::*;
use tacit_protocol::participation::{Ending, Plan};
use tacit_protocol::study::{Outcome, Text};

use super::{live_gaze, withdrawal};
use crate::browser::{Sleep, first};
use crate::camera::Equipment;
use crate::storage::Credentials;
use crate::texts::{paragraphs, say};
use crate::ui::{self, Layer, Reply};
use crate::withdrawals::Withdrawals;

/// Long enough to note the receipt code, or to choose to stay.
const REDIRECT_AFTER_S: u32 = 15;

#[derive(Clone)]
pub struct Farewell {
    ending: Ending,
    /// Present while the server holds data of this visit.
    credentials: Option<Credentials>,
    live_gaze: bool,
}

impl Farewell {
    /// For one of whom nothing is stored.
    pub fn brief(ending: Ending) -> Self {
        Self { ending, credentials: None, live_gaze: false }
    }

    pub fn after(ending: Ending, credentials: Credentials, plan: &Plan) -> Self {
        let live_gaze = plan.presentation.live_gaze && ending.outcome == Outcome::Completed;
        Self { ending, credentials: Some(credentials), live_gaze }
    }
}

#[derive(Clone, Copy)]
enum Choice {
    Leave,
    Stay,
    LiveGaze,
    Withdraw,
}

/// Follows the redirect by itself, unless the participant shows that they want to stay.
pub async fn show(
    mut farewell: Farewell,
    withdrawals: &Withdrawals,
    equipment: &Equipment,
    preview: bool,
) {
    let mut counts_down = !preview;
    loop {
        let redirect = farewell.ending.exit.redirect.clone();
        let seconds = (counts_down && redirect.is_some()).then_some(REDIRECT_AFTER_S);
        let choice = ask(farewell.clone(), seconds).await;
        counts_down = false;
        match (choice, &farewell.credentials, redirect) {
            (Choice::Leave, _, Some(url)) => drop(window().location().assign(&url)),
            (Choice::LiveGaze, Some(credentials), _) => {
                live_gaze::show(credentials, equipment).await
            }
            (Choice::Withdraw, credentials, _) => {
                let receipt = credentials.as_ref().map(|credentials| credentials.receipt.clone());
                if let Some(ending) =
                    withdrawal::by_receipt(withdrawals, receipt.unwrap_or_default()).await
                {
                    farewell = Farewell::brief(ending);
                }
            }
            _ => {}
        }
    }
}

async fn ask(farewell: Farewell, seconds: Option<u32>) -> Choice {
    let left = ArcRwSignal::new(seconds);
    let shown = left.clone();
    let mut page = Layer::Page.ask(move |reply| sheet(farewell, shown.into(), reply));
    let countdown = async {
        let Some(seconds) = seconds else { return pending().await };
        for second in (1..=seconds).rev() {
            left.set(Some(second));
            Sleep::new(1_000).await;
        }
        Choice::Leave
    };
    first(page.answer(), countdown).await
}

fn sheet(farewell: Farewell, seconds: Signal<Option<u32>>, reply: Reply<Choice>) -> AnyView {
    let Farewell { ending: Ending { outcome, exit }, credentials, live_gaze } = farewell;
    let (title, text) = match outcome {
        Outcome::Completed => (Text::CompletedTitle, Text::CompletedBody),
        Outcome::Declined => (Text::DeclinedTitle, Text::DeclinedBody),
        Outcome::Incompatible => (Text::IncompatibleTitle, Text::IncompatibleBody),
        Outcome::Full if credentials.is_some() => (Text::FullTitle, Text::PlaceLostBody),
        Outcome::Full => (Text::FullTitle, Text::FullBody),
        Outcome::LeftEarly => (Text::LeftEarlyTitle, Text::LeftEarlyBody),
        Outcome::Withdrawn => (Text::WithdrawnTitle, Text::WithdrawnBody),
        Outcome::ScreenedOut => (Text::ScreenedOutTitle, Text::ScreenedOutBody),
    };
    let is_counting = seconds.get_untracked().is_some();
    let offers = [
        (exit.redirect.is_some(), "primary", Text::Return, Choice::Leave),
        (is_counting, "", Text::Stay, Choice::Stay),
        (live_gaze, "", Text::TryLiveGaze, Choice::LiveGaze),
        (credentials.is_some(), "quiet", Text::Withdraw, Choice::Withdraw),
        (
            credentials.is_none() && matches!(outcome, Outcome::Full | Outcome::Incompatible),
            "quiet",
            Text::WithdrawEarlier,
            Choice::Withdraw,
        ),
    ];
    let actions = offers.into_iter().filter(|offer| offer.0);
    let actions = actions.map(|(_, look, label, choice)| reply.button(look, label, choice));
    let code = exit.code.map(|code| {
        view! { <p class="receipt exit"><span>{say(Text::CodeLabel)}</span><code>{code}</code></p> }
    });
    let countdown = move || {
        seconds.get().map(|left| say(Text::Redirecting).replace("{seconds}", &left.to_string()))
    };
    let body = view! {
        {paragraphs(&say(text))}
        {(outcome == Outcome::Withdrawn).then(withdrawal::study)}
        {code}
        {credentials.map(|credentials| withdrawal::receipt(credentials.receipt))}
        <p class="muted" hidden=!is_counting>{countdown}</p>
    };
    ui::sheet(say(title), body.into_any(), actions.collect())
}
