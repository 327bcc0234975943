//! The tables of an export.

mod features;
mod gaze;
mod sessions;
mod trials;

pub use features::FEATURES;
pub use gaze::{FIXATIONS, GAZE, frames_in_order};
pub use sessions::{ANSWERS, QUALITY, RECRUITMENT};
pub use trials::AREAS;

use crate::table::Kind;

type Described = (&'static str, Kind, &'static str);

const TRIAL: Described = ("trial", Kind::Text, "The id of the study's step.");
const STIMULUS: Described =
    ("stimulus", Kind::Text, "The id of the video or picture, the page's address, or warm-up.");
