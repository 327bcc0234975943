//! What draws the eye in a stimulus, worked out without anybody's eyes.

mod content;
mod gabor;
pub mod gbvs;
mod layout;

pub use content::{ContentFrame, ContentMaps, Face};
pub use layout::{BoxKind, LayoutBox};

pub use crate::grid::Grid;
