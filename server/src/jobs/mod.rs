//! Work that takes too long for a request.
//!
//! A job is a row of Postgres, so it is asked for in the transaction that makes it necessary and
//! is erased with its session or study. It carries ids only, may run twice, and succeeds if what
//! it is about is gone.

mod background;
mod queue;
mod routes;
mod schedule;
mod worker;

pub use background::in_background;
pub use queue::{count, enqueue_all};
pub use routes::routes;
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use tacit_gaze::Method;
use uuid::Uuid;
pub use worker::work;

use crate::{App, Result, calibration, retention, stimuli};

/// The fields `session` and `stimulus` tie a job to what it is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Task {
    Prepare { stimulus: Uuid },
    Calibrate { session: Uuid, method: Option<Method>, forced: bool },
    DeleteFeatures { session: Uuid },
    DeleteFiles { study: Uuid, content_hash: Option<String> },
}

/// Earlier ones go first.
#[derive(Clone, Copy)]
pub enum Priority {
    /// Files. They have a lane of their own, so that a long video holds up no calibration.
    Files,
    /// Someone is waiting for it.
    Awaited,
    Refit,
    /// A running session's calibration. Only one lane takes these.
    Interim,
}

pub enum Done {
    Yes,
    /// It needs another job's result.
    NotYet,
}

impl Task {
    /// By the study's methods, if anything has changed.
    pub fn calibrate(session: Uuid) -> Self {
        Self::Calibrate { session, method: None, forced: false }
    }

    pub async fn enqueue(self, db: impl PgExecutor<'_>) -> Result<()> {
        let priority = match self {
            Self::Prepare { .. } | Self::DeleteFiles { .. } => Priority::Files,
            _ => Priority::Refit,
        };
        self.enqueue_at(db, priority).await
    }

    pub async fn enqueue_at(self, db: impl PgExecutor<'_>, priority: Priority) -> Result<()> {
        enqueue_all(db, vec![self], priority).await
    }

    async fn run(self, app: &App) -> Result<Done> {
        match self {
            Self::Prepare { stimulus } => stimuli::prepare(app, stimulus).await?,
            Self::Calibrate { session, method, forced } => {
                return calibration::calibrate(app, session, method, forced).await;
            }
            Self::DeleteFeatures { session } => {
                return retention::delete_features(app, session).await;
            }
            Self::DeleteFiles { study, content_hash } => {
                stimuli::delete_unused_files(app, study, content_hash.as_deref()).await?;
            }
        }
        Ok(Done::Yes)
    }

    /// Shows on what it was about that it will not be tried again.
    async fn give_up(&self, app: &App, reason: &str) -> Result<()> {
        match self {
            Self::Prepare { stimulus } => stimuli::fail(&app.db, *stimulus, reason).await,
            _ => Ok(()),
        }
    }
}
