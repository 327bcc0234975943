//! Carries what a network found through the next frames, while little moves.
//!
//! The networks take a hundred times as long as following a patch of the picture does, and their
//! results are no steadier. So they run when something has moved too far or changed its look, and
//! otherwise a few times a second, which keeps small errors from adding up.

mod eye;
mod face;
mod patch;

pub use eye::EyeAnchor;
pub use face::FaceAnchor;

const MOST_AGE_MS: f64 = 250.0;

fn is_recent(anchor_ms: f64, time_ms: f64) -> bool {
    (0.0..MOST_AGE_MS).contains(&(time_ms - anchor_ms))
}
