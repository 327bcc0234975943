//! Other people's gaze on a stimulus, from a trusted tracker.

use std::collections::HashSet;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use tacit_gaze::viewing::StimulusFixation;
use tacit_protocol::stimulus::Stimulus;
use utoipa_axum::routes;

use crate::access::Owner;
use crate::background::blocking;
use crate::calibration::{self, Refit};
use crate::db::{packed, sql};
use crate::http::Routes;
use crate::stimuli::{StoredStimulus, upload};
use crate::{App, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(set_reference_gaze, delete_reference_gaze))
}

/// Upload reference gaze
///
/// The columns are `viewer,start_ms,duration_ms,x,y`, with times from the stimulus's start and
/// positions as fractions of it. The study's ended sessions are fitted again.
#[utoipa::path(put, path = "/stimuli/{id}/reference-gaze", request_body(content = String, content_type = "text/csv"), responses((status = 200, body = Stimulus)))]
async fn set_reference_gaze(
    State(app): State<App>,
    access: Owner<StoredStimulus>,
    body: Body,
) -> Result<Json<Stimulus>> {
    let file = upload::receive(&app, body, tacit_media::limits::TABLE_BYTES as u64).await?;
    let bytes = tokio::fs::read(file.path()).await?;
    let looks = blocking(move || tacit_media::read_gaze_file(&bytes)).await?;
    let looks = looks.map_err(|error| crate::Error::invalid("file", error.to_string()))?;
    store(&app, access.item.stimulus, &looks).await
}

/// Remove reference gaze
#[utoipa::path(delete, path = "/stimuli/{id}/reference-gaze", responses((status = 200, body = Stimulus)))]
async fn delete_reference_gaze(
    State(app): State<App>,
    access: Owner<StoredStimulus>,
) -> Result<Json<Stimulus>> {
    store(&app, access.item.stimulus, &[]).await
}

async fn store(
    app: &App,
    stimulus: Stimulus,
    looks: &[StimulusFixation],
) -> Result<Json<Stimulus>> {
    let viewers = looks.iter().map(|look| look.viewer).collect::<HashSet<_>>().len();
    let mut tx = app.db.begin().await?;
    sql("update stimuli set reference_gaze = $2, reference_viewers = $3 where id = $1")
        .bind(stimulus.id)
        .bind((viewers > 0).then(|| packed::pack(looks)).transpose()?)
        .bind(viewers as i32)
        .run(&mut *tx)
        .await?;
    calibration::refit(&mut tx, stimulus.study_id, Refit::All).await?;
    tx.commit().await?;
    Ok(Json(Stimulus { reference_viewers: viewers as u32, ..stimulus }))
}
