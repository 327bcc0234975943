//! The pages before, between and after the steps.

pub mod camera_check;
pub mod computer;
pub mod consent;
pub mod ending;
mod eyes;
mod live_gaze;
pub mod ready;
pub mod screen_size;
pub mod withdrawal;
