//! Other people's gaze on a stimulus, from a trusted tracker.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use tacit_gaze::viewing::StimulusFixation;
use tacit_protocol::stimulus::Stimulus;
use utoipa_axum::routes;

use crate::access::Owner;
use crate::background::blocking;
use crate::calibration::{self, Refit};
use crate::http::Routes;
use crate::stimuli::{self, StoredStimulus, upload};
use crate::{App, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(set_reference_gaze, delete_reference_gaze))
}

/// Upload reference gaze
///
/// The columns are `viewer,start_ms,duration_ms,x,y`, with times from the stimulus's start and
/// positions as fractions of it. The study's ended sessions are fitted again, which is logged.
#[utoipa::path(put, path = "/stimuli/{id}/reference-gaze", request_body(content = String, content_type = "text/csv"), responses((status = 200, body = Stimulus)))]
async fn set_reference_gaze(
    State(app): State<App>,
    access: Owner<StoredStimulus>,
    body: Body,
) -> Result<Json<Stimulus>> {
    let file = upload::receive(&app, body, tacit_media::limits::TABLE_BYTES as u64).await?;
    let bytes = tokio::fs::read(file.path()).await?;
    let fixations = blocking(move || tacit_media::read_gaze_file(&bytes)).await?;
    let fixations = fixations.map_err(|error| crate::Error::invalid("file", error.to_string()))?;
    store(&app, access, &fixations).await
}

/// Remove reference gaze
#[utoipa::path(delete, path = "/stimuli/{id}/reference-gaze", responses((status = 200, body = Stimulus)))]
async fn delete_reference_gaze(
    State(app): State<App>,
    access: Owner<StoredStimulus>,
) -> Result<Json<Stimulus>> {
    store(&app, access, &[]).await
}

async fn store(
    app: &App,
    access: Owner<StoredStimulus>,
    fixations: &[StimulusFixation],
) -> Result<Json<Stimulus>> {
    let (stimulus, mut tx) = (access.item.stimulus, app.db.begin().await?);
    let reference_viewers = stimuli::set_reference_gaze(&mut *tx, stimulus.id, fixations).await?;
    let cause = Refit::ReferenceGaze { by: access.caller.name(), stimulus: &stimulus.name };
    calibration::refit(&mut tx, stimulus.study_id, cause).await?;
    tx.commit().await?;
    Ok(Json(Stimulus { reference_viewers, ..stimulus }))
}
