//! Choosing a camera, and having it on for as long as it is held.

use js_sys::{Array, JSON, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    DomException, MediaDeviceInfo, MediaDeviceKind, MediaDevices, MediaStream,
    MediaStreamConstraints, MediaStreamTrack, MediaStreamTrackState,
};

use crate::{Error, window};

/// Wishes, not demands. More pixels on the eyes give better gaze, and cost the tracker little.
const WISHES: &str = r#"{"width":1280,"height":720,"frameRate":30,"facingMode":"user"}"#;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CameraInfo {
    pub id: String,
    pub label: String,
}

/// A running camera. Dropping it switches it off.
pub struct Camera {
    stream: MediaStream,
    track: MediaStreamTrack,
}

impl Camera {
    /// Whether this page can use a camera at all. It asks for nothing.
    pub fn check_support() -> Result<(), Error> {
        devices().map(drop)
    }

    /// Browsers give names, and more than one camera, only once one has been allowed.
    pub async fn list() -> Result<Vec<CameraInfo>, Error> {
        let all = JsFuture::from(devices()?.enumerate_devices().map_err(named)?).await;
        let all = Array::from(&all.map_err(named)?);
        let all = all.iter().map(MediaDeviceInfo::unchecked_from_js);
        let cameras = all.filter(|device| device.kind() == MediaDeviceKind::Videoinput);
        Ok(cameras
            .map(|found| CameraInfo { id: found.device_id(), label: found.label() })
            .collect())
    }

    /// Opens the camera with this id, or the browser's choice. It waits for as long as the
    /// person takes to answer; if the caller stops waiting, a late camera is switched off.
    pub async fn open(id: Option<&str>) -> Result<Self, Error> {
        let wishes = JSON::parse(WISHES).map_err(named)?;
        if let Some(id) = id {
            let exact = js_sys::Object::new();
            Reflect::set(&exact, &"exact".into(), &id.into()).map_err(named)?;
            Reflect::set(&wishes, &"deviceId".into(), &exact).map_err(named)?;
        }
        let constraints = MediaStreamConstraints::new();
        constraints.set_video(&wishes);
        let request = devices()?.get_user_media_with_constraints(&constraints).map_err(named)?;
        let (sender, receiver) = futures::channel::oneshot::channel();
        wasm_bindgen_futures::spawn_local(async move {
            let camera = JsFuture::from(request).await.map_err(named).and_then(|stream| {
                let stream: MediaStream = stream.unchecked_into();
                let track = stream.get_video_tracks().get(0).dyn_into();
                Ok(Self { stream, track: track.map_err(|_| Error::NoCamera)? })
            });
            drop(sender.send(camera));
        });
        receiver.await.unwrap_or(Err(Error::CameraBusy))
    }

    /// For the `srcObject` of a preview.
    pub fn stream(&self) -> &MediaStream {
        &self.stream
    }

    pub fn info(&self) -> CameraInfo {
        let id = self.track.get_settings().get_device_id().unwrap_or_default();
        CameraInfo { id, label: self.track.label() }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        let settings = self.track.get_settings();
        let pixels = |size: Option<i32>| size.unwrap_or(0).unsigned_abs();
        (pixels(settings.get_width()), pixels(settings.get_height()))
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.track.ready_state() == MediaStreamTrackState::Ended
    }

    pub(crate) fn stop(&self) {
        self.track.stop();
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        self.stop();
    }
}

fn devices() -> Result<MediaDevices, Error> {
    let window = window()?;
    if !window.is_secure_context() {
        return Err(Error::InsecurePage);
    }
    let video = Reflect::get(&window, &"HTMLVideoElement".into())
        .and_then(|class| Reflect::get(&class, &"prototype".into()));
    let has_frames =
        video.and_then(|video| Reflect::has(&video, &"requestVideoFrameCallback".into()));
    let devices = window.navigator().media_devices().ok();
    devices
        .filter(|found| !found.is_undefined() && has_frames == Ok(true))
        .ok_or(Error::Unsupported)
}

fn named(thrown: JsValue) -> Error {
    match thrown.unchecked_ref::<DomException>().name().as_str() {
        "NotAllowedError" | "SecurityError" => Error::CameraRefused,
        "NotFoundError" | "OverconstrainedError" => Error::NoCamera,
        "NotSupportedError" | "TypeError" => Error::Unsupported,
        _ => Error::CameraBusy,
    }
}
