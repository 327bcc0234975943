//! Puts a session's gaze on the surface that was showing.

use std::collections::{BTreeSet, HashMap, HashSet};

use tacit_gaze::geometry::{ScreenPx, ScreenRect};
use tacit_gaze::measures::{Fixation, FixationFilter, GazeSample, during};
use tacit_protocol::analysis::ScrollKey;
use tacit_protocol::page::Element;
use tacit_protocol::timeline::{MediaSpan, PageSpan, Timeline, TrialSpan};

use crate::fingerprint;
use crate::surface::{Source, StimulusSurface};
use crate::trial::{
    Place, PlacedFixation, PlacedSample, SKIPPED, Scanpath, Status, Track, data_loss,
};

/// Spans this close together are one stretch of viewing, which a fixation can last through.
pub(crate) const SEAM_MS: f64 = 50.0;
/// A longer time without any tracked frame is a loss, and not just a low rate.
const SILENCE_MS: f64 = 1_000.0;

/// A stretch in which a surface showed in one place.
#[derive(Clone, Copy)]
pub(crate) struct Span<'a> {
    pub start_ms: f64,
    pub end_ms: f64,
    /// The surface's clock at the start.
    clock_ms: f64,
    /// The whole surface on the screen.
    rect: ScreenRect,
    page: Option<&'a PageSpan>,
}

impl<'a> Span<'a> {
    pub fn media(span: &MediaSpan) -> Self {
        let MediaSpan { start_ms, end_ms, media_start_ms: clock_ms, rect, .. } = *span;
        Self { start_ms, end_ms, clock_ms, rect, page: None }
    }

    pub fn trial(span: &TrialSpan) -> Self {
        Self {
            start_ms: span.start_ms,
            end_ms: span.end_ms,
            clock_ms: 0.0,
            rect: span.rect,
            page: None,
        }
    }

    pub fn page(page: &'a PageSpan) -> Self {
        let (start_ms, end_ms, rect) = (page.start_ms, page.end_ms, page.view.page_rect());
        Self { start_ms, end_ms, clock_ms: 0.0, rect, page: Some(page) }
    }

    fn clock(&self, time_ms: f64) -> f64 {
        self.clock_ms + time_ms - self.start_ms
    }
}

pub(crate) struct Placer<'a> {
    timeline: &'a Timeline,
    surface: &'a StimulusSurface,
    reference: HashMap<&'a str, &'a Element>,
    named: BTreeSet<&'a str>,
}

/// Wild gaze stays finite, so that it can be sent as JSON.
fn narrow(x: f64, y: f64) -> [f32; 2] {
    [x, y].map(|at| at.clamp(-1e9, 1e9) as f32)
}

pub(crate) fn unplaced(sample: &GazeSample) -> PlacedSample {
    PlacedSample {
        time_ms: sample.time_ms,
        status: sample.gaze.into(),
        screen_px: sample.gaze.point().map(|point| narrow(point.x, point.y)),
        surface_ms: None,
        place: Place::default(),
    }
}

/// The share of frames without gaze, and with it the time in which the camera sent none at all.
pub(crate) fn trial_loss(spans: &[Span], frames: &[PlacedSample]) -> Option<f64> {
    let (mut shown_ms, mut silent_ms) = (0.0, 0.0);
    for stretch in spans.chunk_by(|a, b| b.start_ms - a.end_ms < SEAM_MS) {
        let (start_ms, end_ms) = (stretch.first()?.start_ms, stretch.last()?.end_ms);
        let own = frames[frames.partition_point(|frame| frame.time_ms < start_ms)..].iter();
        let own = own.take_while(|frame| frame.time_ms < end_ms);
        let tracked = own.filter(|frame| frame.status != Status::Gap(SKIPPED));
        let mut last_ms = start_ms;
        for time_ms in tracked.map(|frame| frame.time_ms).chain([end_ms]) {
            silent_ms += if time_ms - last_ms > SILENCE_MS { time_ms - last_ms } else { 0.0 };
            last_ms = time_ms;
        }
        shown_ms += end_ms - start_ms;
    }
    let silent = silent_ms / shown_ms;
    match data_loss(frames.iter().map(|frame| frame.status)) {
        Some(loss) => Some(loss + (1.0 - loss) * silent),
        None => (silent > 0.0).then_some(1.0),
    }
}

impl<'a> Placer<'a> {
    pub fn new(timeline: &'a Timeline, surface: &'a StimulusSurface) -> Self {
        let reference = surface.elements.iter().map(|element| (element.selector.as_str(), element));
        Self { timeline, surface, reference: reference.collect(), named: BTreeSet::new() }
    }

