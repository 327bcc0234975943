//! The demo studies: their stimuli, and simulated participants who take them. No I/O.

pub mod meadow;
mod participant;
mod script;
pub mod shop;
mod study;
pub mod visual_world;

pub use participant::Participant;
pub use script::Script;
pub use study::{PARTICIPANTS, Uploads, areas, design, settings};
