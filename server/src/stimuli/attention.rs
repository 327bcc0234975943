//! What is known of where people look in a stimulus: its attention maps, and reference gaze.

use std::collections::HashSet;

use sqlx::PgExecutor;
use tacit_gaze::attention::ContentMaps;
use tacit_gaze::viewing::StimulusFixation;
use uuid::Uuid;

use super::{MAPS, file};
use crate::db::{packed, sql};
use crate::{App, Result};

/// For the study's stimuli with this content, now or later.
pub async fn set_maps(
    app: &App,
    study: Uuid,
    content_hash: &str,
    maps: &ContentMaps,
) -> Result<()> {
    app.files
        .write(&file(study, content_hash, MAPS), maps.to_bytes().map_err(anyhow::Error::from)?)
        .await
}

/// Gives the number of its viewers.
pub async fn set_reference_gaze(
    db: impl PgExecutor<'_>,
    stimulus: Uuid,
    fixations: &[StimulusFixation],
) -> Result<u32> {
    let viewers = fixations.iter().map(|fixation| fixation.viewer).collect::<HashSet<_>>().len();
    sql("update stimuli set reference_gaze = $2, reference_viewers = $3 where id = $1")
        .bind(stimulus)
        .bind((viewers > 0).then(|| packed::pack(fixations)).transpose()?)
        .bind(viewers as i32)
        .run(db)
        .await?;
    Ok(viewers as u32)
}
