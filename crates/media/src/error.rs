//! What can go wrong with a file, in words for the person who brought it.

use crate::limits;

#[derive(Debug, thiserror::Error)]
pub enum MediaError {
    #[error(
        "{0} was not found. Install ffmpeg (`apt install ffmpeg`, `brew install ffmpeg` or `conda install -c conda-forge ffmpeg`) and put it on PATH."
    )]
    MissingProgram(&'static str),
    #[error(
        "This file is not a video or picture that Tacit can read ({0}). Use a video such as MP4, MOV, WebM or AVI, or a JPEG, PNG or WebP picture."
    )]
    NotMedia(String),
    #[error("This sound cannot be used ({0}). Save it as WAV, FLAC or MP3, of at most {minutes} minutes.", minutes = limits::SOUND_MINUTES)]
    BadSound(String),
    #[error("This picture cannot be read ({0}). Save it again as JPEG, PNG or WebP.")]
    BadPicture(#[from] image::ImageError),
    #[error("At {width} by {height} pixels this is larger than the limit of {} megapixels. Scale it down.", limit / 1_000_000)]
    TooManyPixels { width: u32, height: u32, limit: u64 },
    #[error(
        "This video is longer than the limit of {} minutes. Cut it into parts.",
        limits::VIDEO_MINUTES
    )]
    TooLong,
    #[error("ffmpeg could not read this video to its end ({0}). Export it again as MP4.")]
    Damaged(String),
    #[error("ffmpeg was stopped after {0} s on this file. Export it again as a smaller MP4.")]
    TimedOut(u64),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl MediaError {
    /// Whether the file is to blame, so that trying again cannot help.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::MissingProgram(_) | Self::Io(_))
    }
}
