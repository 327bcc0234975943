//! Copies a study's design, settings and stimuli, and none of its sessions.

use std::collections::HashMap;

use tacit_protocol::limits::NAME_LENGTH;
use tacit_protocol::stimulus::StimulusState;
use tacit_protocol::study::NewStudy;
use uuid::Uuid;

use crate::db::sql;
use crate::jobs::Task;
use crate::studies::{self, StoredStudy, folder};
use crate::{App, Result, secret, stimuli};

const SUFFIX: &str = " (copy)";

pub async fn duplicate(app: &App, study: StoredStudy, owner: Option<Uuid>) -> Result<StoredStudy> {
    let id = Uuid::new_v4();
    let mut design = studies::design(&app.db, study.id, study.revision).await?;
    let uploads = stimuli::of_study(&app.db, study.id).await?;
    let copies: HashMap<_, _> = uploads.keys().map(|&upload| (upload, Uuid::new_v4())).collect();
    for stimulus in design.steps.iter_mut().flat_map(|step| step.uploads_mut()) {
        *stimulus = copies.get(stimulus).copied().unwrap_or(*stimulus);
    }
    app.files.copy_folder(&folder(study.id), &folder(id)).await?;

    let mut tx = app.db.begin().await?;
    let name = study.name.chars().take(NAME_LENGTH - SUFFIX.len()).chain(SUFFIX.chars()).collect();
    let new = NewStudy { name, design, settings: study.settings };
    let copy = super::insert(&mut tx, id, owner, &new).await?;
    let analysis = sql("update studies set analysis_settings = $2 where id = $1").bind(id);
    analysis.bind(sqlx::types::Json(study.analysis_settings)).run(&mut *tx).await?;
    for (original, stimulus) in copies {
        sql("insert into stimuli (id, study_id, media_key, media, name, kind, content_hash, media_type,
                bytes, state, progress, error, warnings, source_url, reference_gaze, reference_viewers)
             select $2, $3, $4, replace(media::text, media_key, $4)::jsonb, name, kind, content_hash,
                media_type, bytes, state, progress, error, warnings, source_url, reference_gaze,
                reference_viewers
             from stimuli where id = $1")
        .bind(original)
        .bind(stimulus)
        .bind(id)
        .bind(secret::token())
        .run(&mut *tx)
        .await?;
        if uploads[&original].stimulus.state == StimulusState::Processing {
            Task::Prepare { stimulus }.enqueue(&mut *tx).await?;
        }
    }
    tx.commit().await?;
    Ok(copy)
}
