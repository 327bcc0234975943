//! Deleting one's data afterwards, with the receipt code.

use leptos::prelude::*;
use tacit_protocol::ProblemCode;
use tacit_protocol::participation::Ending;
use tacit_protocol::study::Text;

use crate::texts::{paragraphs, say};
use crate::{api, ui};

pub fn receipt(receipt: String) -> AnyView {
    view! {
        <p class="receipt">
            <span>{say(Text::ReceiptLabel)}</span>
            <code>{receipt}</code>
        </p>
    }
    .into_any()
}

/// Asks for the code, starting from `receipt`. Gives nothing if the person goes back.
pub async fn by_receipt(mut receipt: String) -> Option<Ending> {
    let mut error = None;
    loop {
        receipt = ask(receipt, error).await?;
        let _waiting = ui::waiting(Text::Deleting);
        error = Some(match api::withdraw(receipt.clone()).await {
            Ok(ending) => return Some(ending),
            Err(problem) if problem.code == ProblemCode::NotFound => say(Text::UnknownReceipt),
            Err(problem) => problem.detail,
        });
    }
}

async fn ask(receipt: String, error: Option<String>) -> Option<String> {
    ui::ask(move |reply| {
        let code = RwSignal::new(receipt.clone());
        let typed = move |event| code.set(event_target_value(&event).trim().to_owned());
        let body = view! {
            {paragraphs(&say(Text::WithdrawBody))}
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
