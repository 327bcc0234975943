//! A study's results: its quality, gaze, areas of interest (AOIs), analysis settings and exports.

pub mod areas;
mod exclusions;
pub mod exports;
pub mod gaze;
pub mod overview;
pub mod quality;
pub mod settings;
pub mod status;
mod surfaces;
mod trials;
