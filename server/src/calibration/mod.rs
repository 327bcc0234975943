//! Fits sessions, and keeps every version that draws on nobody who was erased.

mod cohort;
mod curve;
mod erased;
mod gaze;
mod inputs;
mod job;
mod refit;
mod store;

pub use curve::learning_curve;
pub use erased::outdate;
pub use gaze::{gaze, report};
pub use job::{Request, calibrate, fit_fallbacks};
pub use refit::{Refit, recalibrate_study, refit};
use serde::Deserialize;
use sqlx::PgExecutor;
use tacit_gaze::Method;
use tacit_protocol::calibration::CalibrationDocument;
use uuid::Uuid;

use crate::Result;
use crate::db::sql;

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
