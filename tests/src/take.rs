//! A simulated person who takes a study without a browser.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use tacit_demo::Script;
use tacit_gaze::Sample;
use tacit_gaze::geometry::Screen;
use tacit_gaze::infrared::InfraredRig;
use tacit_protocol::batch::Batch;
use tacit_protocol::event::TargetPurpose;
use tacit_protocol::participation::{Ending, Joined};
use tacit_protocol::session::{Finish, NewRun, Run, Sent};
use tacit_protocol::study::TargetPattern;
use tacit_sim::{LAPTOP, Recording, Span, WebcamSubject};

use crate::{Api, Stream};

/// A [`Script`], and the person who acts it.
pub struct Take {
    script: Script,
    seed: u64,
}

impl Deref for Take {
    type Target = Script;

    fn deref(&self) -> &Script {
        &self.script
    }
}

impl DerefMut for Take {
    fn deref_mut(&mut self) -> &mut Script {
        &mut self.script
    }
}

impl Take {
    pub fn new(seed: u64) -> Self {
        Self::on(LAPTOP, seed)
    }

    pub fn on(screen: Screen, seed: u64) -> Self {
        Self { script: Script::new(screen, seed), seed }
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

    /// What a webcam would have seen.
    pub fn record(&self) -> Recording {
        WebcamSubject::new(self.seed).record(&self.path)
    }

    /// Streams it all and finishes the session.
    pub async fn perform(&self, api: &Api, joined: &Joined) -> Result<Recording> {
        let recording = self.record();
        self.send(api, joined, &recording.samples).await.map(|()| recording)
    }

    /// Streams its events with these samples, and finishes the session.
    pub async fn send(&self, api: &Api, joined: &Joined, samples: &[Sample]) -> Result<()> {
        let mut client = Client::new(api, joined);
        let run = client.start_run(self.path.screen, None).await?;
        let mut stream = Stream::open(&api.url, &joined.token).await?;
        for batch in self.batches(run.number, samples) {
            stream.store(&batch).await?;
            client.sent = batch.number + 1;
        }
        client.finish().await.map(drop)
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
