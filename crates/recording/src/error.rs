//! What went wrong, and in which file.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", file.display())]
pub struct TrackError {
    pub file: PathBuf,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("this is not a recording's description: {0}")]
    Json(#[from] serde_json::Error),
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Media(#[from] tacit_media::MediaError),
    #[error(transparent)]
    Table(#[from] tacit_media::table::TableError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<&str> for Problem {
    fn from(text: &str) -> Self {
        Self::Invalid(text.to_owned())
    }
}

impl TrackError {
    /// Blames a problem on a file.
    pub(crate) fn at<P: Into<Problem>>(file: impl AsRef<Path>) -> impl FnOnce(P) -> Self {
        move |problem| Self { file: file.as_ref().to_owned(), problem: problem.into() }
    }
}
