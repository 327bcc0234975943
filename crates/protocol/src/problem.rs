//! Errors, as RFC 9457 problem details.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[error("{detail}")]
pub struct Problem {
    /// Always `about:blank`; `code` tells problems apart.
    pub r#type: String,
    pub title: String,
    pub status: u16,
    /// What is wrong and what to do, for a person to read.
    pub detail: String,
    pub code: ProblemCode,
    #[serde(default)]
    pub errors: Vec<FieldError>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FieldError {
    /// A path into the request, such as `design.steps.2.conditions`.
    pub field: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ProblemCode {
    Malformed,
    Unauthenticated,
    Forbidden,
    /// Also the answer for what exists but is not shared with the caller.
    NotFound,
    MethodNotAllowed,
    Conflict,
    StudyNotOpen,
    StudyFull,
    /// The recruitment id already has a session.
    AlreadyJoined,
    /// The study was edited after its consent text was fetched.
    ConsentOutdated,
    /// A session cannot finish before all its batches are stored.
    BatchesMissing,
    TooLarge,
    UnsupportedMediaType,
    Invalid,
    RateLimited,
    Internal,
    /// The database or the file store is down or full. Nothing was stored; try again.
    Unavailable,
}

impl ProblemCode {
    /// The HTTP status and its reason phrase.
    pub fn status(self) -> (u16, &'static str) {
        match self {
            Self::Malformed => (400, "Bad Request"),
            Self::Unauthenticated => (401, "Unauthorized"),
            Self::Forbidden => (403, "Forbidden"),
            Self::NotFound => (404, "Not Found"),
            Self::MethodNotAllowed => (405, "Method Not Allowed"),
            Self::Conflict
            | Self::StudyNotOpen
            | Self::StudyFull
            | Self::AlreadyJoined
            | Self::ConsentOutdated
            | Self::BatchesMissing => (409, "Conflict"),
            Self::TooLarge => (413, "Content Too Large"),
            Self::UnsupportedMediaType => (415, "Unsupported Media Type"),
            Self::Invalid => (422, "Unprocessable Content"),
            Self::RateLimited => (429, "Too Many Requests"),
            Self::Internal => (500, "Internal Server Error"),
            Self::Unavailable => (503, "Service Unavailable"),
        }
    }

    /// Whether the same request may succeed later.
    pub fn is_temporary(self) -> bool {
        matches!(self, Self::RateLimited | Self::Internal | Self::Unavailable)
    }
}

impl Problem {
    pub fn new(code: ProblemCode, detail: impl Into<String>) -> Self {
        let (status, title) = code.status();
        let (r#type, title) = ("about:blank".to_owned(), title.to_owned());
        Self { r#type, title, status, detail: detail.into(), code, errors: Vec::new() }
    }

    pub fn invalid(errors: Vec<FieldError>) -> Self {
        let messages: Vec<_> = errors.iter().take(5).map(|error| error.message.as_str()).collect();
        let problem = Self::new(ProblemCode::Invalid, messages.join(" "));
        Self { errors, ..problem }
    }
}

impl FieldError {
    pub fn new(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self { field: field.into(), message: message.into() }
    }

    /// The fault of a number that is not from 0 to `max`.
    pub fn unless_up_to(field: &str, value: f64, max: f64) -> Option<Self> {
        let message = format!("Give `{field}` a number from 0 to {max}.");
        (!(0.0..=max).contains(&value)).then(|| Self::new(field, message))
    }
}
