//! Temporary files in the data folder, which do not outlast the process that made them for long.
//!
//! A process holds a lock on each of its files. One without a lock is a killed process's.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// How the name begins of a file that holds the path of a temporary folder elsewhere.
const NOTE: &str = "note-";
/// How the name of such a folder begins. No other folder is ever deleted.
pub const PARTIAL: &str = ".tacit-partial-";

#[derive(Clone)]
pub struct Scratch(PathBuf);

impl Scratch {
    pub const FOLDER: &str = "scratch";

    /// Starts by deleting what killed processes have left.
    pub fn open(folder: PathBuf) -> Self {
        let scratch = Self(folder);
        scratch.sweep();
        scratch
    }

    /// A file that is deleted when dropped.
    pub fn file(&self) -> io::Result<NamedTempFile> {
        self.locked_file("file-")
    }

    /// A file without a name, which goes with the process however that ends.
    pub fn anonymous_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.0)
    }

    /// Has `folder` deleted by a later sweep, if this process ends while it holds the note.
    pub fn note(&self, folder: &Path) -> io::Result<NamedTempFile> {
        let mut note = self.locked_file(NOTE)?;
        note.write_all(folder.as_os_str().as_bytes())?;
        note.as_file().sync_all().map(|()| note)
    }

    fn locked_file(&self, prefix: &str) -> io::Result<NamedTempFile> {
        loop {
            let file = NamedTempFile::with_prefix_in(prefix, &self.0)?;
            // Where the file system has no locks, nothing is swept either.
            file.as_file().lock().ok();
            // A sweep may have come between making it and locking it.
            if file.path().try_exists()? {
                return Ok(file);
            }
        }
    }

    /// Deletes what killed processes have left.
    pub fn sweep(&self) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            if let Err(error) = or_gone(remove_if_abandoned(&entry)) {
                tracing::warn!(%error, path = %entry.path().display(), "a temporary file stays");
            }
        }
    }
}

fn remove_if_abandoned(entry: &fs::DirEntry) -> io::Result<()> {
    let file = File::options().append(true).open(entry.path())?;
    if file.try_lock().is_err() {
        return Ok(());
    }
    if entry.file_name().as_bytes().starts_with(NOTE.as_bytes()) {
        let folder = PathBuf::from(OsString::from_vec(fs::read(entry.path())?));
        if folder.file_name().is_some_and(|name| name.as_bytes().starts_with(PARTIAL.as_bytes())) {
            or_gone(fs::remove_dir_all(folder))?;
        }
    }
    fs::remove_file(entry.path())
}

/// Counts it as a success if what was to be deleted is not there.
pub fn or_gone(deleted: io::Result<()>) -> io::Result<()> {
    match deleted {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        deleted => deleted,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_what_was_abandoned_and_nothing_else() -> anyhow::Result<()> {
        let (own, elsewhere) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let scratch = Scratch::open(own.path().to_owned());
        let [in_use, abandoned, foreign] =
            [format!("{PARTIAL}a"), format!("{PARTIAL}b"), "thesis".to_owned()]
                .map(|name| elsewhere.path().join(name));
        [&in_use, &abandoned, &foreign].into_iter().try_for_each(fs::create_dir)?;
        let held = [scratch.file()?, scratch.note(&in_use)?];
        for file in [scratch.file()?, scratch.note(&abandoned)?, scratch.note(&foreign)?] {
            file.keep()?.0.unlock()?;
        }

        Scratch::open(own.path().to_owned());
        assert_eq!(fs::read_dir(own.path())?.count(), 2);
        assert!(held.iter().all(|file| file.path().exists()));
        assert_eq!([in_use, abandoned, foreign].map(|folder| folder.exists()), [true, false, true]);
        Ok(())
    }
}
