//! Takes a web page from its camera to a stream of eye samples.
//!
//! [`Tracker::load`] starts the worker and downloads the networks, [`Camera::open`] asks for the
//! camera, and [`Tracker::start`] joins the two until the [`Tracking`] is dropped.

mod camera;
mod capture;
mod download;
mod error;
pub mod message;
mod tracking;
mod worker;

pub use camera::{Camera, CameraInfo};
pub use error::Error;
pub use tacit_gaze::framing::{Advice, FaceFraming, Framing};
pub use tracking::{Event, Tracking};
pub use worker::Tracker;

fn window() -> Result<web_sys::Window, Error> {
    web_sys::window().ok_or(Error::Unsupported)
}
