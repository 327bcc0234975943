//! A camera and the tracker at work.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use tacit_gaze::frame_order::FrameOrder;
use tacit_gaze::framing::Framing;
use tacit_gaze::sample::{Gap, Reading, Sample};
use wasm_bindgen::prelude::*;
use web_sys::Performance;

use crate::capture::{Capture, FrameMetadata, Picture};
use crate::message::Reply;
use crate::{Camera, Error, Tracker, window};

const CHECK_EVERY_MS: i32 = 250;
/// A camera that is silent for this long has a gap.
const SILENCE_MS: f64 = 1000.0;
/// After this many checks in a visible tab, a silent camera or worker has failed. Counting checks
/// and not time spares a computer that slept.
const MAX_SILENT_CHECKS: u32 = 80;
/// A `captureTime` further back than this is on some other clock.
const MAX_CAMERA_LAG_MS: f64 = 1000.0;

pub enum Event {
    /// One for each camera frame, at increasing times on the clock of `performance.now()`.
    Sample(Sample),
    /// Comes just before the sample of each frame that was tracked.
    Framing(Framing),
    /// The last event. The camera is off.
    Failed(Error),
}

/// Dropping it stops the events and switches the camera off.
pub struct Tracking(Rc<Run>);

struct Run {
    tracker: Tracker,
    camera: Camera,
    capture: Capture,
    clock: Performance,
    order: RefCell<FrameOrder<Picture>>,
    on_event: Box<dyn Fn(Event)>,
    on_frame: Closure<dyn FnMut(f64, FrameMetadata)>,
    on_check: Closure<dyn FnMut()>,
    timer: Cell<i32>,
    last_frame_ms: Cell<Option<f64>>,
    checks_since_reply: Cell<u32>,
    meet: Cell<bool>,
    stopped: Cell<bool>,
}

impl Tracker {
    /// Tracks `camera`. `on_event` may drop the result.
    pub fn start(
        &self,
        camera: Camera,
        on_event: impl Fn(Event) + 'static,
    ) -> Result<Tracking, Error> {
        let window = window()?;
        let (document, clock) =
            window.document().zip(window.performance()).ok_or(Error::Unsupported)?;
        let capture = Capture::new(document, camera.stream()).map_err(|_| Error::Unsupported)?;
        let run = Rc::new_cyclic(|run: &Weak<Run>| {
            let (for_frames, for_checks) = (run.clone(), run.clone());
            Run {
                tracker: self.clone(),
                camera,
                capture,
                clock,
                order: RefCell::default(),
                on_event: Box::new(on_event),
                on_frame: Closure::new(move |_, metadata| {
                    for_frames.upgrade().inspect(|run| run.frame(&metadata));
                }),
                on_check: Closure::new(move || drop(for_checks.upgrade().inspect(Run::check))),
                timer: Cell::new(0),
                last_frame_ms: Cell::new(None),
                checks_since_reply: Cell::new(0),
                meet: Cell::new(true),
                stopped: Cell::new(false),
            }
        });
        let tracking = Tracking(Rc::clone(&run));
        let check = run.on_check.as_ref().unchecked_ref();
        let timer =
            window.set_interval_with_callback_and_timeout_and_arguments_0(check, CHECK_EVERY_MS);
        run.timer.set(timer.map_err(|_| Error::Unsupported)?);
        run.capture.on_next_frame(run.on_frame.as_ref().unchecked_ref());
        Ok(tracking)
    }
}

impl Tracking {
    pub fn camera(&self) -> &Camera {
        &self.0.camera
    }

    /// Takes the largest face from now on for the participant's, as it does at the start.
    pub fn meet(&self) {
        self.0.meet.set(true);
    }
}

impl Drop for Tracking {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl Run {
    fn frame(self: &Rc<Self>, metadata: &FrameMetadata) {
        self.capture.on_next_frame(self.on_frame.as_ref().unchecked_ref());
        let now_ms = self.clock.now();
        self.last_frame_ms.set(Some(now_ms));
        let time_ms = metadata
            .capture_time()
            .filter(|time_ms| (0.0..MAX_CAMERA_LAG_MS).contains(&(now_ms - time_ms)))
            .unwrap_or_else(|| metadata.presentation_time());
        let picture = if self.capture.is_hidden() {
            Err(Gap::Hidden)
        } else {
            self.capture.picture().ok_or(Gap::Unreadable)
        };
        self.order.borrow_mut().frame(metadata.presented_frames(), time_ms, picture);
        self.advance();
    }

    /// Notices what no frame announces: a hidden tab, a lost camera, a dead worker.
    fn check(self: &Rc<Self>) {
        let (now_ms, hidden) = (self.clock.now(), self.capture.is_hidden());
        let silence_ms = self.last_frame_ms.get().map(|last_ms| now_ms - last_ms);
        let silent = silence_ms.is_none_or(|silence_ms| silence_ms > SILENCE_MS);
        self.checks_since_reply.update(|checks| if hidden { 0 } else { checks + 1 });
        if self.camera.has_ended() {
            return self.fail(Error::CameraLost);
        }
        if self.checks_since_reply.get() > MAX_SILENT_CHECKS {
            return self.fail(match silence_ms {
                None => Error::CameraBusy,
                Some(_) if silent => Error::CameraLost,
                Some(_) => Error::Model("it stopped answering".to_owned()),
            });
        }
        self.capture.keep_playing();
        if hidden || (silent && silence_ms.is_some()) {
            let gap = if hidden { Gap::Hidden } else { Gap::Unreadable };
            self.order.borrow_mut().interruption(now_ms, gap);
            self.advance();
        }
    }

    fn advance(self: &Rc<Self>) {
        let next = self.order.borrow_mut().begin();
        if let Some((time_ms, picture)) = next.filter(|_| !self.stopped.get()) {
            wasm_bindgen_futures::spawn_local(Rc::clone(self).track(time_ms, picture));
        }
        std::iter::from_fn(|| self.order.borrow_mut().pop())
            .for_each(|sample| self.emit(Event::Sample(sample)));
    }

    async fn track(self: Rc<Self>, time_ms: f64, picture: Picture) {
        let (message, transfer) = picture.message(time_ms, self.meet.take());
        let reading = match self.tracker.ask(&message, &transfer).await {
            Ok(Reply::Tracked(reading, framing)) => {
                self.emit(Event::Framing(framing));
                reading
            }
            Ok(_) => {
                self.capture.use_canvas();
                Reading::Gap(Gap::Unreadable)
            }
            Err(error) => return self.fail(error),
        };
        self.checks_since_reply.set(0);
        self.order.borrow_mut().finish(reading);
        self.advance();
    }

    fn emit(&self, event: Event) {
        if !self.stopped.get() {
            (self.on_event)(event);
        }
    }

    fn fail(&self, error: Error) {
        if !self.stopped.get() {
            self.stop();
            (self.on_event)(Event::Failed(error));
        }
    }

    fn stop(&self) {
        self.stopped.set(true);
        self.camera.stop();
        self.capture.stop();
        self.order.take();
        if let Ok(window) = window() {
            window.clear_interval_with_handle(self.timer.get());
        }
    }
}
