//! The tar archive of a backup: a manifest, the entries that it counts, and their checksums.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tacit_media::sha256;
use tokio::io::Take;

use super::study::OneStudy;
use crate::db::MIGRATOR;
use crate::files::Key;

const MANIFEST: &str = "tacit-backup.json";
/// The last entry. It lists all others as `sha256sum` does.
const CHECKSUMS: &str = "SHA256SUMS";
pub const DAMAGED: &str = "The backup is cut short or damaged, so nothing was restored.";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub(super) version: String,
    /// The last migration of the schema that the tables have.
    pub(super) schema: i64,
    pub(super) studies: i64,
    pub(super) sessions: i64,
    /// How many tables and files follow.
    pub(super) entries: usize,
    /// Backups of schema 4 and earlier have none.
    #[serde(default)]
    pub checksums: bool,
    /// Absent in a backup of a whole installation.
    pub(super) study: Option<OneStudy>,
}

impl std::fmt::Display for Manifest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { studies, sessions, .. } = self;
        match &self.study {
            Some(study) => write!(formatter, "the study `{}` (sessions: {sessions})", study.name),
            None => write!(formatter, "a backup (studies: {studies}, sessions: {sessions})"),
        }
    }
}

fn checksum_line(name: &str, content: impl Read) -> io::Result<(String, u64)> {
    sha256(content).map(|(hash, bytes)| (format!("{hash}  {name}\n"), bytes))
}

pub struct Writer {
    tar: tar::Builder<BufWriter<File>>,
    checksums: String,
}

impl Writer {
    pub fn new(file: File, manifest: &Manifest) -> Result<Self> {
        let tar = tar::Builder::new(BufWriter::new(file));
        let mut writer = Self { tar, checksums: String::new() };
        writer.append(MANIFEST, io::Cursor::new(serde_json::to_vec_pretty(manifest)?))?;
        Ok(writer)
    }

    pub fn append(&mut self, name: &str, mut content: impl Read + Seek) -> io::Result<()> {
        content.rewind()?;
        let (line, bytes) = checksum_line(name, &mut content)?;
        self.checksums += &line;
        content.rewind()?;
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes);
        header.set_mode(0o600);
        header.set_mtime(chrono::Utc::now().timestamp().unsigned_abs());
        self.tar.append_data(&mut header, name, content)
    }

    pub fn finish(mut self) -> io::Result<()> {
        let checksums = std::mem::take(&mut self.checksums);
        self.append(CHECKSUMS, io::Cursor::new(checksums))?;
        let mut file = self.tar.into_inner()?;
        file.flush()?;
        file.get_ref().sync_all()
    }
}

/// What an entry holds.
pub(super) enum Content {
    Table(String),
    File(Key),
}

impl Content {
    pub fn name(&self) -> String {
        match self {
            Self::Table(table) => format!("tables/{table}"),
            Self::File(key) => format!("files/{key}"),
        }
    }

    fn named(name: &str) -> Option<Self> {
        match name.split_once('/')? {
            ("tables", table) => Some(Self::Table(table.to_owned())),
            ("files", key) => Key::parse(key).ok().map(Self::File),
            _ => None,
        }
    }
}

/// A backup that has been read through once, and found whole.
pub struct Archive {
    pub manifest: Manifest,
    file: File,
    /// In the archive's order.
    pub(super) entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub content: Content,
    pub bytes: u64,
    position: u64,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let file =
            seekable(path).with_context(|| format!("{} cannot be opened", path.display()))?;
        let mut tar = tar::Archive::new(BufReader::new(&file));
        let mut members = tar.entries()?;
        let (manifest, first_line) = read_manifest(&mut members).with_context(|| {
            format!("{} is damaged, or not a backup that `tacit backup` wrote.", path.display())
        })?;
        ensure!(
            MIGRATOR.version_exists(manifest.schema),
            "This backup is from Tacit {}. Install that version or a later one.",
            manifest.version
        );
        let entries = verify(&manifest, first_line, members).context(DAMAGED)?;
        Ok(Self { manifest, file, entries })
    }

    pub(super) fn read(&self, entry: &Entry) -> io::Result<Take<tokio::fs::File>> {
        let mut file = self.file.try_clone()?;
        file.seek(io::SeekFrom::Start(entry.position))?;
        Ok(tokio::io::AsyncReadExt::take(tokio::fs::File::from_std(file), entry.bytes))
    }
}

/// A backup is read twice, which a pipe does not allow.
fn seekable(path: &Path) -> io::Result<File> {
    let mut file = File::open(path)?;
    if file.metadata()?.is_file() {
        return Ok(file);
    }
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut file, &mut copy)?;
    copy.rewind().map(|()| copy)
}

/// With its line of the checksums.
fn read_manifest(members: &mut tar::Entries<impl Read>) -> Option<(Manifest, String)> {
    let first = members.next()?.ok().filter(|first| *first.path_bytes() == *MANIFEST.as_bytes());
    let json = io::read_to_string(first?).ok()?;
    Some((serde_json::from_str(&json).ok()?, checksum_line(MANIFEST, json.as_bytes()).ok()?.0))
}

fn verify(
    manifest: &Manifest,
    mut found: String,
    members: tar::Entries<impl Read>,
) -> Result<Vec<Entry>> {
    let (mut entries, mut listed) = (Vec::new(), None);
    for member in members {
        let member = member?;
        let name = member.path()?.to_string_lossy().into_owned();
        if name == CHECKSUMS {
            listed = Some(io::read_to_string(member)?);
            continue;
        }
        let (position, bytes) = (member.raw_file_position(), member.size());
        let (line, read) = checksum_line(&name, member)?;
        ensure!(read == bytes, "It ends within {name}.");
        found += &line;
        let content = Content::named(&name).with_context(|| format!("{name} is no part of it."))?;
        entries.push(Entry { content, bytes, position });
    }
    let is_whole = entries.len() == manifest.entries && (listed.is_some() || !manifest.checksums);
    ensure!(is_whole, "Its end is missing.");
    if let Some(listed) = listed.filter(|listed| *listed != found) {
        let changed = found.lines().find(|line| !listed.contains(line));
        let name = changed.and_then(|line| line.split_once("  ")).map_or(CHECKSUMS, |line| line.1);
        bail!("{name} has changed since it was written.");
    }
    Ok(entries)
}
