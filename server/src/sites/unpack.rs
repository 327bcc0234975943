//! Makes a copy from an upload: a zip archive, one page, or a screenshot.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Context;
use url::Url;
use zip::ZipArchive;

use super::copy::{Copy, MAX_BYTES, MAX_FILE_BYTES, MAX_FILES, unescape};
use super::references::{self, Role};
use crate::background::blocking;
use crate::stimuli::archive::{is_hidden, open, unreadable};
use crate::stimuli::{ORIGINAL, StoredStimulus};
use crate::{App, Error, Result};

const ZIP: &str = "application/zip";
const HTML: &str = "text/html";
const INDEX: &str = "index.html";
const SCREENSHOT: &str = "screenshot";
/// An upload comes from nowhere, and this name never resolves.
const NOWHERE: &str = "http://upload.invalid/";

fn refuse(message: impl Into<String>) -> Error {
    Error::invalid("file", message)
}

/// What an upload is, by its content. An archive's list of files is checked too.
pub fn media_type(path: &Path) -> Result<&'static str> {
    let mut start = Vec::new();
    File::open(path)?.take(1024).read_to_end(&mut start)?;
    if start.starts_with(b"PK") {
        return members(&mut open(path)?).map(|_| ZIP);
    }
    if path.metadata()?.len() > MAX_FILE_BYTES {
        return Err(too_large("This file"));
    }
    match image::guess_format(&start) {
        Ok(format) if format.reading_enabled() => Ok(format.to_mime_type()),
        Err(_) if start.contains(&b'<') && !start.contains(&0) && !start.starts_with(b"%PDF") => {
            Ok(HTML)
        }
        _ => Err(refuse(
            "A site must be a zip archive, an HTML file, or a PNG, JPEG or WebP screenshot.",
        )),
    }
}

fn too_large(what: &str) -> Error {
    refuse(format!(
        "{what} is larger than the {} MB that a site's file may have.",
        MAX_FILE_BYTES / 1_000_000
    ))
}

struct Member {
    index: usize,
    path: String,
    bytes: u64,
}

/// The archive's files, with paths from the folder that holds them all. Paths are only ever
/// names in a list, so none can reach the disk.
fn members(archive: &mut ZipArchive<File>) -> Result<Vec<Member>> {
    let (mut members, mut total) = (Vec::new(), 0);
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(unreadable)?;
        let name = file.name().map_err(unreadable)?.replace('\\', "/");
        let parts: Vec<_> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if parts.contains(&"..") {
            return Err(refuse(format!("The archive's file {name:?} points outside the archive.")));
        }
        if name.ends_with('/') || file.is_symlink() || is_hidden(&name) {
            continue;
        }
        if file.size() > MAX_FILE_BYTES {
            return Err(too_large(&name));
        }
        total += file.size();
        members.push(Member { index, path: parts.join("/"), bytes: file.size() });
        if members.len() > MAX_FILES || total > MAX_BYTES {
            let megabytes = MAX_BYTES / 1_000_000;
            return Err(refuse(format!(
                "A site may have {MAX_FILES} files and {megabytes} MB once unpacked."
            )));
        }
    }
    while let Some((folder, _)) = members.first().and_then(|first| first.path.split_once('/')) {
        let folder = format!("{folder}/");
        if !members.iter().all(|member| member.path.starts_with(&folder)) {
            break;
        }
        members.iter_mut().for_each(|member| member.path.replace_range(..folder.len(), ""));
    }
    first_page(members.iter().map(|member| member.path.as_str()))?;
    Ok(members)
}

/// The `index.html` nearest the top, or else the only page there.
fn first_page<'a>(paths: impl Iterator<Item = &'a str>) -> Result<&'a str> {
    let rank = |path: &str| {
        let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
        (path.matches('/').count(), !name.starts_with("index."))
    };
    let mut pages: Vec<_> = paths.filter(|path| guess_type(path, &[]).starts_with(HTML)).collect();
    pages.sort_by_key(|path| rank(path));
    match pages[..] {
        [] => Err(refuse("The archive holds no HTML page.")),
        [a, b, ..] if rank(a) == rank(b) => Err(refuse(format!(
            "Either {a} or {b} could be the first page. Put one index.html at the top."
        ))),
        [first, ..] => Ok(first),
    }
}

fn guess_type(path: &str, bytes: &[u8]) -> String {
    let guess = mime_guess::from_path(path).first_or_octet_stream();
    let is_utf8 = guess.type_() == "text" && str::from_utf8(bytes).is_ok();
    format!("{guess}{}", if is_utf8 { "; charset=utf-8" } else { "" })
}

pub async fn unpack(app: &App, stored: &StoredStimulus) -> Result<Copy> {
    let mut copy = Copy::new(Url::parse(NOWHERE).context("no address")?);
    let mut needs = BTreeSet::new();
    let mut typed = |copy: &Copy, path: String, bytes: Vec<u8>| {
        let (media_type, url) = (guess_type(&path, &bytes), copy.address(&path));
        let found = references::list(&media_type, &bytes, &url, &url).into_iter();
        let needed = found.filter(|(_, role)| matches!(role, Role::Part | Role::Link));
        needs.extend(needed.take(references::MAX_LISTED - needs.len()));
        (path, media_type, bytes)
    };
    let original = app.files.download(&stored.file(ORIGINAL)).await?;
    if stored.media_type == ZIP {
        let path = original.path().to_owned();
        let listed =
            move || open(&path).and_then(|mut archive| Ok((members(&mut archive)?, archive)));
        let (members, mut archive) = blocking(listed).await??;
        for (done, member) in members.iter().enumerate() {
            let (index, length) = (member.index, member.bytes);
            let bytes;
            (bytes, archive) =
                blocking(move || (read(&mut archive, index, length), archive)).await?;
            let file = typed(&copy, member.path.clone(), bytes?);
            copy.add(app, stored, file, members.len() - done).await?;
        }
    } else {
        let mut bytes = tokio::fs::read(original.path()).await?;
        if stored.media_type != HTML {
            copy.add(app, stored, (SCREENSHOT.to_owned(), stored.media_type.clone(), bytes), 1)
                .await?;
            bytes = include_bytes!("screenshot.html").to_vec();
        }
        let file = typed(&copy, INDEX.to_owned(), bytes);
        copy.add(app, stored, file, 0).await?;
    }
    if copy.find("").is_none() {
        let first = copy.address(first_page(copy.entries.keys().map(String::as_str))?);
        copy.start = copy.path(&first);
    }
    for (url, role) in needs {
        report(&mut copy, &url, role);
    }
    copy.save(app, stored).await
}

/// Reads no more than the archive's list promised.
fn read(archive: &mut ZipArchive<File>, index: usize, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let file = archive.by_index(index).map_err(unreadable)?;
    file.take(length + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 == length { Ok(bytes) } else { Err(unreadable("a file's size is wrong")) }
}

fn report(copy: &mut Copy, url: &Url, role: Role) {
    let path = copy.path(url);
    match (url.origin() == copy.origin.origin(), role) {
        (true, _) if copy.find(&path).is_some() => {}
        (true, _) => copy.warn(&format!("{} is not in the upload.", unescape(&path))),
        (false, Role::Part) => copy
            .warn(&format!("{url} is on another server and will not load. Add it to the upload.")),
        (false, _) => {}
    }
}
