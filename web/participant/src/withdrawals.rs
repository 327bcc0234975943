//! Requests to delete a person's data. The browser keeps each until the server has answered it.

use std::collections::BTreeMap;

use tacit_protocol::participation::{Ending, Withdrawal};
use tacit_protocol::study::Text;

use crate::api::{self, Answer};
use crate::storage::{BrowserStorage, Credentials};
use crate::stream::Outbox;
use crate::ui;

/// Acts on one study, whatever study a receipt is of.
pub struct Withdrawals {
    pub slug: String,
    /// Those of the link's that the study keeps.
    pub parameters: BTreeMap<String, String>,
    pub storage: BrowserStorage,
}

impl Withdrawals {
    pub async fn send(&self, receipt: &str) -> Answer<Ending> {
        self.send_for(&self.storage, receipt).await
    }

    /// Sends those that earlier page loads left unanswered, whoever made them. Gives the receipt
    /// and the answer of one that was made on this very link.
    pub async fn send_kept(&self) -> Option<(String, Answer<Ending>)> {
        let mut own = None;
        for (receipt, storage) in self.storage.withdrawals() {
            let answer = self.send_for(&storage, &receipt).await;
            if storage.is_same_person(&self.storage) {
                own = Some((receipt, answer));
            }
        }
        own
    }

    async fn send_for(&self, storage: &BrowserStorage, receipt: &str) -> Answer<Ending> {
        storage.keep_withdrawal(receipt);
        let _waiting = ui::waiting(Text::Deleting);
        let held = storage.held::<Credentials>().filter(|held| held.receipt == receipt);
        if let Some(credentials) = &held {
            Outbox::discard_stored(credentials).await;
        }
        let (slug, parameters) = (Some(self.slug.clone()), self.parameters.clone());
        let answer =
            api::withdraw(&Withdrawal { receipt: receipt.to_owned(), slug, parameters }).await;
        if answer.is_ok() && held.is_some() {
            storage.discard();
        }
        storage.forget_withdrawal(receipt);
        answer
    }
}
