//! The gaze that a stored calibration gives.

use sqlx::PgPool;
use sqlx::types::Json;
use std::sync::Arc;
use tacit_pipeline::{SessionCalibration, SessionGaze, SessionViewing, assess};
use tacit_protocol::analysis::SessionReport;
use tacit_protocol::calibration::CalibrationDocument;

use crate::background::blocking;
use crate::db::{packed, sql};
use crate::{Result, sessions};

/// As it was stored, or else from the session's samples. Its times are less the fitted lag.
pub async fn gaze(
    db: &PgPool,
    document: CalibrationDocument,
    viewing: Arc<SessionViewing>,
) -> Result<SessionGaze> {
    let stored = sql("select gaze from calibrations where id = $1 and gaze is not null");
    let stored: Option<Vec<u8>> = stored.bind(document.id).values(db).await?.pop();
    let calibration = SessionCalibration::from(document);
    blocking(move || match stored {
        Some(stored) => Ok(SessionGaze::from_stored(packed::unpack(&stored)?, &calibration)),
        None => Ok(viewing.gaze(&calibration)),
    })
    .await?
}

pub async fn report(db: &PgPool, document: CalibrationDocument) -> Result<SessionReport> {
    let stored = sql("select report from summaries where calibration_id = $1").bind(document.id);
    if let Some(Json(report)) = stored.values(db).await?.pop() {
        return Ok(report);
    }
    // Previews and fits of part of a session have no summary.
    let record = sessions::record(db, document.session_id).await?;
    blocking(move || {
        let (id, calibration) = (document.id, SessionCalibration::from(document));
        let (viewing, timeline) = SessionViewing::bare(record);
        assess(id, &calibration, &viewing, &timeline, &viewing.gaze(&calibration)).report
    })
    .await
}
