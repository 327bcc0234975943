//! Where people are likely to look, worked out without this person's eyes.

mod canvas;
mod content;
mod gabor;
pub mod gbvs;
mod grid;
mod layout;
mod looks;
mod prior;

pub use content::{ContentFrame, ContentMaps, Face};
pub use grid::Grid;
pub use layout::{BoxKind, LayoutBox};
pub use prior::{Cue, Prior};
