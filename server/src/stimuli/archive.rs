//! Zip archives, and the pictures, videos and sounds in one.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use futures::{StreamExt, stream};
use tacit_protocol::limits::TRIAL_FILES;
use tacit_protocol::stimulus::{Stimulus, StimulusKind, Unpacked};
use uuid::Uuid;
use zip::ZipArchive;

use crate::background::blocking;
use crate::{App, Error, Result};

/// How many times its upload's limit an archive may hold once unpacked.
const GROWTH: u64 = 2;
const AT_ONCE: usize = 4;

pub fn open(path: &Path) -> Result<ZipArchive<File>> {
    ZipArchive::new(File::open(path)?).map_err(unreadable)
}

pub fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(
        "file",
        format!("This zip archive cannot be read ({cause}). Pack it again, without a password."),
    )
}

/// Hidden files are clutter or secrets, such as `.DS_Store`, `.git` and `.env`.
pub fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| (part.starts_with('.') && part != ".") || part == "__MACOSX")
}

struct Member {
    index: usize,
    name: String,
    bytes: u64,
}

fn members(archive: &mut ZipArchive<File>, most_bytes: u64) -> Result<Vec<Member>> {
    let (mut members, mut seen, mut total) = (Vec::new(), HashMap::new(), 0_u64);
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(unreadable)?;
        let path = file.name().map_err(unreadable)?.replace('\\', "/");
        let name = path.rsplit('/').next().unwrap_or_default().to_owned();
        if file.is_symlink() || is_hidden(&path) || StimulusKind::by_name(&name).is_none() {
            continue;
        }
        match seen.insert(name.to_lowercase(), (path.clone(), file.crc32())) {
            Some((_, crc)) if crc == file.crc32() => continue,
            Some((other, _)) => {
                let problem = format!(
                    "{other} and {path} differ, and a table names files without their folders. Rename one."
                );
                return Err(Error::invalid("file", problem));
            }
            None => members.push(Member { index, name, bytes: file.size() }),
        }
        total = total.saturating_add(file.size());
        if members.len() > TRIAL_FILES || total > most_bytes {
            let megabytes = most_bytes / 1_000_000;
            return Err(Error::invalid(
                "file",
                format!(
                    "An archive may have {TRIAL_FILES} files and {megabytes} MB once unpacked."
                ),
            ));
        }
    }
    if members.is_empty() {
        return Err(Error::invalid("file", "The archive holds no picture, video or sound."));
    }
    Ok(members)
}

/// Stores each file that can be used, and says why the others cannot.
pub async fn add(app: &App, study: Uuid, path: &Path) -> Result<Unpacked> {
    let (path, most_bytes) =
        (path.to_owned(), GROWTH * u64::from(app.config.max_upload_mb) * 1_000_000);
    let listed = move || {
        open(&path).and_then(|mut archive| Ok((members(&mut archive, most_bytes)?, archive)))
    };
    let (members, archive) = blocking(listed).await??;
    let archive = std::sync::Arc::new(std::sync::Mutex::new(archive));
    let store = |Member { index, name, bytes }| {
        let archive = archive.clone();
        async move {
            let stored = async {
                let mut file = app.files.scratch_file()?;
                let file = blocking(move || {
                    let mut archive =
                        archive.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                    let mut member = archive.by_index(index).map_err(unreadable)?.take(bytes + 1);
                    let copied = io::copy(&mut member, &mut file).map_err(unreadable)?;
                    if copied == bytes {
                        Ok(file)
                    } else {
                        Err(unreadable("a file's size is wrong"))
                    }
                });
                Result::<Stimulus>::Ok(
                    super::add_file(app, study, &name, file.await??.path()).await?.stimulus,
                )
            };
            (stored.await, name)
        }
    };
    let mut stored = stream::iter(members).map(store).buffered(AT_ONCE);
    let mut unpacked = Unpacked::default();
    while let Some((result, name)) = stored.next().await {
        match result {
            Ok(stimulus) => unpacked.stimuli.push(stimulus),
            Err(Error::Refused(problem)) => unpacked.refused.push(format!("{name}: {problem}")),
            Err(error) => return Err(error),
        }
    }
    Ok(unpacked)
}
