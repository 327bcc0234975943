//! Receives a file of any size in constant memory.

use axum::body::{Body, HttpBody};
use futures::TryStreamExt;
use tacit_protocol::ProblemCode;
use tacit_protocol::trials::Sheet;
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;

use crate::background::blocking;
use crate::{App, Error, Result};

const SHEET_BYTES: u64 = 10_000_000;

/// A CSV or xlsx file.
pub async fn sheet(app: &App, body: Body, most_rows: usize) -> Result<Sheet> {
    let bytes = tokio::fs::read(receive(app, body, SHEET_BYTES).await?.path()).await?;
    let read = blocking(move || tacit_media::read_sheet(&bytes, most_rows)).await?;
    let (columns, rows) = read.map_err(|error| Error::invalid("file", error.to_string()))?;
    Ok(Sheet { columns, rows })
}

pub async fn receive(app: &App, body: Body, limit: u64) -> Result<NamedTempFile> {
    let within_limit = |bytes| {
        let detail = format!("This file is larger than the limit of {} MB.", limit / 1_000_000);
        if bytes > limit { Err(Error::refused(ProblemCode::TooLarge, detail)) } else { Ok(()) }
    };
    within_limit(body.size_hint().lower())?;
    let scratch = app.files.scratch_file()?;
    let mut file =
        tokio::io::BufWriter::with_capacity(1 << 20, tokio::fs::File::from_std(scratch.reopen()?));
    let (mut chunks, mut bytes) = (body.into_data_stream(), 0);
    let broken = |_| Error::refused(ProblemCode::Malformed, "The upload broke off. Send it again.");
    while let Some(chunk) = chunks.try_next().await.map_err(broken)? {
        bytes += chunk.len() as u64;
        within_limit(bytes)?;
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    if bytes == 0 {
        return Err(Error::invalid(
            "file",
            "The file is empty. Send its bytes as the request's body.",
        ));
    }
    Ok(scratch)
}
