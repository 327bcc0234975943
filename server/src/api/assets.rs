//! Serves the browser apps, which `build.rs` builds.

use axum::Router;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use crate::App;
use crate::db::sql;

/// A page loads from its own origin only, and sends nothing anywhere else.
const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src-attr 'unsafe-inline'; img-src 'self' blob: data:; media-src 'self' blob:; \
    connect-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'";

/// But for this: a live website is wherever its redirects and links lead.
const LIVE_SITES: &str = "frame-src 'self' http: https:";

#[derive(rust_embed::Embed)]
#[folder = "$TACIT_WEB_FILES"]
struct Files;

/// The apps' files under `/app/`, a study's page at `/s/{slug}`, and the dashboard as the fallback.
pub fn router() -> Router<App> {
    Router::new()
        .route("/app/{*path}", get(app_file))
        .route("/s/{slug}", get(participant_page))
        .fallback(get(dashboard_page))
}

async fn app_file(Path(path): Path<String>, request: HeaderMap) -> Response {
    file(&path, &request, POLICY)
}

async fn participant_page(
    State(app): State<App>,
    Path(slug): Path<String>,
    request: HeaderMap,
) -> Response {
    let has_live_site = sql(r#"
        select exists (
            select from studies join revisions on study_id = id
            where slug = $1 and design @? '$.steps[*].source ? (@.type == "live")'
        )"#);
    // The page itself waits for a database that is down, and must be able to run any study then.
    match has_live_site.bind(&slug).value(&app.db).await {
        Ok(false) => file("participant/index.html", &request, POLICY),
        Ok(true) | Err(_) => page_with_live_sites("participant/index.html", &request),
    }
}

async fn dashboard_page(uri: Uri, request: HeaderMap) -> Response {
    if uri.path().starts_with("/api/") {
        return StatusCode::NOT_FOUND.into_response();
    }
    page_with_live_sites("dashboard/index.html", &request)
}

fn page_with_live_sites(path: &str, request: &HeaderMap) -> Response {
    file(path, request, &format!("{POLICY}; {LIVE_SITES}"))
}

fn file(path: &str, request: &HeaderMap, policy: &str) -> Response {
    let mentions = |name, word: &str| {
        request.get(name).and_then(|value| value.to_str().ok()).is_some_and(|v| v.contains(word))
    };
    let compressed = mentions(header::ACCEPT_ENCODING, "gzip")
        .then(|| Files::get(&format!("{path}.gz")))
        .flatten();
    let is_compressed = compressed.is_some();
    let Some(file) = compressed.or_else(|| Files::get(path)) else {
        return (StatusCode::NOT_FOUND, "There is no such file.").into_response();
    };
    let etag = format!("\"{}\"", BASE64_URL_SAFE_NO_PAD.encode(file.metadata.sha256_hash()));
    let content_type = mime_guess::from_path(path).first_or_octet_stream();
    let headers = [
        // Names stay the same from one version to the next, so a browser must ask each time.
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::CONTENT_TYPE, content_type.as_ref()),
        (header::ETAG, &etag),
        // A study's address holds recruitment ids.
        (header::REFERRER_POLICY, "same-origin"),
        (header::VARY, "accept-encoding"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    if mentions(header::IF_NONE_MATCH, &etag) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    let mut response = (headers, Body::from(file.data)).into_response();
    if is_compressed {
        response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    const STYLES: &str = "shared/tokens.css";

    #[test]
    fn a_file_is_compressed_only_on_request() {
        let plain = file(STYLES, &HeaderMap::new(), POLICY);
        assert_eq!(plain.headers()[header::CONTENT_TYPE], "text/css");
        assert!(!plain.headers().contains_key(header::CONTENT_ENCODING));

        let accepts = (header::ACCEPT_ENCODING, HeaderValue::from_static("gzip, br"));
        let compressed = file(STYLES, &HeaderMap::from_iter([accepts]), POLICY);
        assert_eq!(compressed.headers()[header::CONTENT_ENCODING], "gzip");
        assert_ne!(compressed.headers()[header::ETAG], plain.headers()[header::ETAG]);
    }

    #[test]
    fn an_unchanged_file_is_not_sent_again() {
        let etag = file(STYLES, &HeaderMap::new(), POLICY).headers()[header::ETAG].clone();
        let again = file(STYLES, &HeaderMap::from_iter([(header::IF_NONE_MATCH, etag)]), POLICY);
        assert_eq!(again.status(), StatusCode::NOT_MODIFIED);
    }

    #[test]
    fn nothing_outside_the_bundle_is_served() {
        for path in ["../rebuild", env!("CARGO_MANIFEST_PATH"), "shared"] {
            assert_eq!(
                file(path, &HeaderMap::new(), POLICY).status(),
                StatusCode::NOT_FOUND,
                "{path}"
            );
        }
    }
}
