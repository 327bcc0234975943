//! Serves the browser apps, which `build.rs` builds.

use axum::Router;
use axum::body::Body;
use axum::extract::Path;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

/// A page loads from its own origin only, and sends nothing anywhere else.
const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src-attr 'unsafe-inline'; img-src 'self' blob: data:; media-src 'self' blob:; \
    object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'";

/// The tracker as other sites' pages load it: public code, which holds no data.
const SHARED_WITH_OTHER_SITES: [&str; 2] = ["module/", "worker/"];

#[derive(rust_embed::Embed)]
#[folder = "$TACIT_WEB_FILES"]
struct Files;

/// The apps' files under `/app/`, a study's page at `/s/{slug}`, and the dashboard as the fallback.
pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new()
        .route("/app/{*path}", get(app_file))
        .route("/s/{slug}", get(participant_page))
        .fallback(get(dashboard_page))
}

async fn app_file(Path(path): Path<String>, request: HeaderMap) -> Response {
    let mut response = file(&path, &request);
    if SHARED_WITH_OTHER_SITES.iter().any(|folder| path.starts_with(folder)) {
        let anyone = HeaderValue::from_static("*");
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, anyone);
    }
    response
}

async fn participant_page(request: HeaderMap) -> Response {
    file("participant/index.html", &request)
}

async fn dashboard_page(uri: Uri, request: HeaderMap) -> Response {
    if uri.path().starts_with("/api/") {
        return StatusCode::NOT_FOUND.into_response();
    }
    file("dashboard/index.html", &request)
}

fn file(path: &str, request: &HeaderMap) -> Response {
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
        (header::CONTENT_SECURITY_POLICY, POLICY),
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
        let plain = file(STYLES, &HeaderMap::new());
        assert_eq!(plain.headers()[header::CONTENT_TYPE], "text/css");
        assert!(!plain.headers().contains_key(header::CONTENT_ENCODING));

        let accepts = (header::ACCEPT_ENCODING, HeaderValue::from_static("gzip, br"));
        let compressed = file(STYLES, &HeaderMap::from_iter([accepts]));
        assert_eq!(compressed.headers()[header::CONTENT_ENCODING], "gzip");
        assert_ne!(compressed.headers()[header::ETAG], plain.headers()[header::ETAG]);
    }

    #[test]
    fn an_unchanged_file_is_not_sent_again() {
        let etag = file(STYLES, &HeaderMap::new()).headers()[header::ETAG].clone();
        let again = file(STYLES, &HeaderMap::from_iter([(header::IF_NONE_MATCH, etag)]));
        assert_eq!(again.status(), StatusCode::NOT_MODIFIED);
    }

    #[test]
    fn nothing_outside_the_bundle_is_served() {
        for path in ["../rebuild", env!("CARGO_MANIFEST_PATH"), "shared"] {
            assert_eq!(file(path, &HeaderMap::new()).status(), StatusCode::NOT_FOUND, "{path}");
        }
    }
}
