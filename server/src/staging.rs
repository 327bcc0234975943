//! An export or a backup, which appears under its name only once it is whole.
//!
//! It is written in a hidden folder beside its target. If the process is killed, a watchdog deletes
//! that folder. If the watchdog dies too, as in a power cut, the next start on the data folder does.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, chown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tacit_media::Watchdog;
use tempfile::{NamedTempFile, TempPath};

use crate::scratch::{PARTIAL, Scratch};
use crate::secret;

/// Dropping it deletes all that was not published.
pub struct Staging {
    target: PathBuf,
    hidden: PathBuf,
    _watchdog: Watchdog,
    _note: Option<NamedTempFile>,
}

impl Staging {
    /// For a new file, which only its owner can read.
    pub fn file(target: &Path, scratch: Option<&Scratch>) -> Result<(Self, File)> {
        ensure!(!target.exists(), "{} exists already. Choose another name.", target.display());
        let target = std::path::absolute(target)?;
        let staging = Self::within(parent(&target), &target, scratch)?;
        let file = File::options().write(true).create_new(true).mode(0o600).open(staging.path())?;
        Ok((staging, file))
    }

    /// For a folder that is new or empty.
    pub fn folder(target: &Path, scratch: Option<&Scratch>) -> Result<Self> {
        let Ok(existing) = fs::metadata(target) else {
            let target = std::path::absolute(target)?;
            fs::create_dir_all(parent(&target)).with_context(|| unwritable(parent(&target)))?;
            let staging = Self::within(parent(&target), &target, scratch)?;
            return Ok(fs::create_dir(staging.path()).map(|()| staging)?);
        };
        ensure!(existing.is_dir(), "{} is a file. Name a new folder.", target.display());
        require_empty(target, None)?;
        let target = target.canonicalize()?;
        // A mount point cannot be replaced, and a shell's own folder must not be.
        let is_replaceable = fs::metadata(parent(&target))?.dev() == existing.dev()
            && !std::env::current_dir().is_ok_and(|current| current == target);
        let beside = is_replaceable.then(|| Self::within(parent(&target), &target, scratch).ok());
        let staging =
            beside.flatten().map_or_else(|| Self::within(&target, &target, scratch), Ok)?;
        fs::create_dir(staging.path())?;
        // Whoever made the folder chose who can read it. Not every file system can keep that.
        chown(staging.path(), None, Some(existing.gid())).ok();
        chown(staging.path(), Some(existing.uid()), None).ok();
        fs::set_permissions(staging.path(), existing.permissions()).ok();
        Ok(staging)
    }

    fn within(place: &Path, target: &Path, scratch: Option<&Scratch>) -> Result<Self> {
        let hidden = place.join(format!("{PARTIAL}{}", secret::readable(10)));
        let _note = scratch.map(|scratch| scratch.note(&hidden)).transpose()?;
        let _watchdog = Watchdog::removing(&hidden)?;
        DirBuilder::new().mode(0o700).create(&hidden).with_context(|| unwritable(place))?;
        Ok(Self { target: target.to_owned(), hidden, _watchdog, _note })
    }

    /// Where to write.
    pub fn path(&self) -> PathBuf {
        self.hidden.join("partial")
    }

    /// Gives what was written its name, in one step wherever the system allows that.
    pub fn publish(self) -> Result<()> {
        let failed = || format!("{} cannot be written", self.target.display());
        if self.path().is_file() {
            let file = TempPath::try_from_path(self.path())?;
            return file.persist_noclobber(&self.target).with_context(failed);
        }
        match fs::rename(self.path(), &self.target) {
            Err(_) if self.target.is_dir() => {
                require_empty(&self.target, self.hidden.file_name())?;
                self.move_entries().with_context(failed)
            }
            renamed => renamed.with_context(failed),
        }
    }

    fn move_entries(&self) -> io::Result<()> {
        for entry in fs::read_dir(self.path())?.collect::<io::Result<Vec<_>>>()? {
            fs::rename(entry.path(), self.target.join(entry.file_name()))?;
        }
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.hidden).ok();
    }
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn unwritable(folder: &Path) -> String {
    format!("Nothing can be written in {}", folder.display())
}

fn require_empty(folder: &Path, but_for: Option<&std::ffi::OsStr>) -> Result<()> {
    let mut entries = fs::read_dir(folder)?.flatten();
    ensure!(
        entries.all(|entry| Some(&*entry.file_name()) == but_for),
        "{} is not empty. Name a new folder, so that no two exports mix.",
        folder.display()
    );
    Ok(())
}
