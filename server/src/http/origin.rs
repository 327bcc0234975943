//! Keeps other sites' pages from acting for a signed-in person, and lets in those that a study
//! allows.

use std::convert::Infallible;

use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tacit_protocol::study::StudySettings;

use crate::db::sql;
use crate::{App, Error, Result};

/// The origin of the page that made a request, if that is not one of Tacit's own.
#[derive(Clone, Default)]
pub struct ForeignOrigin(Option<String>);

impl ForeignOrigin {
    pub fn of(parts: &Parts) -> Self {
        parts.extensions.get().cloned().unwrap_or_default()
    }

    pub fn check(&self, settings: &StudySettings) -> Result<()> {
        match &self.0 {
            Some(origin) if !settings.allowed_origins.contains(origin) => Err(not_allowed()),
            _ => Ok(()),
        }
    }

    /// For routes that belong to no study.
    pub fn refuse(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |_| Err(not_allowed()))
    }
}

impl FromRequestParts<App> for ForeignOrigin {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, Infallible> {
        Ok(Self::of(parts))
    }
}

fn not_allowed() -> Error {
    Error::forbidden(
        "Pages of this origin may not do this. Add it to the study's allowed origins or, behind a proxy, set --public-url.",
    )
}

pub fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Whether the browser reached Tacit over TLS, which a proxy has ended.
pub fn is_secure(app: &App, headers: &HeaderMap) -> bool {
    match text(headers, "origin") {
        Some(origin) => origin.starts_with("https:"),
        None => {
            text(headers, "x-forwarded-proto") == Some("https")
                || app.config.public_url.as_ref().is_some_and(|url| url.scheme() == "https")
        }
    }
}

/// A page cannot set any of the headers that this reads.
fn is_own(app: &App, headers: &HeaderMap, origin: &str) -> bool {
    if let Some(site) = text(headers, "sec-fetch-site") {
        return site == "same-origin" && origin != "null";
    }
    let host = origin.split_once("://").map(|(_, host)| host);
    let public = app.config.public_url.as_ref().map(|url| url.origin().ascii_serialization());
    public.as_deref() == Some(origin)
        || (host.is_some()
            && ["host", "x-forwarded-host"].iter().any(|name| text(headers, name) == host))
}

pub async fn guard(State(app): State<App>, mut request: Request, next: Next) -> Result<Response> {
    let headers = request.headers();
    let origin = text(headers, "origin").filter(|origin| !is_own(&app, headers, origin));
    let origin = origin.map(str::to_owned);
    let from_elsewhere =
        matches!(text(headers, "sec-fetch-site"), Some("cross-site" | "same-site"));
    if origin.is_some() || from_elsewhere {
        request.headers_mut().remove(header::COOKIE);
    }
    let Some(origin) = origin else { return Ok(next.run(request).await) };

    let known = sql("select exists (select from studies where settings -> 'allowed_origins' ? $1)");
    if !known.bind(&origin).value::<bool>(&app.db).await? {
        return Err(not_allowed());
    }
    let allowed = HeaderValue::from_str(&origin).map_err(|_| not_allowed())?;
    let response = if request.method() == Method::OPTIONS {
        let preflight = [
            (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
            (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, if-none-match"),
            (header::ACCESS_CONTROL_MAX_AGE, "600"),
        ];
        (StatusCode::NO_CONTENT, preflight).into_response()
    } else {
        request.extensions_mut().insert(ForeignOrigin(Some(origin)));
        next.run(request).await
    };
    let exposed = [(header::ACCESS_CONTROL_EXPOSE_HEADERS, "etag"), (header::VARY, "origin")];
    Ok(([(header::ACCESS_CONTROL_ALLOW_ORIGIN, allowed)], exposed, response).into_response())
}
