//! Commits everyone's batches in groups. While one group commits the next gathers, so a lone
//! batch waits for nobody and a crowd shares each flush of the disk.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sqlx::PgPool;
use tacit_protocol::{Problem, ProblemCode};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

use super::Incoming;
use super::commit::commit;
use crate::db::separate_pool;

/// Several, so that one can send its rows while another waits for the disk.
pub const CONNECTIONS: u32 = 2;
const GROUP: usize = 128;
/// Senders wait while this much is waiting to be committed.
const WAITING_BYTES: usize = 32 << 20;
const WAITING_BATCHES: usize = 4_096;
const COMMIT_TIME: Duration = Duration::from_secs(30);
/// How long a failure counts against the server's health if no commit follows it.
const TROUBLE_TIME: Duration = Duration::from_secs(10);

type Stored = Result<(), Problem>;
type Trouble = Arc<Mutex<Option<(Instant, Problem)>>>;

struct Waiting {
    incoming: Incoming,
    stored: oneshot::Sender<Stored>,
    since: Instant,
    _room: Option<OwnedSemaphorePermit>,
}

#[derive(Clone)]
pub struct Writer {
    queue: mpsc::Sender<Waiting>,
    room: Arc<Semaphore>,
    trouble: Trouble,
}

impl Writer {
    pub fn start(db: &PgPool) -> Self {
        let (queue, waiting) = mpsc::channel(WAITING_BATCHES);
        let (waiting, trouble) = (Arc::new(tokio::sync::Mutex::new(waiting)), Trouble::default());
        let pool = separate_pool(db, CONNECTIONS);
        for _ in 0..CONNECTIONS {
            let (pool, waiting, trouble) = (pool.clone(), waiting.clone(), trouble.clone());
            tokio::spawn(async move {
                let mut group = Vec::new();
                while waiting.lock().await.recv_many(&mut group, GROUP).await > 0 {
                    write(&pool, std::mem::take(&mut group), &trouble).await;
                }
            });
        }
        Self { queue, room: Arc::new(Semaphore::new(WAITING_BYTES)), trouble }
    }

    /// Waits for room in the queue. What it returns is ready once the batch is committed.
    pub async fn submit(&self, incoming: Incoming) -> impl Future<Output = Stored> + use<> {
        let since = Instant::now();
        let _room = self.room.clone().acquire_many_owned(incoming.body.len() as u32).await.ok();
        let (stored, outcome) = oneshot::channel();
        // If the writer has stopped, the sender is dropped and the outcome says so.
        self.queue.send(Waiting { incoming, stored, since, _room }).await.ok();
        async { outcome.await.unwrap_or_else(|_| Err(unavailable())) }
    }

    /// Why the last group could not be stored, if that was a moment ago.
    pub fn trouble(&self) -> Option<Problem> {
        let (at, problem) = self.trouble.lock().ok()?.clone()?;
        (at.elapsed() < TROUBLE_TIME).then_some(problem)
    }
}

fn unavailable() -> Problem {
    Problem::new(ProblemCode::Unavailable, "The database does not answer. Try again shortly.")
}

async fn write(pool: &PgPool, group: Vec<Waiting>, trouble: &Trouble) {
    let batches: Vec<_> = group.iter().map(|waiting| &waiting.incoming).collect();
    let outcomes = match tokio::time::timeout(COMMIT_TIME, commit(pool, &batches)).await {
        Ok(outcomes) => outcomes.map_err(|error| error.report()),
        Err(_) => Err(unavailable()),
    };
    if let Ok(mut trouble) = trouble.lock() {
        *trouble = outcomes.as_ref().err().map(|problem| (Instant::now(), problem.clone()));
    }
    // Whatever went wrong with a whole group, its senders must keep their batches.
    let outcomes = outcomes.unwrap_or_else(|problem| {
        vec![Err(Problem::new(ProblemCode::Unavailable, problem.detail)); group.len()]
    });
    let waits = metrics::histogram!("tacit_batch_commit_seconds");
    let refused = outcomes.iter().filter(|outcome| outcome.is_err()).count();
    metrics::counter!("tacit_batches_refused_total").increment(refused as u64);
    for (waiting, outcome) in group.into_iter().zip(outcomes) {
        waits.record(waiting.since.elapsed());
        // The sender may have gone; it will send the batch again and be told then.
        waiting.stored.send(outcome).ok();
    }
}
