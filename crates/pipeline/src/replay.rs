//! Replays events into a timeline.

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use tacit_gaze::geometry::{Screen, ScreenPx, ScreenRect};
use tacit_gaze::viewing::{Press, Target};
use tacit_protocol::event::{Event, EventKind, TargetPurpose};
use tacit_protocol::page::View;
use tacit_protocol::timeline::{
    Answer, Layout, MediaSpan, PageSpan, Response, SETTLING_MS, ScreenSpan, StepSpan, Timeline,
    TrialSpan,
};

/// A video that is this close to where it should be has run steadily.
const STEADY_MS: f64 = 25.0;

/// More views than hours of scrolling give. With `URL_LENGTH` it bounds a timeline's memory.
const PAGES: usize = 200_000;
const URL_LENGTH: usize = 1_000;

pub struct TimelineBuilder {
    timeline: Timeline,
    /// The screen that events now refer to.
    screen: Screen,
    now_ms: f64,
    step: Option<(String, f64)>,
    url: String,
    layout: Option<usize>,
    open: Option<Open>,
}

/// What is showing; only one thing is at a time.
enum Open {
    Media(MediaSpan),
    Firefly(MediaSpan),
    Trial(TrialSpan),
    Page(PageSpan),
    Target { purpose: TargetPurpose, target: Target, moving: bool },
}

impl TimelineBuilder {
    pub fn new(screen: Screen) -> Self {
        let timeline = Timeline {
            screen,
            steps: Vec::new(),
            showings: Vec::new(),
            pages: Vec::new(),
            layouts: Vec::new(),
            presses: Vec::new(),
            validation_targets: Vec::new(),
            calibration_targets: Vec::new(),
            answers: Vec::new(),
            fireflies: Vec::new(),
            camera_lags_ms: Vec::new(),
            trials: Vec::new(),
            sounds_ms: Vec::new(),
            responses: Vec::new(),
        };
        let (now_ms, url) = (f64::MIN, String::new());
        Self { timeline, screen, now_ms, step: None, url, layout: None, open: None }
    }

    /// Adds a run whose times are already on the session's clock. Whatever it left showing ends
    /// at `end_ms`, the last moment that anything was heard from it.
    pub fn add_run(&mut self, screen: Screen, mut events: Vec<Event>, end_ms: f64) {
        self.set_screen(screen);
        events.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        for event in events {
            self.now_ms = self.now_ms.max(event.time_ms);
            self.apply(event.kind);
        }
        self.now_ms = self.now_ms.max(end_ms);
        self.end_step(false);
    }

    pub fn finish(mut self) -> Timeline {
        let (answers, mut answered) = (&mut self.timeline.answers, HashSet::new());
        answers.reverse();
        answers.retain(|answer| answered.insert(answer.step.clone()));
        answers.reverse();
        self.timeline
    }

