//! Uploaded videos, pictures, sounds and websites.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Stimulus {
    pub id: Uuid,
    pub study_id: Uuid,
    pub name: String,
    pub kind: StimulusKind,
    pub state: StimulusState,
    /// From 0 to 1, while it is being processed.
    pub progress: f32,
    /// Why it failed.
    pub error: Option<String>,
    /// What will not work in a hosted site.
    pub warnings: Vec<String>,
    /// Where an imported site came from.
    pub source_url: Option<String>,
    /// The size of the upload.
    pub bytes: u64,
    /// Present once it can be shown, which may be before its attention maps are done.
    pub media: Option<Media>,
    /// How many viewers the uploaded reference gaze holds.
    pub reference_viewers: u32,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum StimulusKind {
    Video,
    Picture,
    Site,
    Sound,
}

impl StimulusKind {
    /// What a file of this name would be, if its ending is that of a picture, a video or a sound.
    pub fn by_name(name: &str) -> Option<Self> {
        Some(match name.rsplit_once('.')?.1.to_lowercase().as_str() {
            "png" | "jpg" | "jpeg" | "webp" | "gif" | "bmp" | "svg" | "tif" | "tiff" => {
                Self::Picture
            }
            "mp4" | "m4v" | "mov" | "webm" | "mkv" | "avi" | "mpg" | "mpeg" | "wmv" => Self::Video,
            "wav" | "mp3" | "flac" | "ogg" | "oga" | "opus" | "m4a" | "aac" | "aif" | "aiff" => {
                Self::Sound
            }
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum StimulusState {
    Processing,
    Ready,
    Failed,
}

/// A stimulus as a browser shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Media {
    /// An unguessable path on this server that needs no other credential: the playable file, or
    /// a site's first page.
    pub url: String,
    /// In pixels; 0 for a site or a sound.
    pub width: u32,
    pub height: u32,
    pub duration_ms: Option<f64>,
}

/// Describes a file that is sent as the request's body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Upload {
    /// The file's name.
    pub name: String,
    /// Whether it is a website: a zip archive, an HTML file or a tall screenshot.
    #[serde(default)]
    pub site: bool,
}

/// What became of a zip archive's pictures, videos and sounds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Unpacked {
    pub stimuli: Vec<Stimulus>,
    /// Each file that cannot be used, with the cause.
    pub refused: Vec<String>,
}

/// A site to import, or a live one to check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SiteAddress {
    pub url: String,
}

/// Whether a live site can be used in a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SiteCheck {
    pub can_be_framed: bool,
    pub has_script: bool,
    /// What to change, for the site's owner.
    pub problems: Vec<String>,
}
