//! Where people are likely to look, worked out from a stimulus alone.

mod content;
mod grid;
mod layout;

pub use content::{ContentFrame, ContentMaps, Face};
pub use grid::Grid;
pub use layout::{BoxKind, LayoutBox};
