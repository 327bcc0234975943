//! The things that gaze is placed on.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use tacit_protocol::limits;
use tacit_protocol::page::Element;
use tacit_protocol::study::{Design, SiteSource, Step, StepKind};
use tacit_protocol::timeline::{PageSpan, Timeline};
use uuid::Uuid;

use crate::fingerprint;

/// A session's further pages get no place in the results; their gaze is still exported.
const MAX_PAGES: usize = 500;

/// What is stored of a [`tacit_protocol::analysis::Surface`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StimulusSurface {
    pub id: String,
    pub step: String,
    pub source: Source,
    /// A page's reference layout.
    #[serde(default)]
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Source {
    Warmup,
    Picture {
        stimulus: Uuid,
    },
    Video {
        stimulus: Uuid,
    },
    /// A hosted site's addresses are relative to its first page, whose own is empty.
    Page {
        site: SiteSource,
        url: String,
        width: f64,
        height: f64,
    },
}

impl StimulusSurface {
    /// A step whose stimulus is replaced gets another surface, so the two are never pooled.
    pub fn of_step(step: &Step) -> Option<Self> {
        let source = match step.kind {
            StepKind::Warmup => Source::Warmup,
            StepKind::Picture { stimulus, .. } => Source::Picture { stimulus },
            StepKind::Video { stimulus, .. } => Source::Video { stimulus },
            _ => return None,
        };
        let id = id(&step.id, &source.name());
        Some(Self { id, step: step.id.clone(), source, elements: Vec::new() })
    }

    /// Whether a step, of whichever revision, shows this very stimulus.
    pub fn is_shown_by(&self, step: &Step) -> bool {
        match (&self.source, &step.kind) {
            (Source::Page { site, .. }, StepKind::Website { source, .. }) => site == source,
            _ => Self::of_step(step).is_some_and(|own| own.id == self.id),
        }
    }
}

impl Source {
    /// Whether it is anything but a page.
    pub fn is_media(&self) -> bool {
        self.url().is_none()
    }

    /// A page's address.
    pub(crate) fn url(&self) -> Option<&str> {
        if let Self::Page { url, .. } = self { Some(url) } else { None }
    }

    /// The upload's id, the page's address, or `warm-up`.
    pub fn name(&self) -> String {
        match self {
            Self::Warmup => "warm-up".to_owned(),
            Self::Picture { stimulus } | Self::Video { stimulus } => stimulus.to_string(),
            Self::Page { site: SiteSource::Hosted { .. }, url, .. } => format!("/{url}"),
            Self::Page { url, .. } => url.clone(),
        }
    }
}

fn id(step: &str, source: &str) -> String {
    format!("{:016x}", fingerprint(&format!("{step} {source}")))
}

/// What a session saw, with each page as this person had it laid out.
pub fn surfaces(design: &Design, timeline: &Timeline) -> Vec<StimulusSurface> {
    let shown: HashSet<&str> = timeline.showings.iter().map(|span| span.step.as_str()).collect();
    let media = design.steps.iter().filter(|step| shown.contains(step.id.as_str()));
    let mut visits = BTreeMap::<(&str, &str), Vec<&PageSpan>>::new();
    for page in &timeline.pages {
        let key = (page.step.as_str(), page.url.as_str());
        if visits.len() < MAX_PAGES || visits.contains_key(&key) {
            visits.entry(key).or_default().push(page);
        }
    }
    let pages = visits
        .iter()
        .filter_map(|((step, _), spans)| page_surface(design.step(step)?, spans, timeline));
    media.filter_map(StimulusSurface::of_step).chain(pages).collect()
}

/// Every element that showed at the width seen longest, where it last stood.
fn page_surface(step: &Step, spans: &[&PageSpan], timeline: &Timeline) -> Option<StimulusSurface> {
    let StepKind::Website { source: site, .. } = &step.kind else { return None };
    let length = |span: &PageSpan| span.end_ms - span.start_ms;
    let longest = spans.iter().max_by(|a, b| length(a).total_cmp(&length(b)))?;
    let width = longest.view.page_width;
    let alike = || spans.iter().filter(|span| span.view.page_width == width);
    let (mut layouts, mut selectors) = (HashSet::new(), HashSet::new());
    let elements = (alike().rev().filter(|span| layouts.insert(span.layout)))
        .flat_map(|span| timeline.elements(span))
        .filter(|element| selectors.insert(&element.selector))
        .take(2 * limits::LAYOUT_ELEMENTS)
        .map(|element| Element {
            selector: storable(&element.selector),
            label: storable(&element.label),
            ..element.clone()
        });
    let height = alike().map(|span| span.view.page_height).fold(1.0, f64::max);
    let source = Source::Page { site: site.clone(), url: storable(&longest.url), width, height };
    let id = id(&step.id, &format!("{}{}", step.stimulus().unwrap_or_default(), source.name()));
    Some(StimulusSurface { id, step: step.id.clone(), source, elements: elements.collect() })
}

/// Postgres holds no NUL in text.
pub(crate) fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}
