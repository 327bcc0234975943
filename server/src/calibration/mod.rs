//! Fits sessions, and keeps every version that draws on nobody who was erased.

mod cohort;
mod curve;
mod erased;
mod job;
mod viewing;

pub use curve::learning_curve;
pub use erased::outdate;
pub use job::{calibrate, fit_reserves};
use serde::Deserialize;
use sqlx::{PgConnection, PgExecutor};
use tacit_gaze::{Calibration, Method};
use tacit_protocol::calibration::CalibrationDocument;
use uuid::Uuid;

use crate::Result;
use crate::db::sql;
use crate::jobs::{self, Priority};

/// A row of `calibration_documents`.
#[derive(Deserialize)]
pub struct StoredCalibration {
    pub study_id: Uuid,
    pub document: CalibrationDocument,
}

impl StoredCalibration {
    pub const BY_ID: &str = "select * from calibration_documents where id = $1";
}

pub async fn load(db: impl PgExecutor<'_>, id: Uuid) -> Result<Option<CalibrationDocument>> {
    let stored = sql(StoredCalibration::BY_ID).bind(id).optional::<StoredCalibration>(db).await?;
    Ok(stored.map(|stored| stored.document))
}

pub async fn latest(
    db: impl PgExecutor<'_>,
    session: Uuid,
    method: Method,
) -> Result<Option<CalibrationDocument>> {
    let latest = sql("select * from calibration_documents where session_id = $1 and method = $2
         order by version desc limit 1");
    let stored = latest.bind(session).bind(method.name()).optional::<StoredCalibration>(db).await?;
    Ok(stored.map(|stored| stored.document))
}

/// The versions that results may rest on: those of the whole session, and each method's last.
pub async fn worth_keeping(
    db: impl PgExecutor<'_>,
    session: Uuid,
) -> Result<Vec<CalibrationDocument>> {
    let versions = sql("select * from calibration_documents d
         where session_id = $1 and (complete or version =
            (select max(version) from calibrations where session_id = $1 and method = d.method))");
    let versions: Vec<StoredCalibration> = versions.bind(session).all(db).await?;
    Ok(versions.into_iter().map(|stored| stored.document).collect())
}

/// Which of a study's ended sessions to fit again.
pub enum Refit {
    All,
    /// Those that had fewer others' gaze than a fit can use.
    WantingCohort,
}

impl Refit {
    pub async fn sessions(&self, db: impl PgExecutor<'_>, study: Uuid) -> Result<Vec<Uuid>> {
        sql("select id from sessions
             where study_id = $1 and state <> 'running' and not preview and not features_deleted
                and (wants_cohort or not $2)
             order by started_at")
        .bind(study)
        .bind(matches!(self, Self::WantingCohort))
        .values(db)
        .await
    }
}

/// A session whose inputs turn out to be unchanged gets no new version.
pub async fn refit(tx: &mut PgConnection, study: Uuid, which: Refit) -> Result<()> {
    let tasks = which.sessions(&mut *tx, study).await?.into_iter().map(jobs::Task::calibrate);
    jobs::enqueue_all(tx, tasks.collect(), Priority::Refit).await
}

/// JSON has no NaN, so a fit that holds one could be stored but never read.
fn survives_json(calibration: &Calibration) -> bool {
    serde_json::to_value(calibration).and_then(serde_json::from_value::<Calibration>).is_ok()
}
