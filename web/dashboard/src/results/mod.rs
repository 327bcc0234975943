//! A study's results: its quality, gaze, areas of interest (AOIs), analysis settings and exports.

pub mod answers;
pub mod areas;
mod estimates;
mod exclusions;
pub mod experiment;
pub mod exports;
pub mod gaze;
pub mod overview;
pub mod quality;
pub mod settings;
pub mod status;
mod surfaces;
pub mod tags;
mod trials;
