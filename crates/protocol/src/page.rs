//! A web page on the screen: where it is scrolled to, and what is on it.

use serde::{Deserialize, Serialize};
use tacit_gaze::attention::BoxKind;
use tacit_gaze::geometry::{PagePx, ScreenPx, ScreenRect};

use crate::limits::{is_area, is_size};

/// Which part of a page is showing, and where.
#[derive(Clone, Debug, PartialEq, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = PageView))]
pub struct View {
    /// The page's window on the screen.
    pub viewport: ScreenRect,
    /// Screen pixels to one of the page's CSS pixels.
    pub scale: f64,
    /// The point of the page at the window's top left corner.
    pub scroll: PagePx,
    /// The whole page, in CSS pixels.
    pub page_width: f64,
    pub page_height: f64,
}

/// A visible element, in CSS pixels from the page's top left corner, or the window's if `fixed`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = PageElement))]
pub struct Element {
    /// A CSS selector that names the same element for every participant.
    pub selector: String,
    /// A few words of the page's own text. Never anything that was typed.
    pub label: String,
    pub kind: BoxKind,
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
    /// Whether it stays put while the page scrolls.
    pub fixed: bool,
}

/// How an element is drawn, and which others lie within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = PagePaint))]
pub struct Paint {
    pub fill: Fill,
    /// Whether its box may reach over its neighbours, as those of overlays and of phrases do.
    pub may_overlap: bool,
    /// Its number in the document's order.
    pub first: u32,
    /// The number of the last element within it, or else its own.
    pub last: u32,
}

/// How much of its box an element paints itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "schema", schema(as = PageFill))]
#[serde(rename_all = "snake_case")]
pub enum Fill {
    /// Nothing, or only a faint tint.
    None,
    /// Text or a drawing, around which the things behind it are seen.
    Partial,
    /// It hides what is behind it.
    Solid,
}

impl Paint {
    /// Whether the other element lies within this one in the document.
    pub fn holds(&self, other: &Self) -> bool {
        self.first < other.first && other.first <= self.last
    }
}

impl View {
    pub fn page_from_screen(&self, point: ScreenPx) -> PagePx {
        PagePx::new(
            self.scroll.x + (point.x - self.viewport.left) / self.scale,
            self.scroll.y + (point.y - self.viewport.top) / self.scale,
        )
    }

    pub fn screen_from_page(&self, point: PagePx) -> ScreenPx {
        ScreenPx::new(
            self.viewport.left + (point.x - self.scroll.x) * self.scale,
            self.viewport.top + (point.y - self.scroll.y) * self.scale,
        )
    }

    /// The whole page, most of which is off the screen.
    pub fn page_rect(&self) -> ScreenRect {
        self.rect(PagePx::default(), self.page_width, self.page_height)
    }

    pub fn element_rect(&self, element: &Element) -> ScreenRect {
        let origin = if element.fixed { self.scroll } else { PagePx::default() };
        let corner =
            PagePx::new(origin.x + f64::from(element.left), origin.y + f64::from(element.top));
        self.rect(corner, element.width.into(), element.height.into())
    }

    fn rect(&self, corner: PagePx, width: f64, height: f64) -> ScreenRect {
        let ScreenPx { x: left, y: top } = self.screen_from_page(corner);
        ScreenRect { left, top, width: width * self.scale, height: height * self.scale }
    }

    pub(crate) fn is_possible(&self) -> bool {
        is_area(&self.viewport)
            && (0.01..=100.0).contains(&self.scale)
            && is_area(&self.page_rect())
            && is_size(self.scroll.x)
            && is_size(self.scroll.y)
    }
}

impl Element {
    pub(crate) fn is_possible(&self) -> bool {
        [self.left, self.top, self.width, self.height].into_iter().all(|size| is_size(size.into()))
    }
}
