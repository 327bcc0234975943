//! Made-up pictures and videos.

use std::process::Command;

use anyhow::Result;
use tacit_media::Ffmpeg;

use crate::process::output;

/// A file of this name's format, drawn by one of ffmpeg's sources.
pub fn drawn(name: &str, source: &str, options: &[&str]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(name);
    output(
        Command::new(Ffmpeg::find()?.path())
            .args(["-f", "lavfi", "-i", source])
            .args(options)
            .arg(&path),
    )?;
    Ok(std::fs::read(path)?)
}
