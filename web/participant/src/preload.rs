//! Fetches files before the first step, and those of trials block by block, so that none stalls.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, TryStreamExt, stream};
use js_sys::Reflect;
use leptos::prelude::*;
use tacit_client::retry_delay_ms;
use tacit_protocol::participation::PlannedStep;
use tacit_protocol::stimulus::Media;
use tacit_protocol::study::{StepKind, Text};
use tacit_protocol::trials::PlannedTrial;
use uuid::Uuid;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{ProgressEvent, Url, XmlHttpRequest};

use crate::browser::{Events, Sleep};
use crate::trouble::Trouble;
use crate::ui;

const AT_ONCE: usize = 4;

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

    /// The address of this browser's copy of one of a step's own files.
    pub fn file(&self, planned: &PlannedStep, id: Uuid) -> Result<String, Trouble> {
        Ok(self.copy(&planned.files.get(&id).ok_or(Text::MediaFailed)?.url))
    }

    /// Of a Trials step, only the next block's.
    pub async fn fetch(&self, steps: &[&PlannedStep]) -> Result<(), Trouble> {
        let mut files = Vec::new();
        for planned in steps {
            if let StepKind::Video { .. } | StepKind::Picture { .. } = planned.step.kind {
                files.push(planned.media.as_ref());
            }
            files.extend(planned.step.sound.iter().map(|sound| planned.files.get(&sound.stimulus)));
            files.extend(
                blocks(planned, &planned.completed_rows)
                    .iter()
                    .take(1)
                    .flat_map(|block| files_of(planned, block)),
            );
        }
        self.download(files).await
    }

    pub async fn fetch_block(
        &self,
        planned: &PlannedStep,
        block: &[&PlannedTrial],
    ) -> Result<(), Trouble> {
        self.download(files_of(planned, block)).await
    }

    async fn download(&self, files: Vec<Option<&Media>>) -> Result<(), Trouble> {
        let urls: Option<BTreeSet<_>> = files.into_iter().map(|media| Some(&media?.url)).collect();
        let mut urls = urls.ok_or(Text::MediaFailed)?;
        urls.retain(|url| !self.copies.borrow().contains_key(*url));
        let (count, done) = (urls.len() as f64, &Cell::new(0.0));
        self.share.set(0.0);
        let download = |url: &String| {
            let (url, own) = (url.clone(), Cell::new(0.0));
            async move {
                let report = |part: f64| {
                    done.set(done.get() + part - own.replace(part));
                    self.share.set(0.99 * done.get() / count);
                };
                let copy = download_patiently(&url, &report).await?;
                self.copies.borrow_mut().insert(url, copy);
                Ok::<_, Trouble>(())
            }
        };
        stream::iter(urls).map(download).buffer_unordered(AT_ONCE).try_collect::<()>().await?;
        self.share.set(1.0);
        Ok(())
    }
}

/// The trials that are still to do, from one break to the next.
pub fn blocks<'a>(planned: &'a PlannedStep, done: &[u32]) -> Vec<Vec<&'a PlannedTrial>> {
    let remaining =
        Vec::from_iter(planned.trials.iter().filter(|trial| !done.contains(&trial.row)));
    remaining.chunk_by(|_, next| !next.after_break).map(<[_]>::to_vec).collect()
}

fn files_of<'a>(planned: &'a PlannedStep, block: &[&PlannedTrial]) -> Vec<Option<&'a Media>> {
    block.iter().flat_map(|trial| trial.files()).map(|(id, _)| planned.files.get(&id)).collect()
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
