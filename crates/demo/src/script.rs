//! A simulated person's way through a study.

use tacit_gaze::Sample;
use tacit_gaze::geometry::{Screen, StimulusPoint};
use tacit_protocol::batch::Batch;
use tacit_protocol::event::{Event, EventKind, TargetPurpose};
use tacit_protocol::timeline::SETTLING_MS;
use tacit_sim::{Scanpath, Span};

/// Where someone looks, and what is on their screen meanwhile.
pub struct Script {
    pub path: Scanpath,
    pub events: Vec<Event>,
}

impl Script {
    pub fn new(screen: Screen, seed: u64) -> Self {
        Self { path: Scanpath::new(screen, seed), events: Vec::new() }
    }

    /// A step whose stimulus fills the screen while the person does as `look` says.
    pub fn watch(&mut self, step: &str, look: impl FnOnce(&mut Scanpath) -> Span) -> Span {
        let span = look(&mut self.path);
        let showing = EventKind::Showing { media_ms: 0.0, rect: self.path.screen.rect() };
        self.step(step, span.clone(), vec![Event::new(span.start, showing)]);
        span
    }

    pub fn targets(
        &mut self,
        step: &str,
        purpose: TargetPurpose,
        points: &[StimulusPoint],
    ) -> Span {
        let start_ms = self.path.duration_ms();
        let shown = self.path.targets(points).into_iter().map(|target| {
            let kind = EventKind::Target { purpose, point: target.point, moving: false };
            Event::new((target.start_ms - SETTLING_MS).max(start_ms), kind)
        });
        let (shown, span) = (shown.collect(), start_ms..self.path.duration_ms());
        self.step(step, span.clone(), shown);
        span
    }

    /// A step that lasted for `span`, in which `events` happened.
    pub fn step(&mut self, step: &str, span: Span, events: Vec<Event>) {
        self.events.push(Event::new(span.start, EventKind::StepStarted { step: step.to_owned() }));
        self.events.extend(events);
        self.events.push(Event::new(span.end, EventKind::StepEnded { step: step.to_owned() }));
    }

    /// A batch for each second.
    pub fn batches(&self, run: u32, samples: &[Sample]) -> Vec<Batch> {
        let second = |time_ms: f64| (time_ms / 1000.0) as usize;
        let last =
            second(samples.last().map_or(0.0, |last| last.time_ms).max(self.path.duration_ms()));
        let mut batches: Vec<_> =
            (0..=last).map(|n| Batch::new(run, n as u32, Vec::new(), Vec::new())).collect();
        samples
            .iter()
            .for_each(|sample| batches[second(sample.time_ms)].samples.push(sample.clone()));
        self.events
            .iter()
            .for_each(|event| batches[second(event.time_ms)].events.push(event.clone()));
        batches
    }
}