    fn apply(&mut self, event: EventKind) {
        match event {
            EventKind::StepStarted { step } => {
                self.end_step(false);
                self.step = Some((step, self.now_ms));
            }
            EventKind::StepEnded { step } if step == self.step() => self.end_step(true),
            EventKind::Showing { media_ms, rect } => self.show_media(media_ms, self.rect(rect)),
            EventKind::Firefly { media_ms, rect } => {
                self.end_step(false);
                self.open = Some(Open::Firefly(self.media_span(media_ms, self.rect(rect))));
            }
            EventKind::CameraLag { lag_ms } => self.timeline.camera_lags_ms.push(lag_ms),
            EventKind::TrialStarted { row, rotation, rect } => {
                self.close();
                let (step, rect, start_ms) = (self.step().to_owned(), self.rect(rect), self.now_ms);
                let screens = Vec::new();
                let trial = TrialSpan {
                    step,
                    row,
                    rotation,
                    rect,
                    start_ms,
                    end_ms: start_ms,
                    completed: false,
                    screens,
                };
                self.open = Some(Open::Trial(trial));
            }
            EventKind::ScreenShown { screen } => self.show_screen(screen),
            EventKind::SoundStarted => match (self.now_ms, self.trial_screen()) {
                (now_ms, Some(screen)) => screen.sound_ms = Some(now_ms),
                (now_ms, None) => self.timeline.sounds_ms.push(now_ms),
            },
            EventKind::Response { value } => {
                match (Response { time_ms: self.now_ms, value }, self.trial_screen()) {
                    (response, Some(screen)) => screen.response = Some(response),
                    (response, None) => self.timeline.responses.push(response),
                }
            }
            EventKind::TrialEnded => {
                if let Some(Open::Trial(trial)) = &mut self.open {
                    trial.completed = true;
                }
                self.close();
            }
            EventKind::Paused | EventKind::Visibility { visible: false } => self.close(),
            EventKind::Target { purpose, point, moving } => {
                self.show_target(purpose, point, moving)
            }
            EventKind::Press { point } => {
                let press = Press { time_ms: self.now_ms, point: self.point(point) };
                self.timeline.presses.push(press);
            }
            EventKind::Page { url } => {
                self.close();
                (self.url, self.layout) = (url.chars().take(URL_LENGTH).collect(), None);
            }
            EventKind::View(view) => {
                let scale = view.scale * self.timeline.screen.width_px / self.screen.width_px;
                self.show_page(View { viewport: self.rect(view.viewport), scale, ..view });
            }
            EventKind::Layout { elements } => {
                self.apply(EventKind::PaintedLayout { elements, paint: Vec::new() });
            }
            EventKind::PaintedLayout { elements, paint } => {
                self.layout = Some(self.timeline.layouts.len());
                self.timeline.layouts.push(Layout { elements, paint });
                if let Some(Open::Page(page)) = &self.open {
                    self.show_page(page.view);
                }
            }
            EventKind::Answer { values } => {
                let values = values.iter().map(|value| crate::surface::storable(value)).collect();
                let answer = Answer { step: self.step().to_owned(), time_ms: self.now_ms, values };
                self.timeline.answers.push(answer);
            }
            EventKind::Presented { step, end_ms, rect, held_out } => {
                self.end_step(false);
                let (start_ms, rect, completed) = (self.now_ms, self.rect(rect), true);
                self.timeline.steps.push(StepSpan {
                    step: step.clone(),
                    start_ms,
                    end_ms,
                    completed,
                });
                let span =
                    MediaSpan { step, start_ms, end_ms, media_start_ms: 0.0, rect, held_out };
                self.timeline.showings.push(span);
            }
            EventKind::Fixated { purpose, point, end_ms } => {
                let target = Target { start_ms: self.now_ms, end_ms, point: self.point(point) };
                self.targets(purpose).push(target);
            }
            EventKind::Screen(screen) => self.set_screen(screen),
            EventKind::StepEnded { .. }
            | EventKind::SiteTerms { .. }
            | EventKind::Visibility { visible: true }
            | EventKind::FullScreen { .. } => {}
        }
    }

    fn step(&self) -> &str {
        self.step.as_ref().map_or("", |(step, _)| step)
    }

    /// The session's screen is the one on which something was first shown.
    fn set_screen(&mut self, screen: Screen) {
        let timeline = &mut self.timeline;
        let unused = self.open.is_none()
            && timeline.showings.is_empty()
            && timeline.pages.is_empty()
            && timeline.trials.is_empty()
            && timeline.presses.is_empty()
            && timeline.validation_targets.is_empty()
            && timeline.calibration_targets.is_empty();
        if unused {
            timeline.screen = screen;
        }
        self.screen = screen;
    }

    fn point(&self, point: ScreenPx) -> ScreenPx {
        let (to, from) = (self.timeline.screen, self.screen);
        ScreenPx::new(
            point.x * (to.width_px / from.width_px),
            point.y * (to.height_px / from.height_px),
        )
    }

