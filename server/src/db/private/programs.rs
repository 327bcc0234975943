//! Finds Postgres's programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

/// Folders that hold one installation for each version, off PATH: Debian's, Red Hat's, Homebrew's.
const ROOTS: [(&str, &str); 4] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
];
const OLDEST: u32 = 14;
const ADVICE: &str = "Install it (`apt install postgresql`, `brew install postgresql` or `conda install -c conda-forge postgresql`), or set DATABASE_URL to a database elsewhere.";

pub struct Programs {
    pub folder: PathBuf,
    pub major: u32,
}

impl Programs {
    /// Those that open `cluster`, or for a new one the first that are found.
    pub fn for_cluster(cluster: &Path) -> Result<Self> {
        Self::among(folders(), cluster)
    }

    fn among(folders: Vec<PathBuf>, cluster: &Path) -> Result<Self> {
        let mut found = folders.into_iter().filter_map(Self::at);
        match fs::read_to_string(cluster.join("PG_VERSION")) {
            Ok(version) => {
                let version = version.trim();
                found.find(|programs| programs.major.to_string() == version).with_context(|| {
                    format!(
                        "The database in {} opens only with Postgres {version}, which was not found. Install that version and put its programs on PATH.",
                        cluster.display()
                    )
                })
            }
            Err(_) => found
                .find(|programs| programs.major >= OLDEST)
                .with_context(|| format!("Postgres {OLDEST} or later was not found. {ADVICE}")),
        }
    }

    fn at(folder: PathBuf) -> Option<Self> {
        let program = folder.join("postgres").canonicalize().ok()?;
        let output = Command::new(&program).arg("--version").output().ok()?.stdout;
        let version = String::from_utf8_lossy(&output);
        let major = version.split(|c: char| !c.is_ascii_digit()).find_map(|n| n.parse().ok())?;
        Some(Self { folder: program.parent()?.to_owned(), major })
    }
}

fn folders() -> Vec<PathBuf> {
    let mut installed = Vec::new();
    for (root, prefix) in ROOTS {
        let entries = fs::read_dir(root).into_iter().flatten().flatten();
        let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        installed.extend(named.map(|entry| entry.path().join("bin")));
    }
    installed.sort_by(|a, b| b.cmp(a));
    [tacit_media::programs::folders(), installed].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_postgres_or_version_says_what_to_install() {
        let cluster = tempfile::tempdir().unwrap();
        let message = |folders| Programs::among(folders, cluster.path()).err().unwrap().to_string();
        assert!(message(Vec::new()).contains("apt install postgresql"));
        fs::write(cluster.path().join("PG_VERSION"), "99\n").unwrap();
        assert!(message(folders()).contains("only with Postgres 99"));
    }
}
