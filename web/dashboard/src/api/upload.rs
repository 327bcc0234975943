//! Uploads go through `XMLHttpRequest`, because `fetch` reports no progress.

use js_sys::Promise;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, ProgressEvent, XmlHttpRequest};

use super::Result;

/// Sends a file as the request's body, and reports the fraction that has gone.
pub async fn upload<T: DeserializeOwned>(
    method: &str,
    path: &str,
    file: &File,
    report: impl Fn(f64) + 'static,
) -> Result<T> {
    let on_progress = Closure::<dyn Fn(ProgressEvent)>::new(move |event: ProgressEvent| {
        report(event.loaded() / event.total().max(1.0));
    });
    let (status, body) = send(method, &super::url(path), file, on_progress.as_ref())
        .await
        .map_err(super::unreachable)?;
    super::parse(&super::accept(status, body)?)
}

async fn send(
    method: &str,
    url: &str,
    file: &File,
    on_progress: &JsValue,
) -> std::result::Result<(u16, String), JsValue> {
    let request = XmlHttpRequest::new()?;
    request.open(method, url)?;
    request.set_request_header("Content-Type", "application/octet-stream")?;
    request.upload()?.set_onprogress(Some(on_progress.unchecked_ref()));
    let ended = Promise::new(&mut |resolve, reject| {
        request.set_onload(Some(resolve.unchecked_ref()));
        request.set_onerror(Some(reject.unchecked_ref()));
        request.set_onabort(Some(reject.unchecked_ref()));
    });
    request.send_with_opt_blob(Some(file))?;
    JsFuture::from(ended).await?;
    Ok((request.status()?, request.response_text()?.unwrap_or_default()))
}
