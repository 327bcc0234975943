//! The demo study: its stimuli, and simulated participants who take it. No I/O.

pub mod meadow;
mod participant;
mod script;
pub mod shop;
mod study;

pub use participant::Participant;
pub use script::Script;
pub use study::{PARTICIPANTS, Uploads, areas, design, settings};
