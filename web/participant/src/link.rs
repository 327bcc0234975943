//! The address that the participant came by, and the ticket that this browser keeps for it.

use std::collections::BTreeMap;

use leptos::prelude::window;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tacit_gaze::geometry::Screen;
use tacit_protocol::participation::Joined;
use uuid::Uuid;
use wasm_bindgen::prelude::*;
use web_sys::{Storage, UrlSearchParams};

pub struct Link {
    pub slug: String,
    pub parameters: BTreeMap<String, String>,
}

impl Link {
    pub fn current() -> Self {
        let location = window().location();
        let path = location.pathname().unwrap_or_default();
        let mut parameters = BTreeMap::new();
        if let Ok(query) = UrlSearchParams::new_with_str(&location.search().unwrap_or_default()) {
            for name in query.keys().into_iter().filter_map(|name| name.ok()?.as_string()) {
                let value = query.get(&name).unwrap_or_default();
                parameters.insert(name, value);
            }
        }
        Self { slug: path.rsplit('/').next().unwrap_or_default().to_owned(), parameters }
    }

    pub fn is_preview(&self) -> bool {
        self.parameters.contains_key("preview")
    }
}

/// What opens one session again after a reload.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ticket {
    pub session_id: Uuid,
    pub token: String,
    pub receipt: String,
    /// The screen as it was measured, so that nobody is asked twice.
    pub screen: Option<Screen>,
}

impl From<&Joined> for Ticket {
    fn from(joined: &Joined) -> Self {
        let (token, receipt) = (joined.token.clone(), joined.receipt.clone());
        Self { session_id: joined.plan.session_id, token, receipt, screen: None }
    }
}

/// What the browser keeps from consent until it has a ticket, so that asking twice is harmless.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Application {
    pub key: Uuid,
    /// The revision that was agreed to, once a session has been asked for.
    pub asked: Option<u32>,
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = randomUUID)]
    fn random_uuid() -> String;
}

impl Application {
    /// Needs a secure page, as the camera does.
    pub fn new() -> Self {
        Self { key: random_uuid().parse().expect_throw("it is a UUID"), asked: None }
    }
}

/// Where one person's ticket to one study is kept.
pub struct Wallet {
    key: String,
    preview: bool,
    /// Whether the link says who the person is. If not, the next one to open it may be another.
    pub personal: bool,
}

impl Wallet {
    pub fn new(link: &Link, id_parameter: Option<&str>) -> Self {
        let value = |name: &str| link.parameters.get(name).map_or("", String::as_str);
        let preview = link.is_preview();
        let holder = match id_parameter {
            _ if preview => format!("preview/{}", value("condition")),
            Some(name) => format!("id/{}", value(name)),
            None => String::new(),
        };
        let key = format!("tacit/1/{}/{holder}", link.slug);
        Self { key, preview, personal: id_parameter.is_some() && !preview }
    }

    /// The [`Ticket`], or the [`Application`] whose place it takes.
    pub fn held<T: DeserializeOwned>(&self) -> Option<T> {
        let stored = |storage: Storage| storage.get_item(&self.key).ok()?;
        serde_json::from_str(&[tab(), lasting()].into_iter().flatten().find_map(stored)?).ok()
    }

    pub fn keep(&self, paper: &impl Serialize) {
        self.put(if self.preview { tab() } else { lasting() }, paper);
    }

    /// After the end, a preview starts afresh, and a shared link is free in the next tab.
    pub fn retire(&self, ticket: &Ticket) {
        if !self.personal {
            self.discard();
            self.put(tab().filter(|_| !self.preview), ticket);
        }
    }

    pub fn discard(&self) {
        for storage in [tab(), lasting()].into_iter().flatten() {
            storage.remove_item(&self.key).ok();
        }
    }

    /// A browser that refuses storage can still take the study, but not resume it.
    fn put(&self, storage: Option<Storage>, paper: &impl Serialize) {
        if let (Some(storage), Ok(json)) = (storage, serde_json::to_string(paper)) {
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
