//! Work that takes too long for a request.
//!
//! A job is a row of Postgres, so it is asked for in the transaction that makes it necessary and
//! is erased with its session or study. It carries ids only, may run twice, and succeeds if what
//! it is about is gone.

pub mod queue;

pub use queue::{count, enqueue_all};
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use tacit_gaze::Method;
use uuid::Uuid;

use crate::Result;

/// The fields `session` and `stimulus` tie a job to what it is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Task {
    Prepare {
        stimulus: Uuid,
    },
    Calibrate {
        session: Uuid,
        /// By default the session's own and the study's.
        method: Option<Method>,
        /// Gives a new version even if nothing has changed.
        forced: bool,
        /// Somebody has asked for the study's present settings. Otherwise the session keeps its own.
        #[serde(default)]
        asked: bool,
    },
    Analyse {
        session: Uuid,
    },
    DeleteFeatures {
        session: Uuid,
    },
    DeleteFiles {
        study: Uuid,
        content_hash: Option<String>,
    },
}

/// Earlier ones go first.
#[derive(Clone, Copy)]
pub enum Priority {
    /// Files. They have a lane of their own, so that a long video holds up no calibration.
    Files,
    /// It is brief, and the results wait for it.
    Analysis,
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
    /// If its samples, its cohort or the reference gaze have changed.
    pub fn calibrate(session: Uuid) -> Self {
        Self::Calibrate { session, method: None, forced: false, asked: false }
    }

    pub async fn enqueue(self, db: impl PgExecutor<'_>) -> Result<()> {
        let priority = match self {
            Self::Prepare { .. } | Self::DeleteFiles { .. } => Priority::Files,
            Self::Analyse { .. } => Priority::Analysis,
            _ => Priority::Refit,
        };
        self.enqueue_at(db, priority).await
    }

    pub async fn enqueue_at(self, db: impl PgExecutor<'_>, priority: Priority) -> Result<()> {
        enqueue_all(db, vec![self], priority).await
    }
}
