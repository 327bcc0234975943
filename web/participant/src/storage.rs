//! What this browser keeps of a participation, so that it outlives the page.

use leptos::prelude::window;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tacit_gaze::geometry::Screen;
use tacit_protocol::participation::Joined;
use uuid::Uuid;
use wasm_bindgen::prelude::*;
use web_sys::Storage;

use crate::link::Link;

/// What opens one session again after a reload.
#[derive(Clone, Serialize, Deserialize)]
pub struct Credentials {
    pub session_id: Uuid,
    pub token: String,
    pub receipt: String,
    /// The screen as it was measured, so that nobody is asked twice.
    pub screen: Option<Screen>,
    /// The name of the camera that was used last.
    pub camera: Option<String>,
}

impl From<&Joined> for Credentials {
    fn from(joined: &Joined) -> Self {
        let (token, receipt) = (joined.token.clone(), joined.receipt.clone());
        Self { session_id: joined.plan.session_id, token, receipt, screen: None, camera: None }
    }
}

/// What the browser keeps from consent until it has credentials, so that asking twice is harmless.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PendingJoin {
    pub key: Uuid,
    /// The revision that was agreed to, once a session has been asked for.
    pub asked: Option<u32>,
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = randomUUID)]
    fn random_uuid() -> String;
}

impl PendingJoin {
    /// Needs a secure page, as the camera does.
    pub fn new() -> Self {
        Self { key: random_uuid().parse().expect_throw("it is a UUID"), asked: None }
    }
}

/// One person's entries for one study, in the browser's local or session storage.
#[derive(Clone)]
pub struct BrowserStorage {
    key: String,
    /// How the keys of the study's unconfirmed withdrawals begin. The receipt code follows.
    withdrawals: String,
    preview: bool,
    /// Whether the link says who the person is. If not, the next one to open it may be another.
    pub personal: bool,
}

impl BrowserStorage {
    pub fn new(link: &Link, id_parameter: Option<&str>) -> Self {
        let value = |name: &str| link.parameters.get(name).map_or("", String::as_str);
        let preview = link.is_preview();
        let holder = match id_parameter {
            _ if preview => format!("preview/{}", value("condition")),
            Some(name) => format!("id/{}", value(name)),
            None => String::new(),
        };
        let key = format!("tacit/1/{}/{holder}", link.slug);
        let withdrawals = format!("tacit/1/{}/withdrawal/", link.slug);
        Self { key, withdrawals, preview, personal: id_parameter.is_some() && !preview }
    }

    /// The [`Credentials`], or the [`PendingJoin`] whose place they take.
    pub fn held<T: DeserializeOwned>(&self) -> Option<T> {
        let stored = |storage: Storage| storage.get_item(&self.key).ok()?;
        serde_json::from_str(&[tab(), lasting()].into_iter().flatten().find_map(stored)?).ok()
    }

    pub fn keep(&self, entry: &impl Serialize) {
        self.put(if self.preview { tab() } else { lasting() }, entry);
    }

    /// After the end, a preview starts afresh, and a shared link is free in the next tab.
    pub fn retire(&self, credentials: &Credentials) {
        if !self.personal {
            self.discard();
            self.put(tab().filter(|_| !self.preview), credentials);
        }
    }

    pub fn discard(&self) {
        for storage in [tab(), lasting()].into_iter().flatten() {
            storage.remove_item(&self.key).ok();
        }
    }

    pub fn keep_withdrawal(&self, receipt: &str) {
        lasting().map(|storage| storage.set_item(&self.withdrawal_key(receipt), &self.key));
    }

    pub fn forget_withdrawal(&self, receipt: &str) {
        lasting().map(|storage| storage.remove_item(&self.withdrawal_key(receipt)));
    }

    /// The receipt of each withdrawal from this study that is kept, with the entries of whoever
    /// asked for it.
    pub fn withdrawals(&self) -> Vec<(String, Self)> {
        let Some(storage) = lasting() else { return Vec::new() };
        let entry = |index| {
            let name = storage.key(index).ok()??;
            let receipt = name.strip_prefix(&self.withdrawals)?.to_owned();
            Some((receipt, Self { key: storage.get_item(&name).ok()??, ..self.clone() }))
        };
        (0..storage.length().unwrap_or(0)).filter_map(entry).collect()
    }

    pub fn is_same_person(&self, other: &Self) -> bool {
        self.key == other.key
    }

    fn withdrawal_key(&self, receipt: &str) -> String {
        format!("{}{receipt}", self.withdrawals)
    }

    /// A browser that refuses storage can still take the study, but not resume it.
    fn put(&self, storage: Option<Storage>, entry: &impl Serialize) {
        if let (Some(storage), Ok(json)) = (storage, serde_json::to_string(entry)) {
            storage.set_item(&self.key, &json).ok();
        }
    }
}

fn tab() -> Option<Storage> {
    window().session_storage().ok()?
}

fn lasting() -> Option<Storage> {
    window().local_storage().ok()?
}
