//! What the script inside a studied website tells the page that frames it, as JSON text.

use serde::{Deserialize, Serialize};

use crate::page::Element;

/// Lengths are in the site's CSS pixels. The framing page adds the time and the frame's place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SiteMessage {
    /// A page has loaded, or its address has changed. A `layout` and a `view` follow.
    Page {
        url: String,
    },
    /// On loading, scrolling and resizing.
    View {
        scroll_x: f64,
        scroll_y: f64,
        page_width: f64,
        page_height: f64,
    },
    Layout {
        elements: Vec<Element>,
    },
    /// A mouse button went down, this far from the frame's top left corner.
    Press {
        x: f64,
        y: f64,
    },
    /// A file did not load, or a script failed. It is for previews, and is never stored.
    Fault {
        text: String,
    },
    /// The page is going away.
    Leave,
}
