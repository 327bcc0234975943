//! Turns camera frames into eye samples, natively and in the browser.
//!
//! A [`Tracker`] follows one face through [`Frame`]s with three of MediaPipe's [`Networks`]: a
//! detector while the face is lost, a face mesh, and an eye network for lids and irises. Our own
//! [`EyeModel`] then estimates each eye's gaze.

mod blink;
mod covers;
mod crop;
mod detect;
mod eye_model;
mod eye_view;
mod features;
mod frame;
mod framing;
mod frozen;
mod grid;
mod keyframe;
mod landmarks;
mod network;
mod networks;
mod pose;
mod search;
mod sitter;
mod snapshot;
mod tracker;
mod zoom;

pub use detect::FaceBox;
pub use eye_model::EyeModel;
pub use eye_view::{EyeView, Side};
pub use frame::{Frame, Packing, Plane, YuvRange};
pub use landmarks::{EyeLandmarks, Landmarks};
pub use networks::{Bundle, InvalidBundle, Networks};
pub use tracker::Tracker;

/// Pixels of the camera's image from its top left corner, so a pixel's centre is at a half.
pub type Point = nalgebra::Vector2<f32>;