    fn rect(&self, rect: ScreenRect) -> ScreenRect {
        let corner = self.point(ScreenPx::new(rect.left, rect.top));
        let size = self.point(ScreenPx::new(rect.width, rect.height));
        ScreenRect { left: corner.x, top: corner.y, width: size.x, height: size.y }
    }

    fn show_media(&mut self, media_ms: f64, rect: ScreenRect) {
        if let Some(Open::Media(span)) = &self.open
            && span.rect == rect
            && (span.media_ms(self.now_ms) - media_ms).abs() <= STEADY_MS
        {
            return;
        }
        self.close();
        self.open = Some(Open::Media(self.media_span(media_ms, rect)));
    }

    fn media_span(&self, media_start_ms: f64, rect: ScreenRect) -> MediaSpan {
        let (step, start_ms) = (self.step().to_owned(), self.now_ms);
        MediaSpan { step, start_ms, end_ms: start_ms, media_start_ms, rect, held_out: false }
    }

    fn trial_screen(&mut self) -> Option<&mut ScreenSpan> {
        if let Some(Open::Trial(trial)) = &mut self.open { trial.screens.last_mut() } else { None }
    }

    fn show_screen(&mut self, screen: u32) {
        let start_ms = self.now_ms;
        if let Some(Open::Trial(trial)) = &mut self.open {
            trial.screens.iter_mut().rev().take(1).for_each(|last| last.end_ms = start_ms);
            trial.screens.push(ScreenSpan {
                screen,
                start_ms,
                end_ms: start_ms,
                sound_ms: None,
                response: None,
            });
        }
    }

    fn show_page(&mut self, view: View) {
        self.close();
        let (step, url, now) = (self.step().to_owned(), self.url.clone(), self.now_ms);
        let span = PageSpan { step, start_ms: now, end_ms: now, url, view, layout: self.layout };
        self.open = Some(Open::Page(span));
    }

    fn show_target(&mut self, purpose: TargetPurpose, point: ScreenPx, moving: bool) {
        let start_ms = match &self.open {
            Some(Open::Target { target, moving: true, .. }) if moving => {
                target.start_ms.max(self.now_ms)
            }
            _ => self.now_ms + SETTLING_MS,
        };
        self.close();
        let target = Target { start_ms, end_ms: start_ms, point: self.point(point) };
        self.open = Some(Open::Target { purpose, target, moving });
    }

    fn targets(&mut self, purpose: TargetPurpose) -> &mut Vec<Target> {
        match purpose {
            TargetPurpose::Validation => &mut self.timeline.validation_targets,
            TargetPurpose::Calibration => &mut self.timeline.calibration_targets,
        }
    }

    fn close(&mut self) {
        let (timeline, end_ms) = (&mut self.timeline, self.now_ms);
        match self.open.take() {
            Some(Open::Media(span)) if span.start_ms < end_ms => {
                timeline.showings.push(MediaSpan { end_ms, ..span });
            }
            Some(Open::Firefly(span)) if span.start_ms < end_ms => {
                timeline.fireflies.push(MediaSpan { end_ms, ..span });
            }
            Some(Open::Trial(mut trial)) if trial.start_ms < end_ms => {
                trial.screens.iter_mut().rev().take(1).for_each(|last| last.end_ms = end_ms);
                timeline.trials.push(TrialSpan { end_ms, ..trial });
            }
            Some(Open::Page(span)) if span.start_ms < end_ms && timeline.pages.len() < PAGES => {
                timeline.pages.push(PageSpan { end_ms, ..span });
            }
            Some(Open::Target { purpose, target, .. }) if target.start_ms < end_ms => {
                self.targets(purpose).push(Target { end_ms, ..target });
            }
            _ => {}
        }
    }

    fn end_step(&mut self, completed: bool) {
        self.close();
        (self.url, self.layout) = (String::new(), None);
        if let Some((step, start_ms)) = self.step.take() {
            self.timeline.steps.push(StepSpan { step, start_ms, end_ms: self.now_ms, completed });
        }
    }
}
