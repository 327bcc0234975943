//! A simulated person who takes a study without a browser.

use anyhow::Result;
use tacit_gaze::Sample;
use tacit_gaze::geometry::{Screen, StimulusPoint};
use tacit_gaze::infrared::InfraredRig;
use tacit_protocol::batch::Batch;
use tacit_protocol::event::{Event, EventKind, TargetPurpose};
use tacit_protocol::participation::{Ending, Joined};
use tacit_protocol::session::{Finish, NewRun, Run, Sent};
use tacit_protocol::study::TargetPattern;
use tacit_protocol::timeline::SETTLING_MS;
use tacit_sim::{LAPTOP, Recording, Scanpath, Span, WebcamSubject};

use crate::{Api, Stream};

/// Where someone looks, and what is on their screen meanwhile.
pub struct Take {
    pub path: Scanpath,
    pub events: Vec<Event>,
    seed: u64,
}

impl Take {
    pub fn new(seed: u64) -> Self {
        Self::on(LAPTOP, seed)
    }

    pub fn on(screen: Screen, seed: u64) -> Self {
        Self { path: Scanpath::new(screen, seed), events: Vec::new(), seed }
    }

    /// The steps of the default design: the warm-up, then validation, whose span is returned.
    pub fn default_study(seed: u64) -> (Self, Span) {
        let mut take = Self::new(seed);
        take.watch("warm-up", |path| path.warmup(0.9));
        let validation = take.targets(
            "validation",
            TargetPurpose::Validation,
            &TargetPattern::Thirteen.points(),
        );
        (take, validation)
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

    fn step(&mut self, step: &str, span: Span, events: Vec<Event>) {
        self.events.push(Event::new(span.start, EventKind::StepStarted { step: step.to_owned() }));
        self.events.extend(events);
        self.events.push(Event::new(span.end, EventKind::StepEnded { step: step.to_owned() }));
    }

    /// What a webcam would have seen.
    pub fn record(&self) -> Recording {
        WebcamSubject::new(self.seed).record(&self.path)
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

    /// Streams it all and finishes the session.
    pub async fn perform(&self, api: &Api, joined: &Joined) -> Result<Recording> {
        let (recording, mut client) = (self.record(), Client::new(api, joined));
        let run = client.start_run(recording.screen, None).await?;
        let mut stream = Stream::open(&api.url, &joined.token).await?;
        for batch in self.batches(run.number, &recording.samples) {
            stream.store(&batch).await?;
            client.sent = batch.number + 1;
        }
        client.finish().await?;
        Ok(recording)
    }
}

/// The REST calls of one session, made with its own token.
pub struct Client {
    pub api: Api,
    /// `/sessions/ID`.
    pub path: String,
    run: u32,
    /// How many batches the current run has.
    pub sent: u32,
}

impl Client {
    pub fn new(api: &Api, joined: &Joined) -> Self {
        let path = format!("/sessions/{}", joined.plan.session_id);
        Self { api: api.with_token(&joined.token), path, run: 0, sent: 0 }
    }

    pub async fn start_run(&mut self, screen: Screen, rig: Option<InfraredRig>) -> Result<Run> {
        let setup = NewRun {
            clock_ms: 0.0,
            screen,
            camera: Some("Simulated".to_owned()),
            rig,
            client: None,
        };
        let run: Run = self.api.post(&format!("{}/runs", self.path), &setup).await?;
        (self.run, self.sent) = (run.number, 0);
        Ok(run)
    }

    /// Posts a batch as JSON.
    pub async fn post(&mut self, batch: &Batch) -> Result<()> {
        self.api.post::<()>(&format!("{}/batches", self.path), batch).await?;
        self.sent = self.sent.max(batch.number + 1);
        Ok(())
    }

    pub async fn finish(&self) -> Result<Ending> {
        let finish =
            Finish { sent: vec![Sent { run: self.run, batches: self.sent }], ..Finish::default() };
        self.api.post(&format!("{}/finish", self.path), &finish).await
    }
}
