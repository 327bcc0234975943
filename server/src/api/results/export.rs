//! Exports, for the API and the command line.

use std::io::{self, BufWriter};

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use futures::{FutureExt, StreamExt};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tacit_export::Zip;
use tacit_protocol::account::Role;
use tacit_protocol::analysis::{Alignment, ExportQuery, MethodsParagraph, Scope};
use tokio_util::io::{ReaderStream, SyncIoBridge};
use utoipa_axum::routes;

use crate::access::Viewer;
use crate::analysis::export::Export;
use crate::http::Routes;
use crate::{App, Error, Result};

const CHUNK_BYTES: usize = 64 * 1024;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(export_study)).routes(routes!(get_methods_paragraph))
}

/// Export a study's tables as a zip archive
///
/// It holds a data dictionary, a methods paragraph and `export.json`, which says what was exported. The export is logged.
#[utoipa::path(get, path = "/studies/{id}/export", params(ExportQuery, Scope, Alignment), responses((status = 200, content_type = "application/zip", body = String)))]
async fn export_study(
    State(app): State<App>,
    access: Viewer,
    Query(query): Query<ExportQuery>,
    Query(scope): Query<Scope>,
    Query(alignment): Query<Alignment>,
) -> Result<impl IntoResponse> {
    if (query.recruitment_ids || query.features) && access.role != Role::Owner {
        return Err(Error::forbidden("Only an owner can export recruitment ids or eye features."));
    }
    let set = super::set_for(&app, &access, &scope).await?;
    let export = Export::new(&app.db, &set, &scope, query, alignment, access.caller.name()).await?;
    let name = export.name();
    let (plain, whole) = (
        name.replace(|letter: char| !letter.is_ascii(), "-"),
        utf8_percent_encode(&name, NON_ALPHANUMERIC),
    );
    let file = format!("attachment; filename*=UTF-8''{whole}.zip; filename=\"{plain}.zip\"");
    let (writer, reader) = tokio::io::duplex(CHUNK_BYTES);
    let written =
        export.write(Zip::new(BufWriter::with_capacity(CHUNK_BYTES, SyncIoBridge::new(writer))));
    // A failure breaks the response off, so that half an export cannot pass for a whole one.
    let ending = written.into_stream().filter_map(async |written| {
        let error = written.err()?;
        tracing::error!(error = format!("{error:#}"), "export failed");
        Some(Err(io::Error::other(error)))
    });
    let body = Body::from_stream(ReaderStream::with_capacity(reader, CHUNK_BYTES).chain(ending));
    let headers =
        [(header::CONTENT_TYPE, "application/zip"), (header::CONTENT_ENCODING, "identity")];
    Ok((headers, [(header::CONTENT_DISPOSITION, file)], body))
}

/// Get a methods paragraph filled from the study's own figures
#[utoipa::path(get, path = "/studies/{id}/methods-paragraph", params(Scope), responses((status = 200, body = MethodsParagraph)))]
async fn get_methods_paragraph(
    State(app): State<App>,
    access: Viewer,
    Query(scope): Query<Scope>,
) -> Result<Json<MethodsParagraph>> {
    let set = super::set_for(&app, &access, &scope).await?;
    let paragraph = async { Ok(MethodsParagraph { text: set.methods_paragraph(&scope) }) };
    Ok(Json(MethodsParagraph::clone(
        &*app.caches.small.get((&set.stamp, &scope), paragraph).await?,
    )))
}
