//! Turns a session's record into a calibrator's input.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tacit_gaze::attention::ContentMaps;
use tacit_gaze::methods::{MapSource, Settings};
use tacit_gaze::viewing::{Content, Stimulus, StimulusFixation, StimulusPresentation, Target};
use tacit_gaze::{Method, Viewing, WIDEST_REACH_MS};
use tacit_protocol::study::{Design, Step, StepKind, StudySettings};
use tacit_protocol::timeline::{SETTLING_MS, Timeline};

use crate::between_trials;
use crate::contribution::Anchors;
use crate::record::Record;
use crate::setup::Setup;

/// Layouts beyond this many stay out of the fit, so that a restless page cannot make it slow.
const LAYOUTS: usize = 500;

/// Those of a study's settings that a fit depends on. Each calibration keeps the ones that it had.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FitSettings {
    pub method_settings: Settings,
    pub use_in_fit: BTreeMap<String, bool>,
}

impl From<&StudySettings> for FitSettings {
    fn from(study: &StudySettings) -> Self {
        Self {
            method_settings: study.method_settings.clone(),
            use_in_fit: study.use_in_fit.clone(),
        }
    }
}

impl FitSettings {
    /// With the defaults in place of all that a method does not read, so that two of these differ
    /// only if its fits can.
    pub fn relevant_to(&self, method: Method) -> Settings {
        let Settings { wang_ji, choi, maps } = self.method_settings.clone();
        match method {
            Method::Fused | Method::Explicit => Settings::default(),
            Method::WangJi | Method::CentrePrior => Settings { wang_ji, ..Settings::default() },
            Method::SaliencyPrior => Settings { wang_ji, maps, ..Settings::default() },
            Method::Choi | Method::Sugano => Settings { choi, maps, ..Settings::default() },
        }
    }

    /// Whether a method's fits use reference gaze and the cohort's.
    pub fn uses_others_gaze(&self, method: Method) -> bool {
        method == Method::Fused || self.relevant_to(method).maps == MapSource::Attention
    }

    /// The step with this id, if its viewing may fit a calibration.
    pub fn usable<'a>(&self, design: &'a Design, id: &str) -> Option<&'a Step> {
        let by_default = |step| !design.differs_by_condition(step);
        design
            .step(id)
            .filter(|step| self.use_in_fit.get(id).copied().unwrap_or_else(|| by_default(step)))
    }
}

/// What is known of where people look in a step's file.
#[derive(Clone, Default)]
pub struct Material {
    /// A site has none.
    pub maps: Option<Arc<ContentMaps>>,
    pub reference: Arc<[StimulusFixation]>,
}

pub struct SessionViewing {
    /// With the samples of all setups.
    pub viewing: Viewing,
    /// For each of the viewing's stimuli, the name under which participants share their gaze on
    /// it. All layouts of a page have one name.
    pub contents: Vec<Option<String>>,
    /// With none, the viewing is of one setup that nothing more is known of.
    pub setups: Vec<Setup>,
}

impl SessionViewing {
    /// The samples alone, in a viewing in which nothing is shown.
    pub fn bare(Record { samples, timeline, setups }: Record) -> (Self, Timeline) {
        let rig = setups.iter().find_map(|setup| setup.rig.clone());
        let viewing = Viewing { rig, ..Viewing::new(timeline.screen, samples) };
        (Self { viewing, contents: Vec::new(), setups }, timeline)
    }

    /// `materials` are by step id. A step that shows a file and has none stays out of the fit.
    pub fn assemble(
        record: Record,
        design: &Design,
        settings: &FitSettings,
        materials: &HashMap<String, Material>,
    ) -> (Self, Timeline) {
        let (mut assembled, timeline) = Self::bare(record);
        let usable = design.steps.iter().filter_map(|step| settings.usable(design, &step.id));
        let usable = usable.map(|step| (step.id.as_str(), step)).collect();
        let assembly = Assembly { usable, materials };
        assembly.add_media(&timeline, &mut assembled);
        assembly.add_pages(&timeline, &mut assembled);
        assembly.add_crosses(&timeline, &mut assembled);
        if timeline.showings.is_empty() && timeline.pages.is_empty() && timeline.trials.is_empty() {
            add_unknown_content(&timeline, &mut assembled);
        }
        let viewing = &mut assembled.viewing;
        viewing.presentations =
            without_targets(&viewing.presentations, &timeline.validation_targets);
        let presses = timeline.presses.iter().copied();
        viewing.presses =
            presses.filter(|press| assembly.may_fit(&timeline, press.time_ms)).collect();
        viewing.calibration_targets = timeline.calibration_targets.clone();
        (assembled, timeline)
    }

