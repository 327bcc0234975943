//! Gathers a run's samples and events, and hands them to the outbox every second.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::EventListener;
use gloo_timers::callback::Interval;
use leptos::prelude::window;
use tacit_client::Batcher;
use tacit_gaze::Sample;
use tacit_protocol::event::{Event, EventKind};

use super::Outbox;

const BATCH_MS: u32 = 1_000;

pub struct Recorder {
    batcher: Rc<RefCell<Batcher>>,
    flush: Rc<dyn Fn()>,
    _timer: Interval,
    _leaving: [EventListener; 2],
}

impl Recorder {
    pub fn new(run: u32, outbox: Outbox) -> Self {
        let batcher = Rc::new(RefCell::new(Batcher::new(run)));
        let source = batcher.clone();
        let flush: Rc<dyn Fn()> = Rc::new(move || {
            let batches = source.borrow_mut().take();
            batches.iter().for_each(|batch| outbox.push(batch));
        });
        let on_time = flush.clone();
        let leaving = ["beforeunload", "pagehide"].map(|kind| {
            let flush = flush.clone();
            EventListener::new(&window(), kind, move |_| flush())
        });
        Self {
            batcher,
            flush,
            _timer: Interval::new(BATCH_MS, move || on_time()),
            _leaving: leaving,
        }
    }

    pub fn sample(&self, sample: Sample) {
        self.batcher.borrow_mut().add_sample(sample);
    }

    pub fn event(&self, time_ms: f64, kind: EventKind) {
        // A finished step must outlive a crash, and a hidden tab may never run again.
        let is_urgent = matches!(kind, EventKind::StepEnded { .. } | EventKind::Visibility { .. });
        self.batcher.borrow_mut().add_event(Event::new(time_ms, kind));
        if is_urgent {
            (self.flush)();
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        (self.flush)();
    }
}
