//! Painted layouts are also tested from real pages, in the server's tests of sites.

use tacit_gaze::geometry::PagePx;

use super::*;

const VIEW: View = View {
    viewport: ScreenRect { left: 100.0, top: 50.0, width: 1000.0, height: 600.0 },
    scale: 2.0,
    scroll: PagePx::new(0.0, 3000.0),
    page_width: 500.0,
    page_height: 4000.0,
};

fn element(selector: &str, kind: BoxKind, top: f32, height: f32, fixed: bool) -> Element {
    let (selector, label) = (selector.into(), String::new());
    Element { selector, label, kind, left: 0.0, top, width: 500.0, height, fixed }
}

fn price() -> Element {
    element("#price", BoxKind::Text, 3000.0, 200.0, false)
}

fn whole_window(selector: &str, kind: BoxKind) -> Element {
    element(selector, kind, 0.0, 300.0, true)
}

fn unpainted(elements: &[Element]) -> Layout {
    Layout { elements: elements.to_vec(), paint: Vec::new() }
}

/// No element holds another.
fn painted(elements: &[(Element, Fill)]) -> Layout {
    let paint = elements.iter().zip(0..).map(|(&(_, fill), at)| Paint {
        fill,
        may_overlap: true,
        first: at,
        last: at,
    });
    Layout {
        elements: elements.iter().map(|each| each.0.clone()).collect(),
        paint: paint.collect(),
    }
}

fn seen(layout: &Layout, y: f64) -> Vec<&str> {
    let hit = elements_at(&VIEW, layout, ScreenPx::new(300.0, y));
    hit.iter().map(|element| element.selector.as_str()).collect()
}

fn boxes(layout: &Layout) -> Vec<BoxKind> {
    layout_boxes(&VIEW, layout, &VIEW.viewport).iter().map(|each| each.kind).collect()
}

#[test]
fn without_paint_a_fixed_header_covers_what_scrolls_beneath_it() {
    let layout = unpainted(&[
        element("main", BoxKind::Container, 0.0, 4000.0, false),
        price(),
        element("header", BoxKind::Container, 0.0, 40.0, true),
    ]);
    assert_eq!(VIEW.page_from_screen(ScreenPx::new(300.0, 250.0)), PagePx::new(100.0, 3100.0));
    assert_eq!(seen(&layout, 250.0), ["#price", "main"]);
    assert_eq!(seen(&layout, 100.0), ["header"]);
    assert!(seen(&layout, 20.0).is_empty());
}

#[test]
fn without_paint_a_backdrop_takes_nothing_from_the_content() {
    for (kind, beside) in [(BoxKind::Container, &[][..]), (BoxKind::Image, &["#back"][..])] {
        let backdrop = whole_window("#back", kind);
        for layout in [[backdrop.clone(), price()], [price(), backdrop.clone()]] {
            let layout = unpainted(&layout);
            assert_eq!(seen(&layout, 250.0), ["#price"]);
            assert_eq!(seen(&layout, 600.0), beside);
            assert_eq!(boxes(&layout), [BoxKind::Text]);
        }
    }
}

#[test]
fn without_paint_a_menu_over_the_whole_window_still_covers_it() {
    let link = element("#menu > a", BoxKind::Control, 0.0, 20.0, true);
    let layout = unpainted(&[price(), whole_window("#menu", BoxKind::Container), link]);
    assert_eq!(seen(&layout, 250.0), ["#menu"]);
}

#[test]
fn a_picture_over_the_whole_window_counts_by_its_place_in_the_paint_order() {
    let (picture, price) = (whole_window("img", BoxKind::Image), (price(), Fill::Partial));
    let behind = painted(&[(picture.clone(), Fill::Solid), price.clone()]);
    assert_eq!((seen(&behind, 250.0), boxes(&behind)), (vec!["#price"], vec![BoxKind::Text]));
    let over = painted(&[price.clone(), (picture.clone(), Fill::Solid)]);
    assert_eq!((seen(&over, 250.0), boxes(&over)), (vec!["img"], vec![BoxKind::Image]));
    let clear = painted(&[price, (picture, Fill::None)]);
    assert_eq!((seen(&clear, 250.0), boxes(&clear)), (vec!["#price"], vec![BoxKind::Text]));
}
