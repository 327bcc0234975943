//! What responses have in common.

use axum::body::to_bytes;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tacit_protocol::ProblemCode;

use super::origin::text;
use crate::Error;
use crate::error::PROBLEM_JSON;

/// Tags a response with its `version`, and leaves it out for a client that has that version.
pub fn cacheable(request: &HeaderMap, version: &str, response: impl IntoResponse) -> Response {
    let tag = format!("\"{version}\"");
    let held = text(request, "if-none-match").is_some_and(|tags| tags.contains(&tag));
    let headers = [(header::ETAG, tag.as_str()), (header::CACHE_CONTROL, "private, no-cache")];
    if held {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, response).into_response()
    }
}

/// Turns the framework's own refusals, which are plain text, into problems.
pub async fn as_problem(response: Response) -> Response {
    let status = response.status();
    if status.as_u16() < 400 || text(response.headers(), "content-type") == Some(PROBLEM_JSON) {
        return response;
    }
    let code = match status.as_u16() {
        404 => ProblemCode::NotFound,
        405 => ProblemCode::MethodNotAllowed,
        413 => ProblemCode::TooLarge,
        415 => ProblemCode::UnsupportedMediaType,
        422 => ProblemCode::Invalid,
        500.. => ProblemCode::Internal,
        _ => ProblemCode::Malformed,
    };
    let (parts, body) = response.into_parts();
    let body = to_bytes(body, super::BODY_BYTES * 2).await.unwrap_or_default();
    let mut detail: String = String::from_utf8_lossy(&body).chars().take(1_000).collect();
    if detail.is_empty() {
        detail = format!("{}.", code.status().1);
    }
    let allowed =
        parts.headers.get(header::ALLOW).map(|methods| [(header::ALLOW, methods.clone())]);
    (allowed, Error::refused(code, detail)).into_response()
}
