//! Receives a file of any size in constant memory.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use axum::body::{Body, HttpBody};
use futures::TryStreamExt;
use sha2::{Digest, Sha256};
use tacit_protocol::ProblemCode;
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;

use crate::{App, Error, Result};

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

/// Its SHA-256 in hexadecimal, and its length.
pub fn hash_file(path: &Path) -> io::Result<(String, u64)> {
    let mut file = BufReader::with_capacity(1 << 20, std::fs::File::open(path)?);
    let (mut hash, mut bytes) = (Sha256::new(), 0);
    while let chunk @ [_, ..] = file.fill_buf()? {
        let length = chunk.len();
        hash.update(chunk);
        file.consume(length);
        bytes += length as u64;
    }
    Ok((hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect(), bytes))
}
