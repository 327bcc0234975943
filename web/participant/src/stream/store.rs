//! One session's unacknowledged batches in IndexedDB, where they outlive the page.

use js_sys::{Array, Uint8Array};
use leptos::prelude::window;
use tacit_client::BatchId;
use uuid::Uuid;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{IdbDatabase, IdbKeyRange, IdbObjectStore, IdbRequest, IdbTransactionMode};

use crate::browser::Events;

const DATABASE: &str = "tacit";
const VERSION: u32 = 1;
const BATCHES: &str = "batches";

pub struct Store {
    database: IdbDatabase,
    session: Uuid,
}

impl Store {
    pub async fn open(session: Uuid) -> Result<Self, JsValue> {
        let factory = window().indexed_db()?.ok_or(JsValue::NULL)?;
        let request = factory.open_with_u32(DATABASE, VERSION)?;
        let opening = request.clone();
        let _upgrade = gloo_events::EventListener::once(&request, "upgradeneeded", move |_| {
            if let Ok(database) = opening.result() {
                database.unchecked_into::<IdbDatabase>().create_object_store(BATCHES).ok();
            }
        });
        Ok(Self { database: outcome(&request).await?.dyn_into()?, session })
    }

    pub async fn load(&self) -> Result<Vec<Vec<u8>>, JsValue> {
        let request = self.batches()?.get_all_with_key(&self.all_keys()?)?;
        let batches: Array = outcome(&request).await?.dyn_into()?;
        Ok(batches.iter().map(|bytes| Uint8Array::new(&bytes).to_vec()).collect())
    }

    /// Changes take effect in the order in which they are asked for.
    pub fn put(&self, id: BatchId, bytes: &[u8]) -> Result<(), JsValue> {
        self.batches()?.put_with_key(&Uint8Array::from(bytes), &self.key(id)).map(drop)
    }

    pub fn remove(&self, id: BatchId) -> Result<(), JsValue> {
        self.batches()?.delete(&self.key(id)).map(drop)
    }

    pub async fn clear(&self) -> Result<(), JsValue> {
        outcome(&self.batches()?.delete(&self.all_keys()?)?).await.map(drop)
    }

    fn batches(&self) -> Result<IdbObjectStore, JsValue> {
        let mode = IdbTransactionMode::Readwrite;
        self.database.transaction_with_str_and_mode(BATCHES, mode)?.object_store(BATCHES)
    }

    fn key(&self, BatchId { run, number }: BatchId) -> JsValue {
        Array::of3(&self.session.to_string().into(), &run.into(), &number.into()).into()
    }

    fn all_keys(&self) -> Result<JsValue, JsValue> {
        let [first, last] = [0, u32::MAX].map(|end| self.key(BatchId { run: end, number: end }));
        IdbKeyRange::bound(&first, &last).map(JsValue::from)
    }
}

async fn outcome(request: &IdbRequest) -> Result<JsValue, JsValue> {
    let event = Events::on(request, &["success", "error"]).next().await;
    if event.type_() == "success" { request.result() } else { Err(event.into()) }
}
