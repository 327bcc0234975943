//! What is seen at a point of a web page, and what a calibrator is told of the page.

use tacit_gaze::attention::{BoxKind, LayoutBox};
use tacit_gaze::geometry::{ScreenPx, ScreenRect, StimulusPoint};
use tacit_protocol::page::{Element, Fill, Paint, View};
use tacit_protocol::timeline::Layout;

/// The share of the window's width and height from which an element fills it.
const WHOLE_WINDOW: f64 = 0.9;
/// No real page stacks more at one point. It bounds the work that a made-up layout can cause.
const MAX_DEPTH: usize = 64;

/// The elements that are seen at a point: the topmost first, then those that hold it or show
/// through it.
pub fn elements_at<'a>(view: &View, layout: &'a Layout, point: ScreenPx) -> Vec<&'a Element> {
    if !view.viewport.contains(point) {
        return Vec::new();
    }
    let page = Page { view, elements: &layout.elements, paint: &layout.paint };
    let is_hit = |&index: &usize| view.element_rect(&page.elements[index]).contains(point);
    let mut stack: Vec<_> = (0..page.elements.len()).rev().filter(is_hit).take(MAX_DEPTH).collect();
    let mut backdrops: Vec<_> = stack.iter().copied().filter(|&at| page.is_backdrop(at)).collect();
    // Nothing is seen through a solid backdrop, such as the shade behind a dialog.
    if let Some(&cover) = backdrops.iter().find(|&&at| page.fill(at) == Some(Fill::Solid)) {
        stack.retain(|&at| at > cover);
    }
    stack.retain(|at| !backdrops.contains(at));
    let mut seen = if page.paint.is_empty() { page.guess(stack) } else { page.look_down(&stack) };
    if seen.is_empty() {
        // A plain backdrop is the page's background. A picture is something to look at.
        backdrops.retain(|&at| {
            page.elements[at].kind == BoxKind::Image && page.fill(at) != Some(Fill::None)
        });
        seen.extend(backdrops.first());
    }
    seen.into_iter().map(|index| &layout.elements[index]).collect()
}

/// Whether an element stays put over the whole window, and so says nothing of where in the page a
/// point lies.
pub fn fills_window(view: &View, element: &Element) -> bool {
    let share = |start: f32, side: f32, window: f64| {
        let window = window / view.scale;
        (f64::from(start + side).min(window) - f64::from(start).max(0.0)) / window
    };
    element.fixed
        && share(element.left, element.width, view.viewport.width) >= WHOLE_WINDOW
        && share(element.top, element.height, view.viewport.height) >= WHOLE_WINDOW
}

/// The elements that can draw looks, as a calibrator takes them.
pub fn layout_boxes(view: &View, layout: &Layout, screen: &ScreenRect) -> Vec<LayoutBox> {
    let page = Page { view, elements: &layout.elements, paint: &layout.paint };
    let shown = (0..page.elements.len()).filter(|&at| !page.is_backdrop(at) && !page.is_hidden(at));
    shown.map(|index| layout_box(view, &page.elements[index], screen)).collect()
}

fn layout_box(view: &View, element: &Element, screen: &ScreenRect) -> LayoutBox {
    let frame = if element.fixed { *screen } else { view.page_rect() };
    let rect = view.element_rect(element);
    let corner =
        |x, y| frame.stimulus_from_screen(rect.screen_from_stimulus(StimulusPoint { x, y }));
    LayoutBox {
        id: crc32fast::hash(element.selector.as_bytes()),
        kind: element.kind,
        top_left: corner(0.0, 0.0),
        bottom_right: corner(1.0, 1.0),
        fixed: element.fixed,
    }
}

/// A layout in a view. Elements go by their index, which rises towards the viewer if there is
/// `paint`.
struct Page<'a> {
    view: &'a View,
    elements: &'a [Element],
    paint: &'a [Paint],
}

