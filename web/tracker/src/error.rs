//! Why there are no samples.

use wasm_bindgen::{JsCast, JsValue};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("Browsers allow the camera only on https:// addresses and on localhost.")]
    InsecurePage,
    #[error("This browser cannot track eyes. Use a current Chrome, Edge, Firefox or Safari.")]
    Unsupported,
    #[error("The camera was refused. Allow it beside the address bar, then try again.")]
    CameraRefused,
    #[error("No camera was found. Connect one, then try again.")]
    NoCamera,
    #[error("The camera does not start. Close other programs that use it, then try again.")]
    CameraBusy,
    #[error("The camera was unplugged or switched off. Connect it, then try again.")]
    CameraLost,
    #[error("The eye tracker could not be downloaded ({0}). Check the connection, then try again.")]
    Download(String),
    #[error("The eye tracker failed ({0}). Reload the page, or try another browser.")]
    Model(String),
}

impl Error {
    /// A name for programs.
    pub fn name(&self) -> &'static str {
        match self {
            Self::InsecurePage => "insecure_page",
            Self::Unsupported => "unsupported",
            Self::CameraRefused => "camera_refused",
            Self::NoCamera => "no_camera",
            Self::CameraBusy => "camera_busy",
            Self::CameraLost => "camera_lost",
            Self::Download(_) => "download",
            Self::Model(_) => "model",
        }
    }
}

/// The message of something that JavaScript threw.
pub(crate) fn describe(thrown: JsValue) -> String {
    let message = thrown.dyn_ref::<js_sys::Error>().map(|error| error.message().into());
    message.unwrap_or_else(|| "no reason given".to_owned())
}
