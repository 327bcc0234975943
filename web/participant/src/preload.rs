//! Fetches videos and pictures before the first step, so that none stalls.

use std::cell::RefCell;
use std::collections::BTreeMap;

use js_sys::Reflect;
use leptos::prelude::*;
use tacit_client::retry_delay_ms;
use tacit_protocol::participation::PlannedStep;
use tacit_protocol::study::{StepKind, Text};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{ProgressEvent, Url, XmlHttpRequest};

use crate::browser::{Events, Sleep};
use crate::trouble::Trouble;
use crate::ui;

#[derive(Default)]
pub struct Preload {
    /// Object URLs, by the files' addresses.
    copies: RefCell<BTreeMap<String, String>>,
    share: RwSignal<f64>,
}

impl Preload {
    /// How much has arrived, from 0 to 1.
    pub fn share(&self) -> Signal<f64> {
        self.share.into()
    }

    /// The address of this browser's copy of a file.
    pub fn copy(&self, url: &str) -> String {
        self.copies.borrow().get(url).map_or(url, String::as_str).to_owned()
    }

    pub async fn fetch(&self, steps: &[&PlannedStep]) -> Result<(), Trouble> {
        for (index, planned) in steps.iter().enumerate() {
            let (StepKind::Video { .. } | StepKind::Picture { .. }) = planned.step.kind else {
                continue;
            };
            let url = &planned.media.as_ref().ok_or(Text::MediaFailed)?.url;
            if !self.copies.borrow().contains_key(url) {
                let report =
                    |part| self.share.set(0.99 * (index as f64 + part) / steps.len() as f64);
                let copy = download_patiently(url, &report).await?;
                self.copies.borrow_mut().insert(url.clone(), copy);
            }
        }
        self.share.set(1.0);
        Ok(())
    }
}

impl Drop for Preload {
    fn drop(&mut self) {
        for copy in self.copies.get_mut().values() {
            Url::revoke_object_url(copy).ok();
        }
    }
}

async fn download_patiently(url: &str, report: &dyn Fn(f64)) -> Result<String, Trouble> {
    let (mut failures, mut notice) = (0, None);
    loop {
        if let Some(copy) = download(url, report).await.map_err(|_| Text::MediaFailed)? {
            return Ok(copy);
        }
        notice.get_or_insert_with(|| ui::notice(Text::Reconnecting));
        Sleep::new(retry_delay_ms(failures, js_sys::Math::random())).await;
        failures += 1;
    }
}

/// Gives an object URL, or nothing if another attempt may succeed.
async fn download(url: &str, report: &dyn Fn(f64)) -> Result<Option<String>, JsValue> {
    let request = XmlHttpRequest::new()?;
    request.open("GET", url)?;
    // A browser keeps a large blob on disk.
    Reflect::set(&request, &"responseType".into(), &"blob".into())?;
    let mut events = Events::on(&request, &["progress", "loadend"]);
    request.send()?;
    loop {
        let event: ProgressEvent = events.next().await.unchecked_into();
        if event.type_() == "loadend" {
            break;
        }
        report((event.loaded() / event.total()).min(1.0));
    }
    match request.status()? {
        200 => Url::create_object_url_with_blob(request.response()?.unchecked_ref()).map(Some),
        0 | 429 | 500.. => Ok(None),
        status => Err(status.into()),
    }
}
