//! Serves a video, a picture or a sound, whole or in part.

use std::ops::{Bound, Range};

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum_extra::headers::{self, HeaderMapExt};
use object_store::{GetOptions, ObjectStoreExt};
use tacit_protocol::stimulus::StimulusKind;

use super::StoredStimulus;
use crate::files::Key;
use crate::{App, Error, Result};

pub async fn serve_media(
    State(app): State<App>,
    Path(key): Path<String>,
    request: HeaderMap,
) -> Result<Response> {
    let stored = StoredStimulus::by_media_key(&app.db, &key).await?;
    let stored = stored
        .filter(|stored| {
            stored.stimulus.media.is_some() && stored.stimulus.kind != StimulusKind::Site
        })
        .ok_or_else(|| Error::not_found("file"))?;
    let headers = [
        (header::CACHE_CONTROL, "private, max-age=86400, immutable"),
        (header::CONTENT_SECURITY_POLICY, "sandbox"),
        (header::CONTENT_TYPE, &stored.media_type),
    ];
    Ok((headers, serve_file(&app, &stored.shown_file(&app).await?, &request).await?)
        .into_response())
}

/// A stored file, or the range of it that the request asks for.
pub async fn serve_file(app: &App, file: &Key, request: &HeaderMap) -> Result<Response> {
    let size = app.files.store.head(file).await?.size;
    let part = request.typed_get().map(|range| first_part(&range, size));
    if part.as_ref().is_some_and(Range::is_empty) {
        let whole = [(header::CONTENT_RANGE, format!("bytes */{size}"))];
        return Ok((StatusCode::RANGE_NOT_SATISFIABLE, whole).into_response());
    }
    let found = app.files.store.get_opts(file, GetOptions::new().with_range(part.clone())).await?;
    let length = (found.range.end - found.range.start).to_string();
    let headers = [(header::ACCEPT_RANGES, "bytes"), (header::CONTENT_LENGTH, &length)];
    let status = if part.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let part = part.map(|Range { start, end }| {
        [(header::CONTENT_RANGE, format!("bytes {start}-{}/{size}", end - 1))]
    });
    Ok((status, headers, part, Body::from_stream(found.into_stream())).into_response())
}

fn first_part(range: &headers::Range, size: u64) -> Range<u64> {
    match range.satisfiable_ranges(size).next() {
        Some((Bound::Included(first), Bound::Included(last))) => {
            first..last.saturating_add(1).min(size)
        }
        Some((Bound::Included(first), _)) => first..size,
        _ => 0..size,
    }
}
