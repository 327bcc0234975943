//! What passes between the page and the tracker's worker.
//!
//! The page sends the networks as a `Uint8Array`, and then one frame at a time as
//! `[VideoFrame or ImageData, time_ms, meet]`, where `meet` has it take the largest face for the
//! participant's. The worker answers each message with a [`Reply`].

use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};
use tacit_gaze::framing::Framing;
use tacit_gaze::sample::Reading;
use wasm_bindgen::JsValue;

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// Unasked, as soon as the worker can take messages.
    Listening,
    Loaded,
    Tracked(Reading, Framing),
    /// The worker cannot read this camera's `VideoFrame`s, and wants `ImageData` from now on.
    SendPixels,
    Failed(String),
}

impl Reply {
    pub fn to_js(&self) -> JsValue {
        Uint8Array::from(postcard::to_stdvec(self).unwrap_or_default().as_slice()).into()
    }

    pub(crate) fn from_js(data: &JsValue) -> Self {
        postcard::from_bytes(&Uint8Array::new(data).to_vec())
            .unwrap_or_else(|_| Self::Failed("the worker is of another version".to_owned()))
    }
}
