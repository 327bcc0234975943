//! The warm-up: a firefly on a known path, under a sky that passes from night to day.

pub mod light_lag;
mod path;
pub mod progress;
pub mod refresh;
pub mod sky;

pub use path::{DURATION_MS, LEG_MS, position};

/// It lasts until the person has followed it well enough, within these times.
pub const SHORTEST_MS: f64 = 10.0 * LEG_MS;
pub const LONGEST_MS: f64 = 32.0 * LEG_MS;
