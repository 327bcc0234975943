//! A web shop whose cards stand in two columns or in three, by the window's width.

use tacit_gaze::attention::BoxKind;
use tacit_gaze::geometry::{PagePx, ScreenRect};
use tacit_gaze::measures::{Area, Region};
use tacit_protocol::page::{Element, View};

pub const HTML: &str = include_str!("shop.html");
pub const PRODUCTS: [&str; 6] = ["Apples", "Honey", "Plums", "Cheese", "Wool", "Cabbage"];

const TOP: f32 = 184.0;
const MARGIN: f32 = 40.0;
const GAP: f32 = 24.0;
const CARD_HEIGHT: f32 = 400.0;

fn selector(name: &str) -> String {
    format!("#{}", name.to_lowercase())
}

/// The page, scrolled to its top, and its elements: the cards, then the title and the header.
pub fn layout(viewport: ScreenRect) -> (View, Vec<Element>) {
    let (page_width, columns) =
        (viewport.width as f32, if viewport.width >= 1400.0 { 3 } else { 2 });
    let element = |name: &str, kind, [left, top, width, height]: [f32; 4]| {
        let (selector, label, fixed) = (selector(name), name.to_owned(), name == "Header");
        Element { selector, label, kind, left, top, width, height, fixed }
    };
    let pitch = (page_width - 2.0 * MARGIN + GAP) / columns as f32;
    let card = |(index, name): (usize, &&str)| {
        let (column, row) = ((index % columns) as f32, (index / columns) as f32);
        let (left, top) = (MARGIN + column * pitch, TOP + row * (CARD_HEIGHT + GAP));
        element(name, BoxKind::Image, [left, top, pitch - GAP, CARD_HEIGHT])
    };
    let mut elements: Vec<Element> = PRODUCTS.iter().enumerate().map(card).collect();
    let page_height = (elements[PRODUCTS.len() - 1].top + CARD_HEIGHT + MARGIN).into();
    elements.push(element("Title", BoxKind::Heading, [MARGIN, 104.0, 520.0, 50.0]));
    elements.push(element("Header", BoxKind::Container, [0.0, 0.0, page_width, 64.0]));
    let view = View {
        viewport,
        scale: 1.0,
        scroll: PagePx::default(),
        page_width: viewport.width,
        page_height,
    };
    (view, elements)
}

pub fn areas() -> Vec<Area> {
    let area = |name: &str| Area {
        name: name.to_owned(),
        region: Region::Element { selector: selector(name) },
    };
    ["Apples", "Honey", "Wool"].map(area).to_vec()
}
