//! Presents the steps in full screen, records them, and handles what interrupts them.

use std::cell::{Cell, RefCell, RefMut};

use futures::FutureExt;
use leptos::prelude::{document, window};
use tacit_gaze::geometry::Screen;
use tacit_gaze::sample::{Gap, Reading};
use tacit_gaze::warmup::refresh::Refresh;
use tacit_protocol::Problem;
use tacit_protocol::event::EventKind;
use tacit_protocol::study::{Outcome, Text};

use crate::browser::{self, Events, Sleep, first};
use crate::camera::{Camera, Seen};
use crate::display::Display;
use crate::lookout::Lookout;
use crate::stream::Recorder;
use crate::trouble::Trouble;
use crate::ui::{Asked, Layer};
use crate::{pause, slumber};

/// A window takes up to this long to fill a screen.
const SETTLING_MS: u32 = 700;

/// After a pause this long, the camera goes off.
const LONGEST_PAUSE_MS: u32 = 600_000;

/// Why the steps ended early.
pub enum Stop {
    Chosen(Outcome),
    Trouble(Trouble),
    Refused(Problem),
    /// The window is now on another monitor, where the step is to begin again.
    NewDisplay,
}

impl From<Trouble> for Stop {
    fn from(trouble: Trouble) -> Self {
        Self::Trouble(trouble)
    }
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
    /// The recorder, and the monitor of its run.
    recording: Option<(Recorder, Display)>,
    recorded_screen: Cell<Option<Screen>>,
    refresh: RefCell<Refresh>,
    /// The frames that have come since they were last taken, while somebody wants them.
    kept: RefCell<Option<Vec<Seen>>>,
}

impl Presenter {
    pub fn new() -> Self {
        let width_px = Display::current().width_px();
        Self {
            width_mm: Screen::estimated(width_px, width_px).width_mm,
            size_estimated: true,
            recording: None,
            recorded_screen: Cell::new(None),
            refresh: RefCell::default(),
            kept: RefCell::default(),
        }
    }

    pub fn refresh(&self) -> RefMut<'_, Refresh> {
        self.refresh.borrow_mut()
    }

    /// The frames since the last call. Further ones are kept only if `more` are wanted.
    pub fn take_frames(&self, more: bool) -> Vec<Seen> {
        self.kept.replace(more.then(Vec::new)).unwrap_or_default()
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
        self.recording = Some((recorder, Display::current()));
        self.recorded_screen.set(Some(screen));
    }

    pub fn record(&self, time_ms: f64, event: EventKind) {
        if let Some((recorder, _)) = &self.recording {
            recorder.event(time_ms, event);
        }
    }

    pub fn record_now(&self, event: EventKind) {
        self.record(browser::now_ms(), event);
    }

    /// Records the camera's samples for ever, and says so while they show no eyes.
    pub async fn follow<T>(&self, camera: &Camera) -> T {
        let (mut samples, mut lookout, mut was_clear) =
            (camera.samples(), Lookout::default(), false);
        loop {
            let mut seen = samples.next().await;
            // Whoever has just started or continued the study is the participant.
            if !std::mem::replace(&mut was_clear, is_clear()) && was_clear {
                camera.meet();
            }
            if !was_clear {
                // What somebody does during a pause is no part of the study.
                seen.sample.reading = Reading::Gap(Gap::Hidden);
            }
            lookout.see(&seen.sample);
            if let Some((features, brightness)) = seen.sample.webcam().zip(seen.face_brightness) {
                self.refresh().see(&features.head, brightness);
            }
            if let Some(kept) = &mut *self.kept.borrow_mut() {
                kept.push(Seen { sample: seen.sample.clone(), ..seen });
            }
            if let Some((recorder, _)) = &self.recording {
                recorder.sample(seen.sample);
            }
        }
    }

    /// Plays an act to its end. It plays only while it can be seen in full screen, and is told to
    /// play again whenever the screen's size in pixels changes, or the computer wakes.
    pub async fn play<A: Act>(&self, act: &mut A) -> Result<A::Output, Stop> {
        loop {
            self.clear().await?;
            if self.is_on_another_display() {
                Sleep::new(SETTLING_MS).await;
                if is_clear() && self.is_on_another_display() {
                    return Err(Stop::NewDisplay);
                }
                continue;
            }
            let screen = self.screen();
            if self.recorded_screen.replace(Some(screen)) != Some(screen) {
                self.record_now(EventKind::Screen(screen));
            }
            let interruption = self.interruption(screen).map(|()| Err(browser::now_ms()));
            let playing = first(act.play(self).map(Ok), interruption);
            let time_ms = match first(slumber::waking().map(Err), playing).await {
                Ok(result) => return result,
                Err(interrupted_ms) => interrupted_ms,
            };
            act.pause(time_ms);
            self.record(time_ms, EventKind::Paused);
        }
    }

    fn is_on_another_display(&self) -> bool {
        self.recording.as_ref().is_some_and(|(_, display)| !display.is_same(Display::current()))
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

/// Whether the study can be seen, in full screen.
pub fn is_clear() -> bool {
    browser::is_full_screen() && !document().hidden()
}

/// Lets the page under the prompt be used again.
struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        Layer::Page.element().set_inert(false);
    }
}