    /// For each stimulus that was shown, its anchors, and those of its times that its maps draw on.
    pub(crate) fn shown(&self) -> Vec<Option<(Anchors, Range<f64>)>> {
        let mut shown = Vec::from_iter(self.viewing.stimuli.iter().map(|_| None));
        for each in &self.viewing.presentations {
            let Some(stimulus) = self.viewing.stimuli.get(each.stimulus) else { continue };
            let (_, during) = shown[each.stimulus].get_or_insert_with(|| {
                (Anchors::new(&stimulus.content, each.rect), f64::MAX..f64::MIN)
            });
            during.start = during.start.min(each.stimulus_start_ms - WIDEST_REACH_MS);
            during.end = during.end.max(each.stimulus_time_ms(each.end_ms) + WIDEST_REACH_MS);
        }
        shown
    }

    fn add(&mut self, stimulus: Stimulus, content: Option<String>) -> usize {
        self.viewing.stimuli.push(stimulus);
        self.contents.push(content);
        self.contents.len() - 1
    }
}

struct Assembly<'a> {
    /// By their ids, the steps whose viewing may fit a calibration.
    usable: HashMap<&'a str, &'a Step>,
    materials: &'a HashMap<String, Material>,
}

impl Assembly<'_> {
    fn usable(&self, step: &str) -> Option<&Step> {
        self.usable.get(step).copied()
    }

    /// Whether a press at this time may.
    fn may_fit(&self, timeline: &Timeline, time_ms: f64) -> bool {
        let on_target = |target: &Target| (target.start_ms..target.end_ms).contains(&time_ms);
        !timeline.validation_targets.iter().any(on_target)
            && timeline.trial_at(time_ms).is_none()
            && timeline.showing_at(time_ms).is_none_or(|span| !span.held_out)
            && timeline.step_at(time_ms).is_none_or(|span| {
                self.usable(&span.step)
                    .is_some_and(|step| !matches!(step.kind, StepKind::Validation { .. }))
            })
    }

    fn add_media(&self, timeline: &Timeline, assembled: &mut SessionViewing) {
        let mut indices = HashMap::new();
        let shown = timeline.showings.iter().filter(|span| !span.held_out);
        let shown = shown.filter_map(|span| Some((span, self.usable(&span.step)?)));
        let warmup = self.usable.values().copied().find(|step| step.kind == StepKind::Warmup);
        let fireflies = timeline.fireflies.iter().filter_map(|span| Some((span, warmup?)));
        for (span, step) in shown.chain(fireflies) {
            let index = indices.entry(&step.id).or_insert_with(|| self.add_step(step, assembled));
            assembled.viewing.presentations.extend(index.map(|stimulus| StimulusPresentation {
                stimulus,
                start_ms: span.start_ms,
                end_ms: span.end_ms,
                stimulus_start_ms: span.media_start_ms,
                rect: span.rect,
            }));
        }
    }

    /// The index of the step's stimulus. Steps that show the same have one.
    fn add_step(&self, step: &Step, assembled: &mut SessionViewing) -> Option<usize> {
        let stimulus = match step.kind {
            StepKind::Warmup => Stimulus::new(Content::Warmup),
            _ => {
                let Material { maps, reference } = self.materials.get(&step.id)?;
                Stimulus {
                    reference: reference.to_vec(),
                    ..Stimulus::new(Content::Maps(maps.clone()?))
                }
            }
        };
        let content = step.stimulus().map(|id| id.to_string());
        let known = (assembled.contents.iter().zip(&assembled.viewing.stimuli))
            .position(|(name, known)| *name == content && known.reference == stimulus.reference);
        Some(known.unwrap_or_else(|| assembled.add(stimulus, content)))
    }

    /// What is looked at in a trial is its result, so only its crosses and the clicks between trials fit.
    fn add_crosses(&self, timeline: &Timeline, assembled: &mut SessionViewing) {
        let usable = |step: &str| self.usable(step)?.trials();
        let crosses = between_trials::crosses(timeline, usable);
        let clicks = between_trials::clicks(timeline, usable);
        for (content, periods) in
            [(Content::Cross, crosses), (Content::Layout(Arc::new([])), clicks)]
        {
            if !periods.is_empty() {
                let stimulus = assembled.add(Stimulus::new(content), None);
                assembled.viewing.presentations.extend(periods.into_iter().map(
                    |(during, rect)| StimulusPresentation {
                        stimulus,
                        start_ms: during.start,
                        end_ms: during.end,
                        stimulus_start_ms: 0.0,
                        rect,
                    },
                ));
            }
        }
    }

    fn add_pages(&self, timeline: &Timeline, assembled: &mut SessionViewing) {
        let (mut indices, mut first_urls, mut opened) =
            (HashMap::new(), HashMap::new(), HashMap::new());
        for span in &timeline.pages {
            let Some(step) = self.usable(&span.step) else { continue };
            let first_url = *first_urls.entry(&step.id).or_insert(&span.url);
            let opened_ms = *opened.entry((&step.id, &span.url)).or_insert(span.start_ms);
            let (view, rect) = (span.view, span.view.page_rect());
            let shape = [view.page_width, view.page_height, view.scale].map(f64::to_bits);
            let stimulus = match indices.get(&(span.layout, shape)) {
                Some(&index) => index,
                None if indices.len() == LAYOUTS => continue,
                None => {
                    let screen = timeline.screen.rect();
                    let boxes = crate::page::layout_boxes(&view, timeline.layout(span), &screen);
                    let mut stimulus = Stimulus::new(Content::Layout(boxes.into()));
                    // A site's reference gaze is that on its first page.
                    if let Some(site) =
                        self.materials.get(&step.id).filter(|_| *first_url == span.url)
                    {
                        stimulus.reference = site.reference.to_vec();
                    }
                    let page = crc32fast::hash(span.url.as_bytes());
                    let name = span.layout.and(step.stimulus()).map(|id| format!("{id}/{page:x}"));
                    *indices.entry((span.layout, shape)).or_insert(assembled.add(stimulus, name))
                }
            };
            let (start_ms, end_ms, stimulus_start_ms) =
                (span.start_ms, span.end_ms, span.start_ms - opened_ms);
            assembled.viewing.presentations.push(StimulusPresentation {
                stimulus,
                start_ms,
                end_ms,
                stimulus_start_ms,
                rect,
            });
        }
    }
}

