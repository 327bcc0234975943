//! Presents the steps in full screen, records them, and handles what interrupts them.

use std::cell::Cell;

use futures::FutureExt;
use leptos::prelude::{document, window};
use tacit_gaze::geometry::Screen;
use tacit_gaze::sample::{Gap, Reading};
use tacit_protocol::Problem;
use tacit_protocol::event::EventKind;
use tacit_protocol::study::{Outcome, Text};

use crate::browser::{self, Events, Sleep, first};
use crate::camera::Camera;
use crate::pause;
use crate::stream::Recorder;
use crate::trouble::Trouble;
use crate::ui::{self, Asked, Layer};

/// How long the eyes may be missing before the participant is told.
const LOST_MS: f64 = 2_500.0;

/// After a pause this long, the camera goes off.
const LONGEST_PAUSE_MS: u32 = 600_000;

/// Why the steps ended early.
pub enum Stop {
    Chosen(Outcome),
    Trouble(Trouble),
    Refused(Problem),
}

/// Something on the screen that can be interrupted.
pub trait Act {
    type Output;

    /// Plays on from where it stopped. The future is dropped at each interruption.
    async fn play(&mut self, presenter: &Presenter) -> Result<Self::Output, Stop>;

    fn pause(&mut self, _time_ms: f64) {}
}

impl<T> Act for Asked<T> {
    type Output = T;

    async fn play(&mut self, _: &Presenter) -> Result<T, Stop> {
        Ok(self.answer().await)
    }
}

/// Its pixels are the window's CSS pixels, so zooming changes their number and not the millimetres.
pub struct Presenter {
    width_mm: f64,
    size_estimated: bool,
    recorder: Option<Recorder>,
    recorded_screen: Cell<Option<Screen>>,
}

impl Presenter {
    pub fn new() -> Self {
        let reported = window().screen().and_then(|screen| screen.width());
        let width_px = reported.map_or_else(|_| browser::viewport().width, f64::from);
        let width_mm = Screen::estimated(width_px, width_px).width_mm;
        Self { width_mm, size_estimated: true, recorder: None, recorded_screen: Cell::new(None) }
    }

    pub fn set_width_mm(&mut self, width_mm: f64) {
        (self.width_mm, self.size_estimated) = (width_mm, false);
    }

    /// Takes over an earlier measurement, unless its shape shows it to be of another display.
    pub fn adopt_size(&mut self, earlier: Screen) -> bool {
        let shape = |screen: Screen| screen.width_px / screen.height_px;
        let is_same = (shape(earlier) / shape(self.screen()) - 1.0).abs() < 0.02;
        if is_same {
            (self.width_mm, self.size_estimated) = (earlier.width_mm, earlier.size_estimated);
        }
        is_same
    }

    pub fn screen(&self) -> Screen {
        let (window, width_mm) = (browser::viewport(), self.width_mm);
        let height_mm = width_mm * window.height / window.width;
        let screen = Screen::new(window.width, window.height, width_mm, height_mm);
        Screen { size_estimated: self.size_estimated, ..screen }
    }

    /// Starts to record, in a run that began with `screen`.
    pub fn record_with(&mut self, recorder: Recorder, screen: Screen) {
        self.recorder = Some(recorder);
        self.recorded_screen.set(Some(screen));
    }

    pub fn record(&self, time_ms: f64, event: EventKind) {
        if let Some(recorder) = &self.recorder {
            recorder.event(time_ms, event);
        }
    }

    pub fn record_now(&self, event: EventKind) {
        self.record(browser::now_ms(), event);
    }

    /// Records the camera's samples for ever, and says so while they show no eyes.
    pub async fn follow<T>(&self, camera: &Camera) -> T {
        let (mut seen_ms, mut prompt) = (browser::now_ms(), None);
        let mut samples = camera.samples();
        loop {
            let mut sample = samples.next().await;
            if !is_clear() {
                // What somebody does during a pause is no part of the study.
                sample.reading = Reading::Gap(Gap::Hidden);
            }
            if matches!(sample.reading, Reading::Webcam(_) | Reading::Gap(Gap::Hidden)) {
                (seen_ms, prompt) = (sample.time_ms, None);
            } else if sample.time_ms - seen_ms > LOST_MS
                && sample.reading != Reading::Gap(Gap::Dropped)
            {
                prompt.get_or_insert_with(|| ui::notice(Text::FaceLost));
            }
            if let Some(recorder) = &self.recorder {
                recorder.sample(sample);
            }
        }
    }

    /// Plays an act to its end. It plays only while it can be seen in full screen, and is told to
    /// play again whenever the screen's size in pixels changes.
    pub async fn play<A: Act>(&self, act: &mut A) -> Result<A::Output, Stop> {
        loop {
            self.clear().await?;
            let screen = self.screen();
            if self.recorded_screen.replace(Some(screen)) != Some(screen) {
                self.record_now(EventKind::Screen(screen));
            }
            let interruption = async {
                self.interruption(screen).await;
                None
            };
            if let Some(result) = first(async { Some(act.play(self).await) }, interruption).await {
                return result;
            }
            let time_ms = browser::now_ms();
            act.pause(time_ms);
            self.record(time_ms, EventKind::Paused);
        }
    }

    async fn interruption(&self, screen: Screen) {
        let mut changes =
            Events::on(&window(), &["fullscreenchange", "resize", "visibilitychange"]);
        while is_clear() && self.screen() == screen {
            changes.next().await;
        }
    }

    /// Waits until the participant is back, or has chosen to stop.
    async fn clear(&self) -> Result<(), Stop> {
        while !is_clear() {
            if !browser::is_full_screen() {
                self.record_now(EventKind::FullScreen { on: false });
            }
            Layer::Page.element().set_inert(true);
            let _restore = Restore;
            let choice = pause::ask().map(|outcome| outcome.map(Stop::Chosen));
            let too_long =
                Sleep::new(LONGEST_PAUSE_MS).map(|()| Some(Stop::Trouble(Text::PausedLong.into())));
            if let Some(stop) = first(first(choice, too_long), self.record_visibility()).await {
                return Err(stop);
            }
            browser::enter_full_screen().await;
            self.record_now(EventKind::FullScreen { on: browser::is_full_screen() });
        }
        Ok(())
    }

    async fn record_visibility<T>(&self) -> T {
        let (mut changes, mut visible) = (Events::on(&window(), &["visibilitychange"]), true);
        loop {
            if visible == document().hidden() {
                visible = !visible;
                self.record_now(EventKind::Visibility { visible });
            }
            changes.next().await;
        }
    }
}

fn is_clear() -> bool {
    browser::is_full_screen() && !document().hidden()
}

/// Lets the page under the prompt be used again.
struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        Layer::Page.element().set_inert(false);
    }
}
