//! The one error of routes and jobs, and what a client is told of it.

use std::io;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tacit_media::MediaError;
use tacit_protocol::{FieldError, Problem, ProblemCode};

pub const PROBLEM_JSON: &str = "application/problem+json";

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request or the file is at fault.
    #[error(transparent)]
    Refused(#[from] Problem),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Files(#[from] object_store::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0:#}")]
    Other(#[from] anyhow::Error),
}

impl From<MediaError> for Error {
    fn from(error: MediaError) -> Self {
        match error {
            MediaError::Io(error) => Self::Io(error),
            error if error.is_bad_input() => Self::invalid("file", error.to_string()),
            error => Self::Other(error.into()),
        }
    }
}

impl Error {
    pub fn refused(code: ProblemCode, detail: impl Into<String>) -> Self {
        Self::Refused(Problem::new(code, detail))
    }

    pub fn invalid(field: &str, message: impl Into<String>) -> Self {
        Self::Refused(Problem::invalid(vec![FieldError::new(field, message)]))
    }

    pub fn not_found(what: &str) -> Self {
        let detail = format!("There is no such {what}, or it is not shared with you.");
        Self::refused(ProblemCode::NotFound, detail)
    }

    pub fn conflict(detail: impl Into<String>) -> Self {
        Self::refused(ProblemCode::Conflict, detail)
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::refused(ProblemCode::Forbidden, detail)
    }

    /// Succeeds if there are no faults.
    pub fn check(faults: Vec<FieldError>) -> Result<()> {
        if faults.is_empty() { Ok(()) } else { Err(Problem::invalid(faults).into()) }
    }

    pub fn problem(&self) -> Problem {
        let known = match self {
            Self::Refused(problem) => Some(problem.clone()),
            Self::Database(error) => database_problem(error),
            Self::Io(error) if error.kind() == io::ErrorKind::StorageFull => Some(disk_full()),
            Self::Files(object_store::Error::Generic { .. }) => {
                Some(unavailable("The file store is full or cannot be reached."))
            }
            Self::Files(_) | Self::Io(_) | Self::Other(_) => None,
        };
        known.unwrap_or_else(|| {
            Problem::new(ProblemCode::Internal, "The server failed; its log has the cause.")
        })
    }

    /// The problem to send. What it leaves out goes to the log.
    pub fn report(&self) -> Problem {
        let problem = self.problem();
        if problem.status >= 500 && !matches!(self, Self::Refused(_)) {
            tracing::error!(error = %self, "request failed");
        }
        problem
    }
}

fn unavailable(cause: &str) -> Problem {
    Problem::new(ProblemCode::Unavailable, format!("{cause} Try again shortly."))
}

fn disk_full() -> Problem {
    unavailable("The server's disk is full.")
}

fn database_problem(error: &sqlx::Error) -> Option<Problem> {
    let down = || unavailable("The database is not available.");
    let error = match error {
        sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => {
            return Some(down());
        }
        error => error.as_database_error()?,
    };
    let conflict = |detail| Some(Problem::new(ProblemCode::Conflict, detail));
    if error.constraint() == Some("accounts_email") {
        return conflict("This email address already has an account.");
    }
    // The codes are those of appendix A of the Postgres manual.
    match error.code()?.as_ref() {
        "22021" | "22P05" => {
            Some(Problem::new(ProblemCode::Invalid, "Text cannot hold the NUL character."))
        }
        "23503" => conflict("What this belongs to has just been deleted."),
        "53100" => Some(disk_full()),
        code if code == "25006" || ["08", "40", "53", "57", "58"].contains(&&code[..2]) => {
            Some(down())
        }
        _ => None,
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let problem = self.report();
        let status = StatusCode::from_u16(problem.status).unwrap_or_default();
        let hint = match problem.code {
            ProblemCode::Unauthenticated => Some((header::WWW_AUTHENTICATE, "Bearer")),
            ProblemCode::RateLimited | ProblemCode::Unavailable => Some((header::RETRY_AFTER, "5")),
            _ => None,
        };
        let mut response = (status, Json(problem)).into_response();
        for (name, value) in hint.into_iter().chain([(header::CONTENT_TYPE, PROBLEM_JSON)]) {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        response
    }
}
