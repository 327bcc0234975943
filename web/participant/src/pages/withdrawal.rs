//! Deleting one's data afterwards, with the receipt code.

use leptos::prelude::*;
use tacit_protocol::ProblemCode;
use tacit_protocol::participation::Ending;
use tacit_protocol::study::Text;

use crate::api::Answer;
use crate::link::Link;
use crate::texts::{paragraphs, say};
use crate::ui;
use crate::withdrawals::Withdrawals;

pub fn receipt(receipt: String) -> AnyView {
    view! {
        <p class="receipt">
            <span>{say(Text::ReceiptLabel)}</span>
            <code>{receipt}</code>
        </p>
    }
    .into_any()
}

/// Says which study a deletion concerns, since a person may have taken several.
pub fn study() -> AnyView {
    view! {
        <p class="receipt study">
            <span>{say(Text::StudyLabel)}</span>
            <code>{Link::current().address()}</code>
        </p>
    }
    .into_any()
}

/// Asks for the code, starting from `receipt`. Gives nothing if the person goes back.
pub async fn by_receipt(withdrawals: &Withdrawals, receipt: String) -> Option<Ending> {
    let receipt = ask(receipt, None).await?;
    let answer = withdrawals.send(&receipt).await;
    until_accepted(withdrawals, receipt, answer).await
}

/// After a refusal, says why and asks for the code. Gives nothing if the person goes back.
pub async fn until_accepted(
    withdrawals: &Withdrawals,
    mut receipt: String,
    mut answer: Answer<Ending>,
) -> Option<Ending> {
    loop {
        let error = match answer {
            Ok(ending) => return Some(ending),
            Err(problem) if problem.code == ProblemCode::NotFound => say(Text::UnknownReceipt),
            Err(problem) => problem.detail,
        };
        receipt = ask(receipt, Some(error)).await?;
        answer = withdrawals.send(&receipt).await;
    }
}

async fn ask(receipt: String, error: Option<String>) -> Option<String> {
    ui::ask(move |reply| {
        let code = RwSignal::new(receipt.clone());
        let typed = move |event| code.set(event_target_value(&event).trim().to_owned());
        let body = view! {
            {paragraphs(&say(Text::WithdrawBody))}
            {study()}
            <label class="field">
                {say(Text::ReceiptField)}
                <input value=receipt autocomplete="off" spellcheck="false" on:input=typed />
            </label>
            {error.map(|error| view! { <p class="notice bad" role="alert">{error}</p> })}
        };
        let has_code = Signal::derive(move || !code.read().is_empty());
        let delete = Box::new(move || reply.send(Some(code.get_untracked())));
        let actions = vec![
            ui::button("danger", Text::DeleteForGood, has_code, delete),
            reply.button("quiet", Text::Back, None),
        ];
        ui::sheet(say(Text::WithdrawTitle), body.into_any(), actions)
    })
    .await
}
