//! Makes an upload playable and computes its attention maps.

use std::ops::Range;
use std::time::Duration;

use sqlx::PgPool;
use sqlx::types::Json;
use tacit_media::MediaError;
use tacit_protocol::stimulus::{Media, StimulusKind};
use tempfile::NamedTempFile;
use tokio::sync::watch;
use uuid::Uuid;

use super::shown::PLAYABLE;
use super::{MAPS, ORIGINAL, SHOWN, StoredStimulus};
use crate::background::{blocking, in_background};
use crate::db::sql;
use crate::{App, Result};

pub async fn make_maps(app: &App, stored: &StoredStimulus) -> Result<()> {
    let shown = make_showable(app, stored).await?;
    if !app.files.exists(&stored.file(MAPS)).await? {
        let maps = with_progress(app, stored.stimulus.id, 0.5..1.0, move |app, progress| {
            tacit_media::attention_maps(&app.ffmpeg, &app.networks, shown.path(), progress)
        });
        super::set_maps(app, stored.stimulus.study_id, &stored.content_hash, &maps.await?).await?;
    }
    Ok(())
}

/// Gives the stimulus its `media`, and returns the file that browsers get.
pub async fn make_showable(app: &App, stored: &StoredStimulus) -> Result<NamedTempFile> {
    let id = stored.stimulus.id;
    let is_video = stored.stimulus.kind == StimulusKind::Video;
    let is_new = !app.files.exists(&stored.file(SHOWN)).await?
        && !app.files.exists(&stored.file(PLAYABLE)).await?;
    let shown = if is_video && is_new {
        let original = app.files.download(&stored.file(ORIGINAL)).await?;
        let playable = app.files.scratch_file()?;
        let playable = with_progress(app, id, 0.0..0.5, move |app, progress| {
            app.ffmpeg.make_playable(original.path(), playable.path(), progress).map(|()| playable)
        });
        let playable = playable.await?;
        app.files.upload(playable.path(), &stored.file(SHOWN)).await?;
        playable
    } else {
        app.files.download(&stored.shown_file(app).await?).await?
    };
    let (ffmpeg, path) = (app.ffmpeg.clone(), shown.path().to_owned());
    let info = blocking(move || ffmpeg.probe(&path)).await??;
    set_media(app, stored, (info.width, info.height), is_video.then_some(info.duration_ms)).await?;
    Ok(shown)
}

pub(super) async fn set_media(
    app: &App,
    stored: &StoredStimulus,
    (width, height): (u32, u32),
    duration_ms: Option<f64>,
) -> Result<Media> {
    let media = Media { url: format!("/media/{}", stored.media_key), width, height, duration_ms };
    let update = sql("update stimuli set media = $2 where id = $1").bind(stored.stimulus.id);
    update.bind(Json(&media)).run(&app.db).await?;
    Ok(media)
}

pub async fn fail(db: &PgPool, id: Uuid, reason: &str) -> Result<()> {
    let failed = sql("update stimuli set state = 'failed', error = $2 where id = $1");
    failed.bind(id).bind(reason).run(db).await?;
    Ok(())
}

/// Runs work whose progress fills `part` of the stimulus's.
async fn with_progress<T: Send + 'static>(
    app: &App,
    id: Uuid,
    part: Range<f64>,
    work: impl FnOnce(&App, &dyn Fn(f64)) -> Result<T, MediaError> + Send + 'static,
) -> Result<T> {
    let (report, done) = watch::channel(0.0);
    let own = app.clone();
    let mut work = std::pin::pin!(in_background(move || {
        work(&own, &|fraction| report.send_modify(|done| *done = fraction))
    }));
    loop {
        if let Ok(result) = tokio::time::timeout(Duration::from_millis(500), &mut work).await {
            return Ok(result??);
        }
        let progress = part.start + *done.borrow() * (part.end - part.start);
        let update = sql("update stimuli set progress = $2 where id = $1").bind(id).bind(progress);
        // Progress that cannot be stored is no reason to throw the work away.
        update.run(&app.db).await.ok();
    }
}
