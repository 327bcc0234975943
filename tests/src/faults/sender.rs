//! A client that takes a study again and again, and repeats whatever was not acknowledged.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tacit_protocol::Problem;
use tacit_protocol::batch::Batch;
use tacit_protocol::participation::Ending;
use tacit_protocol::session::{Finish, NewRun, Run};
use tacit_protocol::stream::Reply;
use tacit_protocol::study::Study;
use tokio::sync::watch;
use tokio::time::sleep;
use uuid::Uuid;

use crate::{Api, PATIENCE, Stream, Take};

/// The link's parameter by which a join whose answer was lost finds its session again.
pub const ID: &str = "id";
/// Several batches go out at once, so that faults catch some between commit and acknowledgement.
const BURST: usize = 4;
const PAUSE: Duration = Duration::from_millis(400);

pub struct Sender {
    pub api: Api,
    pub study: Study,
    pub seed: u64,
}

pub struct Delivered {
    pub session: Uuid,
    pub offset_ms: f64,
    pub times_ms: Vec<f64>,
    pub reconnections: usize,
}

impl Sender {
    pub async fn run_until(self, calm: watch::Receiver<bool>) -> Result<Vec<Delivered>> {
        let (take, _) = Take::default_study(self.seed);
        let recording = take.record();
        let times_ms: Vec<_> = recording.samples.iter().map(|sample| sample.time_ms).collect();
        let mut delivered = Vec::new();
        while !*calm.borrow() {
            let id = format!("{}-{}", self.seed, delivered.len());
            let link = [(ID, id.as_str())];
            let joined = insist(|| self.api.join(&self.study, &link)).await?;
            let (api, session) = (self.api.with_token(&joined.token), joined.plan.session_id);
            let [runs, finish] =
                ["runs", "finish"].map(|route| format!("/sessions/{session}/{route}"));
            let setup = NewRun {
                clock_ms: 0.0,
                screen: recording.screen,
                camera: None,
                rig: None,
                client: None,
            };
            let run: Run = insist(|| api.post(&runs, &setup)).await?;

            let batches = take.batches(run.number, &recording.samples);
            let mut unacknowledged =
                batches.into_iter().map(|batch| (batch.number, batch)).collect();
            let (started, mut reconnections) = (Instant::now(), 0);
            while let Err(error) = self.stream(&joined.token, &mut unacknowledged).await {
                wait_out(error, started).await?;
                reconnections += 1;
            }
            // It claims no batches, so that a loss shows in the comparison and not as a refusal.
            let form = Finish::default();
            insist(|| api.post::<Ending>(&finish, &form)).await?;
            delivered.push(Delivered {
                session,
                offset_ms: run.offset_ms,
                times_ms: times_ms.clone(),
                reconnections,
            });
        }
        Ok(delivered)
    }

    async fn stream(&self, token: &str, unacknowledged: &mut BTreeMap<u32, Batch>) -> Result<()> {
        let mut stream = Stream::open(&self.api.url, token).await?;
        while !unacknowledged.is_empty() {
            let burst: Vec<_> = unacknowledged.values().take(BURST).map(Batch::encode).collect();
            let count = burst.len();
            for bytes in burst {
                stream.send(bytes).await?;
            }
            for _ in 0..count {
                match stream.reply().await? {
                    Reply::Ack { number, .. } => unacknowledged.remove(&number),
                    Reply::Refused { problem, .. } => return Err(problem.into()),
                    reply => bail!("unexpected {reply:?}"),
                };
            }
            sleep(PAUSE).await;
        }
        Ok(())
    }
}

async fn insist<T, F: Future<Output = Result<T>>>(attempt: impl Fn() -> F) -> Result<T> {
    let started = Instant::now();
    loop {
        match attempt().await {
            Ok(value) => return Ok(value),
            Err(error) => wait_out(error, started).await?,
        }
    }
}

/// Pauses after a failure that may pass, and gives back any other.
async fn wait_out(error: anyhow::Error, started: Instant) -> Result<()> {
    let lasting =
        error.downcast_ref::<Problem>().is_some_and(|problem| !problem.code.is_temporary());
    if lasting || started.elapsed() > PATIENCE * 2 {
        return Err(error);
    }
    sleep(PAUSE / 2).await;
    Ok(())
}
