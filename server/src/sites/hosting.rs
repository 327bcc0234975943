//! Serves a copy under its unguessable path, where its scripts have an origin of their own.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::any;
use html_escape::encode_double_quoted_attribute as escape;
use serde_json::json;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;
use url::{Position, Url};

use super::copy::{Copy, Entry, file_key};
use super::{references, terms};
use crate::background::blocking;
use crate::http::origin::text;
use crate::stimuli::{StoredStimulus, serve_file};
use crate::{App, Error, Result};

const FOLDER: &str = "/sites/";
/// Where the observer asks for the copy's terms. Uploads have no hidden files, so the name is free.
const TERMS: &str = ".tacit-terms";
const CACHE: (header::HeaderName, &str) = (header::CACHE_CONTROL, "private, max-age=3600");
const IMPORT_MAP: &str = "importmap";
/// Without `allow-same-origin` a page has neither Tacit's cookies nor the page that frames it.
/// It loads from no other server, so nobody else learns of the participant.
const POLICY: &str = "sandbox allow-scripts allow-forms; \
    default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self'";
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    // The sandbox's origin is foreign even to its own modules, fonts and fetches.
    ("access-control-allow-origin", "*"),
    ("access-control-allow-headers", "*"),
    ("permissions-policy", "camera=(), microphone=(), geolocation=(), display-capture=()"),
    ("referrer-policy", "no-referrer"),
];

pub fn root(stored: &StoredStimulus) -> String {
    format!("{FOLDER}{}/", stored.media_key)
}

/// A form that is posted gets its target page; what it sent is never read.
pub fn hosted_routes() -> Router<App> {
    Router::new()
        .route("/sites/{*path}", any(serve))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
}

/// Only hosted sites are ever framed, so a frame that asks for any other address was sent there by
/// a site's script, as with `location.href = "/cart"`. It gets a page that leads it back.
pub async fn return_strays(request: Request, next: Next) -> Response {
    let is_framed = text(request.headers(), "sec-fetch-dest") == Some("iframe");
    if !is_framed || request.uri().path().starts_with(FOLDER) {
        return next.run(request).await;
    }
    let cache = [(header::CACHE_CONTROL, "no-store")];
    (HEADERS, cache, Html(include_str!("stray.html"))).into_response()
}

async fn serve(State(app): State<App>, uri: Uri, request: HeaderMap) -> Result<Response> {
    let missing = || Error::not_found("site");
    let target = uri.path_and_query().and_then(|target| target.as_str().strip_prefix(FOLDER));
    let (key, path) = target.and_then(|target| target.split_once('/')).ok_or_else(missing)?;
    let stored = StoredStimulus::by_media_key(&app.db, key).await?.ok_or_else(missing)?;
    let copy = Copy::load(&app, &stored).await?.ok_or_else(missing)?;
    let site = Site { root: root(&stored), copy };
    Ok((HEADERS, site.answer(&app, &stored, path, &request).await?).into_response())
}

struct Site {
    root: String,
    copy: Copy,
}

impl Site {
    async fn answer(
        self,
        app: &App,
        stored: &StoredStimulus,
        path: &str,
        request: &HeaderMap,
    ) -> Result<Response> {
        if path == TERMS {
            let list = app.files.read(&terms::of_copy(app, stored, &self.copy).await?).await?;
            return Ok(([(header::CONTENT_TYPE, "application/json"), CACHE], list).into_response());
        }
        let wants_page = text(request, "accept").is_some_and(|types| types.contains("text/html"));
        // The bare root leads to the first page. Links to the site's home page end in a `?`.
        let start =
            (path.is_empty() && !self.copy.start.is_empty()).then(|| self.copy.start.clone());
        let found = start.map(Entry::Redirect).or_else(|| self.copy.find(path));
        let (url, is_known) = (self.copy.address(path), found.is_some());
        match found.or_else(|| self.single_page(&url).filter(|_| wants_page)) {
            Some(Entry::Redirect(to)) => {
                Ok(Redirect::temporary(&format!("{}{to}", self.root)).into_response())
            }
            Some(Entry::File { number, media_type }) => {
                let file = file_key(stored, number);
                let body = if references::is_rewritten(&media_type) {
                    let (bytes, media_type) = (app.files.read(&file).await?, media_type.clone());
                    let page = blocking(move || self.rewrite(&media_type, &bytes, &url, is_known));
                    page.await?.into_response()
                } else {
                    let shown = stored.shown_site_file(app, file, &media_type).await?;
                    serve_file(app, &shown, request).await?
                };
                Ok(([(header::CONTENT_TYPE, media_type.as_str()), CACHE], body).into_response())
            }
            None => {
                let page = self.rewrite("text/html", include_bytes!("missing.html"), &url, false);
                Ok((StatusCode::NOT_FOUND, Html(page)).into_response())
            }
        }
    }

    /// A site of one page draws its other addresses by script.
    fn single_page(&self, url: &Url) -> Option<Entry> {
        let is_route = url.origin() == self.copy.origin.origin() && !url.path().contains('.');
        let mut pages = self.copy.entries.values().filter(
            |entry| matches!(entry, Entry::File { media_type, .. } if references::is_html(media_type)),
        );
        pages.next().filter(|_| is_route && pages.next().is_none()).cloned()
    }

    fn rewrite(&self, media_type: &str, bytes: &[u8], url: &Url, is_known: bool) -> Vec<u8> {
        let Self { root, copy } = self;
        let local = |url: &Url, _| {
            let path = copy.path(url);
            let is_home = path.is_empty() && !copy.start.is_empty();
            Some(format!(
                "{root}{}{}",
                if is_home { "?" } else { &path },
                &url[Position::AfterQuery..]
            ))
        };
        let origin = copy.origin.origin().ascii_serialization();
        let imports = json!({ "imports": { "/": root, root: root, format!("{origin}/"): root } });
        let (origin, known) = (escape(&origin), if is_known { "data-known" } else { "" });
        let mut first = format!(
            "<script src=/app/site/sandbox.js data-root=\"{root}\" data-origin=\"{origin}\"></script>\
             <script src=/app/site/observer.js data-root=\"{root}\" {known}></script>"
        );
        // Some browsers heed only a page's first import map, and the page's own matters more.
        if !bytes.windows(IMPORT_MAP.len()).any(|word| word == IMPORT_MAP.as_bytes()) {
            first += &format!("<script type={IMPORT_MAP}>{imports}</script>");
        }
        references::rewrite(media_type, bytes, url, &first, &local)
            .unwrap_or_else(|| bytes.to_vec())
    }
}
