//! The app in which a participant takes a study.
//!
//! [`visit::run`] is the whole flow, as one async function. A page shows for as long as the value
//! that stands for it lives, and so does the camera: leaving a scope early cleans up.

mod api;
mod browser;
mod camera;
mod display;
mod link;
mod lookout;
mod own_gaze;
mod pages;
mod pause;
mod preload;
mod presenter;
mod recording_phase;
mod slumber;
mod sound;
mod steps;
mod storage;
mod stream;
mod texts;
mod trouble;
mod ui;
mod visit;
mod withdrawals;

fn main() {
    console_error_panic_hook::set_once();
    wasm_bindgen_futures::spawn_local(visit::run());
}
