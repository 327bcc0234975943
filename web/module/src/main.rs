//! The tracker and calibrations for other sites' pages. `static/tacit.js` is what they import.

use std::cell::Cell;

use js_sys::{Function, Object, Reflect};
use tacit_gaze::sample::FEATURE_VERSION;
use tacit_gaze::{Calibration, Sample};
use tacit_tracker::{Camera, Error, Event, Tracker, Tracking};
use wasm_bindgen::prelude::*;

fn main() {}

/// An `Error` whose `name` is for programs.
fn thrown(name: &str, message: impl ToString) -> JsValue {
    let error = js_sys::Error::new(&message.to_string());
    error.set_name(name);
    error.into()
}

fn failure(error: Error) -> JsValue {
    thrown(error.name(), error)
}

/// The same shape as the REST API's.
fn from_json(json: serde_json::Result<String>) -> JsValue {
    json.ok().and_then(|text| js_sys::JSON::parse(&text).ok()).unwrap_or_default()
}

fn to_json(value: &JsValue) -> String {
    js_sys::JSON::stringify(value).ok().and_then(|text| text.as_string()).unwrap_or_default()
}

#[wasm_bindgen]
pub async fn cameras() -> Result<JsValue, JsValue> {
    let found = Camera::list().await.map_err(failure)?.into_iter();
    let found: Vec<_> =
        found.map(|each| serde_json::json!({ "id": each.id, "label": each.label })).collect();
    Ok(from_json(serde_json::to_string(&found)))
}

#[wasm_bindgen]
pub struct Running(Tracking);

#[wasm_bindgen]
impl Running {
    /// `emit` takes an event's name and its value.
    pub async fn start(
        base: String,
        camera: Option<String>,
        emit: Function,
    ) -> Result<Running, JsValue> {
        // What a page's own listener throws is the page's to handle.
        let emit = move |name: &str, value: JsValue| {
            drop(emit.call2(&JsValue::NULL, &name.into(), &value))
        };
        Camera::check_support().map_err(failure)?;
        let tracker =
            Tracker::load(&base, |done| emit("progress", done.into())).await.map_err(failure)?;
        let camera = Camera::open(camera.as_deref()).await.map_err(failure)?;
        let last_advice = Cell::new(None);
        let on_event = move |event| match event {
            Event::Sample(sample) => emit("sample", from_json(serde_json::to_string(&sample))),
            Event::Framing(framing) => {
                let advice = framing.advice();
                if last_advice.replace(Some(advice)) != Some(advice) {
                    emit("advice", from_json(serde_json::to_string(&advice)));
                }
            }
            Event::Failed(error) => emit("error", failure(error)),
        };
        tracker.start(camera, on_event).map(Self).map_err(failure)
    }

    pub fn stream(&self) -> web_sys::MediaStream {
        // `MediaStream::clone` would make a second stream, which keeps the camera on.
        Clone::clone(self.0.camera().stream())
    }
}

#[wasm_bindgen]
pub struct Calibrated(Calibration);

#[wasm_bindgen]
impl Calibrated {
    #[wasm_bindgen(constructor)]
    pub fn new(document: &JsValue) -> Result<Calibrated, JsValue> {
        let invalid = |cause| {
            thrown("invalid_calibration", format!("This calibration cannot be used: {cause}."))
        };
        let calibration: Calibration =
            serde_json::from_str(&to_json(document)).map_err(|error| invalid(error.to_string()))?;
        if calibration.feature_version > FEATURE_VERSION {
            return Err(invalid("it was made with a later version of the tracker".to_owned()));
        }
        Ok(Self(calibration))
    }

    pub fn gaze(&self, sample: &JsValue) -> Result<Object, JsValue> {
        let sample: Sample = serde_json::from_str(&to_json(sample))
            .map_err(|error| thrown("invalid_sample", error))?;
        let (gaze, result) = (self.0.gaze(&sample), Object::new());
        Reflect::set(&result, &"status".into(), &gaze.status().into())?;
        if let Some(point) = gaze.point() {
            Reflect::set(&result, &"x".into(), &point.x.into())?;
            Reflect::set(&result, &"y".into(), &point.y.into())?;
        }
        Ok(result)
    }
}
