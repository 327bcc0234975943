//! Cuts a session into clips that can be played: one for each stimulus, and for each page visited.

use tacit_gaze::geometry::{ScreenPx, StimulusPoint};
use tacit_protocol::calibration::GazePoint;
use tacit_protocol::study::{Design, Step, StepKind};
use tacit_protocol::timeline::{PageSpan, StepSpan, Timeline};

use crate::stimulus::trail::Trail;
use crate::stimulus::{Backdrop, Page, Scene};
use crate::study::OpenStudy;

#[derive(Clone, PartialEq)]
pub struct Clip {
    pub title: String,
    pub step: String,
    pub scene: Scene,
    pub duration_ms: f64,
    /// On the session's clock.
    start_ms: f64,
    end_ms: f64,
}

pub fn cut(study: OpenStudy, design: &Design, timeline: &Timeline) -> Vec<Clip> {
    let mut clips = Vec::new();
    for span in &timeline.steps {
        let Some(step) = design.step(&span.step) else { continue };
        let pages: Vec<_> =
            timeline.pages.iter().filter(|page| holds(span, page.start_ms)).collect();
        clips.extend(
            pages.chunk_by(|a, b| a.url == b.url).map(|visit| page(study, step, timeline, visit)),
        );
        clips.extend(whole_step(study, step, span, timeline));
    }
    clips
}

fn media_url(study: OpenStudy, step: &Step) -> Option<String> {
    Some(study.stimulus(step.stimulus()?)?.media?.url)
}

fn holds(span: &StepSpan, time_ms: f64) -> bool {
    (span.start_ms..span.end_ms).contains(&time_ms)
}

fn whole_step(study: OpenStudy, step: &Step, span: &StepSpan, timeline: &Timeline) -> Option<Clip> {
    let StepSpan { start_ms, end_ms, .. } = *span;
    let last_showing = timeline.showings.iter().rfind(|showing| holds(span, showing.start_ms));
    let (rect, duration_ms) = match last_showing {
        Some(showing) => (showing.rect, showing.media_ms(showing.end_ms)),
        None => (timeline.screen.rect(), end_ms - start_ms),
    };
    let targets = |all: &[tacit_gaze::viewing::Target]| {
        let own = all.iter().filter(|target| holds(span, target.start_ms));
        let placed = own.map(|target| {
            (
                target.start_ms - start_ms,
                target.end_ms - start_ms,
                rect.stimulus_from_screen(target.point),
            )
        });
        Backdrop::Targets(placed.collect())
    };
    let url = || last_showing.and(media_url(study, step));
    let backdrop = match step.kind {
        StepKind::Video { .. } => Backdrop::Video(url()?),
        StepKind::Picture { .. } => Backdrop::Picture(url()?),
        StepKind::Warmup => last_showing.and(Some(Backdrop::Warmup))?,
        StepKind::Validation { .. } => targets(&timeline.validation_targets),
        StepKind::Calibration { .. } => targets(&timeline.calibration_targets),
        _ => return None,
    };
    let scene = Scene { width: rect.width, height: rect.height, backdrop };
    Some(Clip {
        title: step.title().to_owned(),
        step: step.id.clone(),
        scene,
        duration_ms,
        start_ms,
        end_ms,
    })
}

/// One stay on one page, drawn in the layout that lasted longest.
fn page(study: OpenStudy, step: &Step, timeline: &Timeline, visit: &[&PageSpan]) -> Clip {
    let length = |span: &&&PageSpan| (span.layout.is_some(), (span.end_ms - span.start_ms) as u64);
    let shown = visit.iter().max_by_key(length).unwrap_or(&visit[0]);
    let (start_ms, end_ms) = (visit[0].start_ms, visit[visit.len() - 1].end_ms);
    let backdrop = Backdrop::Page(Page::new(
        &media_url(study, step).unwrap_or_default(),
        &shown.url,
        timeline.elements(shown).to_vec(),
    ));
    Clip {
        title: format!("{}: {}", step.title(), if shown.url.is_empty() { "/" } else { &shown.url }),
        step: step.id.clone(),
        scene: Scene { width: shown.view.page_width, height: shown.view.page_height, backdrop },
        duration_ms: end_ms - start_ms,
        start_ms,
        end_ms,
    }
}

impl Clip {
    /// The gaze that fell within the clip, on its clock and in fractions of its scene.
    pub fn trail(&self, timeline: &Timeline, gaze: &[GazePoint]) -> Trail {
        let within = |time_ms| (self.start_ms..self.end_ms).contains(&time_ms);
        let seen = gaze.iter().filter(|sample| within(sample.time_ms));
        let mut points: Vec<_> =
            seen.filter_map(|sample| self.place(timeline, sample.time_ms, sample.point?)).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let window = |PageSpan { start_ms, view, .. }: &PageSpan| {
            let bottom = view.scroll.y + view.viewport.height / view.scale;
            (
                start_ms - self.start_ms,
                view.scroll.y / self.scene.height,
                bottom / self.scene.height,
            )
        };
        let pages = timeline.pages.iter().filter(|page| within(page.start_ms));
        Trail { points, windows: pages.map(window).collect() }
    }

    fn place(
        &self,
        timeline: &Timeline,
        time_ms: f64,
        point: ScreenPx,
    ) -> Option<(f64, StimulusPoint)> {
        let elapsed_ms = time_ms - self.start_ms;
        Some(match self.scene.backdrop {
            Backdrop::Targets(_) => {
                (elapsed_ms, timeline.screen.rect().stimulus_from_screen(point))
            }
            Backdrop::Page(_) => {
                let point = timeline.page_at(time_ms)?.view.page_from_screen(point);
                (
                    elapsed_ms,
                    StimulusPoint::new(point.x / self.scene.width, point.y / self.scene.height),
                )
            }
            Backdrop::Video(_) | Backdrop::Picture(_) | Backdrop::Warmup => {
                let showing = timeline.showing_at(time_ms)?;
                (showing.media_ms(time_ms), showing.rect.stimulus_from_screen(point))
            }
        })
    }
}
