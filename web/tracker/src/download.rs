//! Fetches the networks, with progress.

use js_sys::{Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{ReadableStreamDefaultReader, Response};

/// About their size. A compressed response's header does not say how much will be read.
const EXPECTED_BYTES: f64 = 1.7e6;

pub async fn download(url: &str, progress: &dyn Fn(f64)) -> Result<Uint8Array, JsValue> {
    let failure = |message: &str| JsValue::from(js_sys::Error::new(message));
    let window = web_sys::window().ok_or_else(|| failure("no window"))?;
    let response: Response = JsFuture::from(window.fetch_with_str(url)).await?.unchecked_into();
    let body = response.body().filter(|_| response.ok());
    let body = body.ok_or_else(|| failure(&format!("status {}", response.status())))?;
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    let mut bytes = Vec::new();
    loop {
        let chunk = Reflect::get(&JsFuture::from(reader.read()).await?, &"value".into())?;
        let Some(chunk) = chunk.dyn_ref::<Uint8Array>() else {
            return Ok(bytes.as_slice().into());
        };
        bytes.extend(chunk.to_vec());
        progress((bytes.len() as f64 / EXPECTED_BYTES).min(0.95));
    }
}
