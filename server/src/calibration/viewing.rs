//! Turns a session's record into a calibrator's input.

use std::collections::HashMap;
use std::sync::Arc;

use tacit_gaze::Viewing;
use tacit_gaze::viewing::{Content, Stimulus, StimulusPresentation};
use tacit_protocol::stimulus::{StimulusKind, StimulusState};
use tacit_protocol::study::{Design, Step, StepKind, StudySettings};
use tacit_protocol::timeline::Timeline;
use uuid::Uuid;

use crate::sessions::Record;
use crate::stimuli::StoredStimulus;
use crate::{App, Result};

/// Layouts beyond this many stay out of the fit, so that a restless page cannot make it slow.
const LAYOUTS: usize = 500;

pub struct Assembly<'a> {
    pub app: &'a App,
    pub design: &'a Design,
    pub settings: &'a StudySettings,
    pub uploads: &'a HashMap<Uuid, StoredStimulus>,
}

pub struct Assembled {
    pub viewing: Viewing,
    /// For each of the viewing's stimuli, the name under which participants share their gaze on
    /// it. Pages have none: their layout differs from person to person.
    pub contents: Vec<Option<String>>,
}

impl Assembly<'_> {
    /// The step, if its viewing may fit a calibration.
    fn usable(&self, step: &str) -> Option<&Step> {
        self.design.step(step).filter(|step| self.settings.fits_on(self.design, step))
    }

    fn upload(&self, step: &Step) -> Option<&StoredStimulus> {
        self.uploads.get(&step.stimulus()?)
    }

    /// Whether a stimulus that was shown is still without its attention maps.
    pub fn is_waiting(&self, steps: &[String]) -> bool {
        let mut shown = steps.iter().filter_map(|step| self.upload(self.usable(step)?));
        shown.any(|upload| upload.stimulus.state == StimulusState::Processing)
    }

    pub async fn assemble(&self, record: Record) -> Result<(Assembled, Timeline)> {
        let (viewing, timeline) = record.into_viewing();
        let mut assembled = Assembled { viewing, contents: Vec::new() };
        self.add_media(&timeline, &mut assembled).await?;
        self.add_pages(&timeline, &mut assembled).await?;
        if timeline.showings.is_empty() && timeline.pages.is_empty() {
            add_unknown_content(&timeline, &mut assembled);
        }
        let viewing = &mut assembled.viewing;
        viewing.presentations.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
        let in_fit = |time_ms| {
            timeline.step_at(time_ms).is_none_or(|span| {
                self.usable(&span.step)
                    .is_some_and(|step| !matches!(step.kind, StepKind::Validation { .. }))
            })
        };
        viewing.presses =
            timeline.presses.iter().copied().filter(|press| in_fit(press.time_ms)).collect();
        viewing.calibration_targets = timeline.calibration_targets.clone();
        Ok((assembled, timeline))
    }

    async fn add_media(&self, timeline: &Timeline, assembled: &mut Assembled) -> Result<()> {
        let mut indices = HashMap::new();
        for span in &timeline.showings {
            let Some(step) = self.usable(&span.step) else { continue };
            let upload = self.upload(step).filter(|upload| {
                upload.stimulus.state == StimulusState::Ready
                    && upload.stimulus.kind != StimulusKind::Site
            });
            if upload.is_none() && step.kind != StepKind::Warmup {
                continue;
            }
            let id = upload.map(|upload| upload.stimulus.id);
            let stimulus = match indices.get(&id) {
                Some(&index) => index,
                None => {
                    let index =
                        assembled.add(self.media(upload).await?, id.map(|id| id.to_string()));
                    *indices.entry(id).or_insert(index)
                }
            };
            assembled.viewing.presentations.push(StimulusPresentation {
                stimulus,
                start_ms: span.start_ms,
                end_ms: span.end_ms,
                stimulus_start_ms: span.media_start_ms,
                rect: span.rect,
            });
        }
        Ok(())
    }

    async fn media(&self, upload: Option<&StoredStimulus>) -> Result<Stimulus> {
        let Some(upload) = upload else { return Ok(Stimulus::new(Content::Warmup)) };
        let content = Content::Maps(Arc::new(upload.maps(self.app).await?));
        Ok(Stimulus { reference: upload.reference_gaze(self.app).await?, ..Stimulus::new(content) })
    }

    async fn add_pages(&self, timeline: &Timeline, assembled: &mut Assembled) -> Result<()> {
        let (mut indices, mut first_pages) = (HashMap::new(), HashMap::new());
        for span in &timeline.pages {
            let Some(step) = self.usable(&span.step) else { continue };
            let &mut (first_url, opened_ms) =
                first_pages.entry(&step.id).or_insert((&span.url, span.start_ms));
            let (view, rect) = (span.view, span.view.page_rect());
            let shape = [view.page_width, view.page_height, view.scale].map(f64::to_bits);
            let stimulus = match indices.get(&(span.layout, shape)) {
                Some(&index) => index,
                None if indices.len() == LAYOUTS => continue,
                None => {
                    let screen = timeline.screen.rect();
                    let boxes =
                        tacit_pipeline::page::layout_boxes(&view, timeline.layout(span), &screen);
                    let mut stimulus = Stimulus::new(Content::Layout(boxes.into()));
                    // A site's reference gaze is that on its first page.
                    if let Some(upload) = self.upload(step).filter(|_| *first_url == span.url) {
                        stimulus.reference = upload.reference_gaze(self.app).await?;
                    }
                    *indices.entry((span.layout, shape)).or_insert(assembled.add(stimulus, None))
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
        Ok(())
    }
}

impl Assembled {
    fn add(&mut self, stimulus: Stimulus, content: Option<String>) -> usize {
        self.viewing.stimuli.push(stimulus);
        self.contents.push(content);
        self.contents.len() - 1
    }
}

/// A client that reports no stimulus, such as an infrared rig's, is taken to have shown something
/// on the whole screen, except while it ran a step or showed a target.
fn add_unknown_content(timeline: &Timeline, assembled: &mut Assembled) {
    let samples = &assembled.viewing.samples;
    let Some((first, last)) = samples.first().zip(samples.last()) else { return };
    let (mut start_ms, end_ms) = (first.time_ms, last.time_ms + 1.0);
    let targets = timeline.validation_targets.iter().chain(&timeline.calibration_targets);
    let mut busy: Vec<_> = targets
        .map(|target| (target.start_ms - tacit_protocol::timeline::SETTLING_MS, target.end_ms))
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
