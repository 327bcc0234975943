//! Which code does each kind of job.

use crate::calibration::Request;
use crate::jobs::{Done, Task};
use crate::{App, Result, analysis, calibration, preparation, retention, stimuli};

impl Task {
    pub(super) async fn run(self, app: &App) -> Result<Done> {
        match self {
            Self::Prepare { stimulus } => preparation::prepare(app, stimulus).await?,
            Self::Calibrate { session, method, forced, asked } => {
                let request = Request { method, forced, asked: asked || forced };
                return calibration::calibrate(app, session, request).await;
            }
            Self::Analyse { session } => return analysis::analyse(&app.db, session).await,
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
    pub(super) async fn give_up(&self, app: &App, reason: &str) -> Result<()> {
        match self {
            Self::Prepare { stimulus } => stimuli::fail(&app.db, *stimulus, reason).await,
            _ => Ok(()),
        }
    }
}
