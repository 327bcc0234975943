//! What the script inside a studied website and the page that frames it tell each other, as JSON
//! text.

use serde::{Deserialize, Serialize};

use crate::page::{Element, Paint};

/// A message, with what the script says of every one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteReport {
    /// When it became true, on the system's clock. A layout may be measured some time later.
    pub unix_ms: f64,
    /// Whether the script had its [`Briefing`]. If not, the message may hold any of the site's words.
    pub briefed: bool,
    #[serde(flatten)]
    pub message: SiteMessage,
}

/// Lengths are in the site's CSS pixels. The framing page adds the frame's place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SiteMessage {
    /// The script has started in a new page, and asks for its [`Briefing`].
    Hello,
    /// A page has loaded, or its address has changed. A `layout` and a `view` follow.
    Page { url: String },
    /// On loading, scrolling and resizing.
    View { scroll_x: f64, scroll_y: f64, page_width: f64, page_height: f64 },
    /// From the back to the front.
    Layout { elements: Vec<Element>, paint: Vec<Paint> },
    /// A mouse button went down, this far from the frame's top left corner. The layout and the view
    /// that it met come before it.
    Press { x: f64, y: f64 },
    /// The hashes of terms that the script has newly found to be the site's own.
    Terms { hashes: Vec<u32> },
    /// A file did not load, or a script failed. It is for previews, and is never stored.
    Fault { text: String },
    /// The page is going away.
    Leave,
}

/// Tells the script what it may report, and has it report the page afresh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    /// Hashes of [`crate::site_terms`] that are the site's own.
    pub known: Vec<u32>,
    /// Whether all other terms are to be withheld.
    pub only_known: bool,
    /// Whether to send [`SiteMessage::Terms`].
    pub list_terms: bool,
}

impl Briefing {
    /// A preview finds out what is the site's own, and a participant reports nothing else.
    pub fn for_live_site(known: &[u32], is_preview: bool) -> Self {
        Self { known: known.to_vec(), only_known: !is_preview, list_terms: is_preview }
    }
}
