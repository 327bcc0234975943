//! What is under a point of a web page.

use tacit_gaze::attention::LayoutBox;
use tacit_gaze::geometry::{ScreenPx, ScreenRect, StimulusPoint};
use tacit_protocol::page::{Element, View};

/// The elements that are seen at a point, innermost first.
pub fn elements_at<'a>(view: &View, elements: &'a [Element], point: ScreenPx) -> Vec<&'a Element> {
    if !view.viewport.contains(point) {
        return Vec::new();
    }
    let mut hit: Vec<_> =
        elements.iter().rev().filter(|each| view.element_rect(each).contains(point)).collect();
    if hit.iter().any(|element| element.fixed) {
        hit.retain(|element| element.fixed);
    }
    hit.sort_by(|a, b| (a.width * a.height).total_cmp(&(b.width * b.height)));
    hit
}

/// An element as a calibrator takes it.
pub fn layout_box(view: &View, element: &Element, screen: &ScreenRect) -> LayoutBox {
    let frame = if element.fixed { *screen } else { view.page_rect() };
    let rect = view.element_rect(element);
    let corner =
        |x, y| frame.stimulus_from_screen(rect.screen_from_stimulus(StimulusPoint { x, y }));
    LayoutBox {
        kind: element.kind,
        top_left: corner(0.0, 0.0),
        bottom_right: corner(1.0, 1.0),
        fixed: element.fixed,
    }
}

#[cfg(test)]
mod tests {
    use tacit_gaze::attention::BoxKind;
    use tacit_gaze::geometry::PagePx;

    use super::*;

    fn element(selector: &str, top: f32, height: f32, fixed: bool) -> Element {
        let (selector, label, kind) = (selector.into(), String::new(), BoxKind::Text);
        Element { selector, label, kind, left: 0.0, top, width: 500.0, height, fixed }
    }

    #[test]
    fn a_fixed_header_covers_what_scrolls_beneath_it() {
        let view = View {
            viewport: ScreenRect { left: 100.0, top: 50.0, width: 1000.0, height: 600.0 },
            scale: 2.0,
            scroll: PagePx::new(0.0, 3000.0),
            page_width: 500.0,
            page_height: 4000.0,
        };
        let elements = [
            element("main", 0.0, 4000.0, false),
            element("#price", 3000.0, 200.0, false),
            element("header", 0.0, 40.0, true),
        ];
        let seen = |y| -> Vec<_> {
            let hit = elements_at(&view, &elements, ScreenPx::new(300.0, y));
            hit.iter().map(|element| element.selector.as_str()).collect()
        };
        assert_eq!(view.page_from_screen(ScreenPx::new(300.0, 250.0)), PagePx::new(100.0, 3100.0));
        assert_eq!(seen(250.0), ["#price", "main"]);
        assert_eq!(seen(100.0), ["header"]);
        assert!(seen(20.0).is_empty());
    }
}
