//! One person's gaze in the form in which others' fits can use it. A page is laid out anew for
//! each person, so gaze on it is shared by element.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tacit_gaze::attention::{BoxKind, LayoutBox};
use tacit_gaze::geometry::{ScreenPx, ScreenRect, StimulusPoint};
use tacit_gaze::viewing::{Content, StimulusFixation};

/// Gaze further than this from every element of a page belongs to none.
const REACH_PX: f64 = 100.0;

/// Stored without its fields' names, so their order and types are fixed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedFixation {
    /// On a page, the [`LayoutBox::id`] of the element whose fractions `point` is in. Otherwise 0.
    pub element: u32,
    pub start_ms: f64,
    pub duration_ms: f64,
    pub point: StimulusPoint,
}

/// Turns one person's gaze on a stimulus into shared fixations, and others' back.
pub(crate) struct Anchors {
    /// Where the stimulus is when first shown.
    rect: ScreenRect,
    /// A page's elements that scroll with it, by their ids.
    elements: Option<HashMap<u32, ScreenRect>>,
}

impl Anchors {
    pub fn new(content: &Content, rect: ScreenRect) -> Self {
        let placed = |each: &LayoutBox| {
            let [from, to] =
                [each.top_left, each.bottom_right].map(|corner| rect.screen_from_stimulus(corner));
            let (width, height) = (to.x - from.x, to.y - from.y);
            let holds = !each.fixed && each.kind != BoxKind::Container && width.min(height) >= 1.0;
            holds.then_some((each.id, ScreenRect { left: from.x, top: from.y, width, height }))
        };
        let elements = match content {
            Content::Layout(boxes) => Some(boxes.iter().filter_map(placed).collect()),
            _ => None,
        };
        Self { rect, elements }
    }

    /// On a page, gaze goes with the nearest element, and with the smallest of those that hold it.
    pub fn share(&self, fixation: &StimulusFixation) -> Option<SharedFixation> {
        let StimulusFixation { start_ms, duration_ms, point, .. } = *fixation;
        let whole = SharedFixation { element: 0, start_ms, duration_ms, point };
        let Some(elements) = &self.elements else { return Some(whole) };
        let at = self.rect.screen_from_stimulus(point);
        let ranked = elements.iter().map(|(&id, rect)| {
            let nearest = ScreenPx::new(
                at.x.clamp(rect.left, rect.left + rect.width),
                at.y.clamp(rect.top, rect.top + rect.height),
            );
            (nearest.distance(at), rect.width * rect.height, id)
        });
        let (.., element) = ranked
            .filter(|&(distance, ..)| distance <= REACH_PX)
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)))?;
        let point = elements[&element].stimulus_from_screen(at);
        Some(SharedFixation { element, point, ..whole })
    }

    /// Those of a viewer's fixations that begin `during` some time and have a place in this layout.
    pub fn place<'a>(
        &'a self,
        viewer: u32,
        shared: &'a [SharedFixation],
        during: Range<f64>,
    ) -> impl Iterator<Item = StimulusFixation> + 'a {
        shared.iter().filter_map(
            move |&SharedFixation { element, start_ms, duration_ms, point }| {
                let point = match &self.elements {
                    None => point,
                    Some(_) if !during.contains(&start_ms) => return None,
                    Some(elements) => self
                        .rect
                        .stimulus_from_screen(elements.get(&element)?.screen_from_stimulus(point)),
                };
                Some(StimulusFixation { viewer, start_ms, duration_ms, point })
            },
        )
    }
}
