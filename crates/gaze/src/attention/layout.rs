//! A web page as boxes.

use serde::{Deserialize, Serialize};

use crate::geometry::StimulusPoint;

/// A visible element, in fractions of the whole page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayoutBox {
    /// Names the same element in every participant's layout of the page.
    pub id: u32,
    pub kind: BoxKind,
    pub top_left: StimulusPoint,
    pub bottom_right: StimulusPoint,
    /// Whether it stays put while the page scrolls; its corners are then fractions of the screen.
    pub fixed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum BoxKind {
    Heading,
    Text,
    /// A picture, a video or a canvas.
    Image,
    /// A link, a button or a field.
    Control,
    /// Holds other elements, and draws no fixations itself.
    Container,
}
