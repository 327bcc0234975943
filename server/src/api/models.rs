//! Gives browsers the tracker's models.

use std::io::Read;

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use bytes::Bytes;
use flate2::Compression;
use flate2::bufread::GzEncoder;
use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;

use crate::background::blocking;
use crate::http::cacheable;
use crate::{App, Result};

/// The models' hash and their compressed form, made on first need.
static PACKED: OnceCell<(String, Bytes)> = OnceCell::const_new();

pub async fn download(State(app): State<App>, request: HeaderMap) -> Result<Response> {
    let (hash, packed) = PACKED.get_or_try_init(|| pack(app.clone())).await?;
    let encodings = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    let response = if encodings.is_some_and(|encodings| encodings.contains("gzip")) {
        ([(header::CONTENT_ENCODING, "gzip")], packed.clone()).into_response()
    } else {
        app.models.clone().into_response()
    };
    Ok(([(header::VARY, "accept-encoding")], cacheable(&request, hash, response)).into_response())
}

async fn pack(app: App) -> Result<(String, Bytes)> {
    blocking(move || {
        let mut packed = Vec::new();
        GzEncoder::new(app.models.as_slice(), Compression::default()).read_to_end(&mut packed)?;
        Ok((BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&app.models)), packed.into()))
    })
    .await?
}
