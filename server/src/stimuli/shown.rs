//! What browsers get of an upload: a copy that does not say where, when or by whom it was made.
//!
//! A copy that is missing is made when it is first asked for. That covers the files of hosted sites,
//! and whatever an earlier Tacit stored.

use tacit_media::{MediaError, picture_without_metadata};
use tacit_protocol::stimulus::StimulusKind;
use tempfile::NamedTempFile;
use tokio::sync::Mutex;

use super::{ORIGINAL, SHOWN, StoredStimulus};
use crate::background::in_background;
use crate::files::Key;
use crate::{App, Result};

/// What an earlier Tacit showed of a video.
pub(super) const PLAYABLE: &str = "playable";
/// Those of whole videos, which a browser may play.
const VIDEO_TYPES: [&str; 5] =
    ["video/mp4", "video/webm", "video/quicktime", "video/x-m4v", "video/x-matroska"];

/// One copy of each kind is made at a time, so a crowd that asks for the same file shares the work,
/// and no picture waits for a video.
static PICTURES: Mutex<()> = Mutex::const_new(());
static VIDEOS: Mutex<()> = Mutex::const_new(());

impl StoredStimulus {
    /// The video, the picture or the sound as browsers get it.
    pub(super) async fn shown_file(&self, app: &App) -> Result<Key> {
        if self.stimulus.kind == StimulusKind::Sound {
            return Ok(self.file(ORIGINAL));
        }
        let is_video = self.stimulus.kind == StimulusKind::Video;
        let from = self.file(if is_video { PLAYABLE } else { ORIGINAL });
        self.copy_once(app, from, self.file(SHOWN), is_video).await
    }

    /// One of a hosted site's files as browsers get it.
    pub async fn shown_site_file(&self, app: &App, file: Key, media_type: &str) -> Result<Key> {
        let is_video = VIDEO_TYPES.iter().any(|video| media_type.starts_with(video));
        if !is_video && !media_type.starts_with("image/") {
            return Ok(file);
        }
        let copy = Key::from(format!("{file}-{SHOWN}"));
        self.copy_once(app, file, copy, is_video).await
    }

    async fn copy_once(&self, app: &App, from: Key, to: Key, is_video: bool) -> Result<Key> {
        if app.files.exists(&to).await? {
            return Ok(to);
        }
        let (app, study, hash) = (app.clone(), self.stimulus.study_id, self.content_hash.clone());
        // The work goes on if the browser that asked for it gives up.
        let copying = tokio::spawn(async move {
            let _turn = if is_video { VIDEOS.lock().await } else { PICTURES.lock().await };
            if !app.files.exists(&to).await? {
                if is_video {
                    app.files.upload(video_copy(&app, &from).await?.path(), &to).await?;
                } else {
                    app.files.write(&to, picture_copy(&app, &from).await?).await?;
                }
                // The stimulus may have been deleted meanwhile.
                super::delete_unused_files(&app, study, Some(&hash)).await?;
            }
            Result::<Key>::Ok(to)
        });
        copying.await.map_err(anyhow::Error::from)?
    }
}

async fn picture_copy(app: &App, from: &Key) -> Result<bytes::Bytes> {
    let picture = app.files.read(from).await?;
    in_background(move || picture_without_metadata(&picture).map_or(picture, Into::into)).await
}

async fn video_copy(app: &App, from: &Key) -> Result<NamedTempFile> {
    let (video, copy) = (app.files.download(from).await?, app.files.scratch_file()?);
    let ffmpeg = app.ffmpeg.clone();
    let copied = in_background(move || {
        match ffmpeg.copy_without_metadata(video.path(), copy.path()) {
            // A site's file can be one part of a stream, which only the site's own player can read.
            Err(MediaError::NotMedia(_)) => Ok(video),
            result => result.map(|()| copy),
        }
    });
    Ok(copied.await??)
}