    /// `spans` are in order of time. `degree_px` is one degree across and down the screen.
    pub fn trial(
        mut self,
        mut spans: Vec<Span<'a>>,
        samples: &[GazeSample],
        filter: &FixationFilter,
        degree_px: [f64; 2],
    ) -> Option<(Scanpath, Track)> {
        let mut spent_ms = 0.0;
        for span in spans.iter_mut().filter(|span| span.page.is_some()) {
            span.clock_ms = spent_ms;
            spent_ms += span.end_ms - span.start_ms;
        }
        let (mut frames, mut fixations) = (Vec::new(), Vec::new());
        for span in &spans {
            for sample in during(samples, span.start_ms, span.end_ms) {
                let place = sample.gaze.point().map(|point| self.place(span, point).0);
                let surface_ms = Some(span.clock(sample.time_ms) as f32);
                frames.push(PlacedSample {
                    surface_ms,
                    place: place.unwrap_or_default(),
                    ..unplaced(sample)
                });
            }
        }
        for stretch in spans.chunk_by(|a, b| b.start_ms - a.end_ms < SEAM_MS) {
            let seen = during(samples, stretch.first()?.start_ms, stretch.last()?.end_ms);
            fixations
                .extend(filter.fixations(seen).into_iter().map(|at| self.fixation(stretch, at)));
        }

        let mut layouts = HashSet::new();
        let pages =
            spans.iter().filter_map(|span| span.page).filter(|page| layouts.insert(page.layout));
        let elements = pages.flat_map(|page| self.timeline.elements(page));
        let elements: BTreeSet<u64> =
            elements.map(|element| fingerprint(&element.selector)).collect();
        let rect = spans.last()?.rect;
        let scanpath = Scanpath {
            duration_ms: spans.iter().map(|span| span.clock(span.end_ms)).fold(0.0, f64::max),
            data_loss: trial_loss(&spans, &frames),
            degree: [degree_px[0] / rect.width, degree_px[1] / rect.height],
            fixations,
            elements: elements.into_iter().collect(),
        };
        let scroll = spans.iter().filter_map(|span| {
            let window = span.page?.view.viewport;
            Some(ScrollKey {
                time_ms: span.clock_ms as f32,
                top: ((window.top - span.rect.top) / span.rect.height) as f32,
                height: (window.height / span.rect.height) as f32,
            })
        });
        let selectors = self.named.into_iter().map(str::to_owned).collect();
        let track = Track { frames, selectors, scroll: scroll.collect() };
        Some((scanpath, track))
    }

    /// A fixation is placed by what was under it at its middle.
    fn fixation(&mut self, stretch: &[Span<'a>], fixation: Fixation) -> PlacedFixation {
        let span_at = |time_ms: f64| {
            &stretch[stretch.partition_point(|span| span.start_ms <= time_ms).saturating_sub(1)]
        };
        let start_ms = fixation.start_ms.max(stretch[0].start_ms);
        let end_ms = fixation.end_ms.min(stretch[stretch.len() - 1].end_ms);
        let (place, under) = self.place(span_at(start_ms.midpoint(end_ms)), fixation.point);
        self.named.extend(under.iter().map(|element| element.selector.as_str()));
        PlacedFixation {
            time_ms: start_ms,
            start_ms: span_at(start_ms).clock(start_ms) as f32,
            duration_ms: (end_ms - start_ms) as f32,
            screen_px: narrow(fixation.point.x, fixation.point.y),
            place,
            elements: under.iter().map(|element| fingerprint(&element.selector)).collect(),
        }
    }

    /// The place of a point, and the elements under it.
    fn place(&mut self, span: &Span<'a>, point: ScreenPx) -> (Place, Vec<&'a Element>) {
        let Some(page) = span.page else {
            let at = span.rect.stimulus_from_screen(point);
            return (Place { fraction: Some(narrow(at.x, at.y)), ..Place::default() }, Vec::new());
        };
        if !page.view.viewport.contains(point) {
            return Default::default();
        }
        let under = crate::page::elements_at(&page.view, self.timeline.layout(page), point);
        let innermost = under.first().map(|element| element.selector.as_str());
        self.named.extend(innermost);
        let on_page = page.view.page_from_screen(point);
        let place = Place {
            fraction: self.on_reference(page, point, &under),
            page_px: Some(narrow(on_page.x, on_page.y)),
            element: innermost.map(fingerprint),
        };
        (place, under)
    }

    /// The same spot of the same element in the reference layout. A point on no shared element
    /// keeps its distance from the nearest.
    fn on_reference(
        &self,
        page: &PageSpan,
        point: ScreenPx,
        under: &[&Element],
    ) -> Option<[f32; 2]> {
        let Source::Page { width, height, .. } = self.surface.source else { return None };
        let view = page.view;
        let moved = |own: &Element| {
            let (twin, rect) = (self.reference.get(own.selector.as_str())?, view.element_rect(own));
            let (x, y) = (point.x - rect.left, point.y - rect.top);
            let (within_x, within_y) = (x.min(rect.width).max(0.0), y.min(rect.height).max(0.0));
            let along = |start: f32, side: f32, share: f64, beyond: f64| {
                f64::from(start) + f64::from(side) * share + beyond / view.scale
            };
            let at = narrow(
                along(twin.left, twin.width, within_x / rect.width.max(1.0), x - within_x) / width,
                along(twin.top, twin.height, within_y / rect.height.max(1.0), y - within_y)
                    / height,
            );
            Some(((x - within_x).hypot(y - within_y), at))
        };
        let nearest = || {
            let scrolling = self.timeline.elements(page).iter().filter(|element| !element.fixed);
            scrolling.filter_map(moved).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let same_layout = || {
            let at = view.page_from_screen(point);
            let same =
                (view.page_width - width).abs() < 1.0 && (view.page_height - height).abs() < 1.0;
            same.then(|| narrow(at.x / width, at.y / height))
        };
        let mut anchors = under.iter().filter(|own| !crate::page::fills_window(&view, own));
        let anchored = anchors.find_map(|own| moved(own)).or_else(nearest);
        anchored.map(|(_, at)| at).or_else(same_layout)
    }
}
