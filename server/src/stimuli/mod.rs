//! Uploaded videos, pictures, sounds and sites. Their files are stored by the hash of their content.

pub mod archive;
mod attention;
mod media;
mod prepare;
mod shown;
pub mod upload;

use std::collections::HashMap;
use std::path::Path;

pub use attention::{set_maps, set_reference_gaze};
pub use media::{serve_file, serve_media};
pub use prepare::{fail, make_maps, make_showable};
use serde::Deserialize;
use sqlx::PgExecutor;
use tacit_gaze::attention::ContentMaps;
use tacit_gaze::viewing::StimulusFixation;
use tacit_media::{MediaKind, sha256};
use tacit_protocol::stimulus::{Stimulus, StimulusKind};
use uuid::Uuid;

use crate::background::blocking;
use crate::db::{packed, sql, word};
use crate::files::{Files, Key};
use crate::jobs::Task;
use crate::names::checked_name;
use crate::{App, Result, secret, studies};

/// The names of a stimulus's files.
pub const ORIGINAL: &str = "original";
const SHOWN: &str = "shown-1";
const MAPS: &str = "maps-1";
const _: () = assert!(ContentMaps::VERSION == 1, "maps of another version need another name");

#[derive(Clone, Deserialize)]
pub struct StoredStimulus {
    #[serde(flatten)]
    pub stimulus: Stimulus,
    pub content_hash: String,
    /// The unguessable part of the address at which it is served.
    pub media_key: String,
    pub media_type: String,
}

/// Selects a [`StoredStimulus`].
pub const BY_ID: &str = "select * from stimulus_documents where id = $1";

impl StoredStimulus {
    pub async fn reference_gaze(&self, app: &App) -> Result<Vec<StimulusFixation>> {
        if self.stimulus.reference_viewers == 0 {
            return Ok(Vec::new());
        }
        let stored =
            sql("select reference_gaze from stimuli where id = $1 and reference_viewers > 0");
        let stored: Option<Vec<u8>> = stored.bind(self.stimulus.id).values(&app.db).await?.pop();
        stored.map_or(Ok(Vec::new()), |bytes| packed::unpack(&bytes))
    }

    pub async fn load(db: impl PgExecutor<'_>, id: Uuid) -> Result<Option<Self>> {
        sql(BY_ID).bind(id).optional(db).await
    }

    pub async fn by_media_key(db: impl PgExecutor<'_>, key: &str) -> Result<Option<Self>> {
        sql("select * from stimulus_documents where media_key = $1").bind(key).optional(db).await
    }

    /// One of its files; `name` may hold slashes.
    pub fn file(&self, name: &str) -> Key {
        file(self.stimulus.study_id, &self.content_hash, name)
    }

    pub async fn maps(&self, app: &App) -> Result<ContentMaps> {
        let bytes = app.files.read(&self.file(MAPS)).await?;
        Ok(ContentMaps::from_bytes(&bytes).map_err(anyhow::Error::from)?)
    }
}

pub fn file(study: Uuid, content_hash: &str, name: &str) -> Key {
    Key::from(format!("{}/{content_hash}/{name}", studies::folder(study)))
}

pub async fn of_study(
    db: impl PgExecutor<'_>,
    study: Uuid,
) -> Result<HashMap<Uuid, StoredStimulus>> {
    let all = sql("select * from stimulus_documents where study_id = $1").bind(study);
    let all: Vec<StoredStimulus> = all.all(db).await?;
    Ok(all.into_iter().map(|stored| (stored.stimulus.id, stored)).collect())
}

pub struct NewStimulus<'a> {
    pub study: Uuid,
    pub name: &'a str,
    pub kind: StimulusKind,
    pub media_type: &'a str,
    pub source_url: Option<&'a str>,
    /// Becomes its [`ORIGINAL`].
    pub file: &'a Path,
}

/// Stores a video, a picture or a file that is named as a sound, and refuses anything else.
pub async fn add_file(app: &App, study: Uuid, name: &str, file: &Path) -> Result<StoredStimulus> {
    let (ffmpeg, path) = (app.ffmpeg.clone(), file.to_owned());
    if StimulusKind::by_name(name) == Some(StimulusKind::Sound) {
        let copy = app.files.scratch_file()?;
        let copy =
            blocking(move || ffmpeg.copy_sound(&path, copy.path()).map(|ms| (copy, ms))).await??;
        return add_sound(app, study, name, copy.0.path(), copy.1).await;
    }
    let info = blocking(move || ffmpeg.probe(&path)).await??;
    let kind = match info.kind {
        MediaKind::Video => StimulusKind::Video,
        MediaKind::Picture => StimulusKind::Picture,
    };
    add(app, NewStimulus { study, name, kind, media_type: info.media_type, source_url: None, file })
        .await
}

/// Only the copy that browsers get is kept, for it has lost nothing that can be heard.
async fn add_sound(
    app: &App,
    study: Uuid,
    name: &str,
    file: &Path,
    duration_ms: f64,
) -> Result<StoredStimulus> {
    let (kind, media_type) = (StimulusKind::Sound, "audio/flac");
    let mut stored =
        add(app, NewStimulus { study, name, kind, media_type, source_url: None, file }).await?;
    stored.stimulus.media =
        Some(prepare::set_media(app, &stored, (0, 0), Some(duration_ms)).await?);
    Ok(stored)
}

/// Stores the file, and leaves the rest to a job.
pub async fn add(app: &App, new: NewStimulus<'_>) -> Result<StoredStimulus> {
    let name = checked_name("name", new.name)?;
    let path = new.file.to_owned();
    let (content_hash, bytes) =
        blocking(move || std::fs::File::open(path).and_then(sha256)).await??;
    app.files.upload(new.file, &file(new.study, &content_hash, ORIGINAL)).await?;

    let mut tx = app.db.begin().await?;
    let stored = sql(
        "insert into stimuli (id, study_id, name, kind, content_hash, media_key, media_type, bytes, source_url)
         values ($1, $2, $3, $4, $5, $6, $7, $8, $9) returning *",
    )
    .bind(Uuid::new_v4())
    .bind(new.study)
    .bind(name)
    .bind(word(new.kind))
    .bind(content_hash)
    .bind(secret::token())
    .bind(new.media_type)
    .bind(bytes as i64)
    .bind(new.source_url);
    let stored: StoredStimulus = stored.one(&mut *tx).await?;
    Task::Prepare { stimulus: stored.stimulus.id }.enqueue(&mut *tx).await?;
    tx.commit().await?;
    Ok(stored)
}

/// The names of the stimuli whose uploads the file store does not hold.
pub async fn missing_files(db: impl PgExecutor<'_>, files: &Files) -> Result<Vec<String>> {
    let mut missing = Vec::new();
    for stored in sql("select * from stimulus_documents").all::<StoredStimulus>(db).await? {
        if !files.exists(&stored.file(ORIGINAL)).await? {
            missing.push(stored.stimulus.name);
        }
    }
    Ok(missing)
}

/// Deletes the files of one content, or all of a study's, unless a stimulus still has them.
pub async fn delete_unused_files(app: &App, study: Uuid, content_hash: Option<&str>) -> Result<()> {
    let used = sql(
        "select exists (
            select from stimuli where study_id = $1 and content_hash = coalesce($2, content_hash))",
    );
    if used.bind(study).bind(content_hash).value(&app.db).await? {
        return Ok(());
    }
    app.files.delete_folder(&file(study, content_hash.unwrap_or_default(), "")).await
}