/// A client that reports no stimulus, such as an infrared rig's, is taken to have shown something
/// on the whole screen, except while it ran a step or showed a target.
fn add_unknown_content(timeline: &Timeline, assembled: &mut SessionViewing) {
    let samples = &assembled.viewing.samples;
    let Some((first, last)) = samples.first().zip(samples.last()) else { return };
    let (mut start_ms, end_ms) = (first.time_ms, last.time_ms + 1.0);
    let targets = timeline.validation_targets.iter().chain(&timeline.calibration_targets);
    let mut busy: Vec<_> = targets
        .map(|target| (target.start_ms - SETTLING_MS, target.end_ms))
        .chain(timeline.steps.iter().map(|span| (span.start_ms, span.end_ms)))
        .chain([(end_ms, end_ms)])
        .collect();
    busy.sort_by(|a, b| a.0.total_cmp(&b.0));
    let stimulus = assembled.add(Stimulus::new(Content::Layout(Arc::new([]))), None);
    for (from_ms, until_ms) in busy {
        if start_ms < from_ms {
            let rect = timeline.screen.rect();
            let showing = StimulusPresentation {
                stimulus,
                start_ms,
                end_ms: from_ms,
                stimulus_start_ms: 0.0,
                rect,
            };
            assembled.viewing.presentations.push(showing);
        }
        start_ms = start_ms.max(until_ms);
    }
}

/// Cuts the targets' times out, so that what scores a fit is never part of it. The parts come in
/// order of their start.
fn without_targets(all: &[StimulusPresentation], targets: &[Target]) -> Vec<StimulusPresentation> {
    let mut parts = Vec::new();
    for &whole in all {
        let mut rest = whole;
        for target in
            targets.iter().filter(|t| t.start_ms < whole.end_ms && whole.start_ms < t.end_ms)
        {
            parts.push(StimulusPresentation { end_ms: target.start_ms, ..rest });
            let start_ms = target.end_ms.max(rest.start_ms);
            let stimulus_start_ms = whole.stimulus_time_ms(start_ms);
            rest = StimulusPresentation { start_ms, stimulus_start_ms, ..whole };
        }
        parts.push(rest);
    }
    parts.retain(|part| part.start_ms < part.end_ms);
    parts.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
    parts
}