impl Page<'_> {
    fn fill(&self, index: usize) -> Option<Fill> {
        self.paint.get(index).map(|paint| paint.fill)
    }

    fn holds(&self, outer: usize, inner: usize) -> bool {
        self.paint.get(outer).zip(self.paint.get(inner)).is_some_and(|(a, b)| a.holds(b))
    }

    fn encloses(&self, outer: usize, inner: usize) -> bool {
        let [a, b] = [outer, inner].map(|index| self.view.element_rect(&self.elements[index]));
        a.contains(ScreenPx::new(b.left + 1.0, b.top + 1.0))
            && a.contains(ScreenPx::new(b.left + b.width - 1.0, b.top + b.height - 1.0))
    }

    /// Whether there is content that scrolls, at this index or above.
    fn scrolls_from(&self, index: usize) -> bool {
        self.elements[index..].iter().any(|each| !each.fixed && each.kind != BoxKind::Container)
    }

    /// Whether an element fills the window and the page's content is seen all the same.
    fn is_backdrop(&self, index: usize) -> bool {
        let element = &self.elements[index];
        // Without paint, a control within it is the only sign of a menu or a dialog.
        let is_its_control = |inner: &Element| {
            let rest = inner.selector.strip_prefix(&element.selector);
            inner.kind == BoxKind::Control && rest.is_some_and(|rest| rest.starts_with(" > "))
        };
        fills_window(self.view, element)
            && match self.fill(index) {
                Some(Fill::None) => self.scrolls_from(0),
                Some(_) => self.scrolls_from(index),
                None => self.scrolls_from(0) && !self.elements.iter().any(is_its_control),
            }
    }

    /// Whether another element hides all of it, however the page is scrolled.
    fn is_hidden(&self, index: usize) -> bool {
        (index + 1..self.paint.len()).any(|above| {
            let (element, cover) = (&self.elements[index], &self.elements[above]);
            self.fill(above) == Some(Fill::Solid)
                && !self.holds(index, above)
                && (fills_window(self.view, cover)
                    || (cover.fixed == element.fixed && self.encloses(above, index)))
        })
    }

    /// What is seen of the elements at a point, which are listed from the front.
    fn look_down(&self, stack: &[usize]) -> Vec<usize> {
        let cover = stack.iter().position(|&index| self.fill(index) == Some(Fill::Solid));
        let (open, covered) = stack.split_at(cover.map_or(stack.len(), |depth| depth + 1));
        let mut seen = Vec::new();
        // A dialog is no part of the element that scrolls by behind it, even if it is its child.
        let holds_any = |outer: usize, seen: &[usize]| {
            let moves_with =
                |inner: usize| self.elements[outer].fixed || !self.elements[inner].fixed;
            seen.iter().any(|&inner| self.holds(outer, inner) && moves_with(inner))
        };
        for (depth, &index) in open.iter().enumerate() {
            if holds_any(index, &seen) || !self.is_overlay(index, &open[depth + 1..]) {
                seen.push(index);
            }
        }
        for &index in covered {
            if holds_any(index, &seen) {
                seen.push(index);
            }
        }
        seen
    }

    /// Whether an element paints nothing and lies over others' content. The blank space of a card,
    /// which lies only over its ancestors and its background, is the card's.
    fn is_overlay(&self, index: usize, beneath: &[usize]) -> bool {
        let is_foreign = |&other: &usize| {
            let is_background = (self.elements[other].fixed && !self.elements[index].fixed)
                || (self.encloses(other, index) && !self.encloses(index, other));
            !is_background && !self.holds(other, index) && !self.holds(index, other)
        };
        let is_fixed_ground =
            |&other: &usize| self.elements[other].fixed && self.fill(other) == Some(Fill::Solid);
        let floats_over_page = || {
            self.elements[index].fixed
                && !beneath.iter().any(is_fixed_ground)
                && self.scrolls_from(0)
        };
        self.paint.get(index).is_some_and(|paint| paint.fill == Fill::None && paint.may_overlap)
            && (beneath.iter().any(is_foreign) || floats_over_page())
    }

    /// Without paint, fixed elements are taken to cover the rest, and the smallest to be on top.
    fn guess(&self, mut stack: Vec<usize>) -> Vec<usize> {
        if stack.iter().any(|&index| self.elements[index].fixed) {
            stack.retain(|&index| self.elements[index].fixed);
        }
        let area = |index: usize| self.elements[index].width * self.elements[index].height;
        stack.sort_by(|&a, &b| area(a).total_cmp(&area(b)));
        stack
    }
}

#[cfg(test)]
mod tests;
