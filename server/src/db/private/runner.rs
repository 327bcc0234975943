//! Runs Postgres's programs, which refuse to run as root.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::Programs;

const NOBODY: u32 = 65534;

pub struct Runner {
    programs: PathBuf,
    user: User,
}

#[derive(Clone, Copy)]
enum User {
    Own,
    Unprivileged(u32),
    /// Root's files, but none of its powers, in a user namespace. For folders that only root
    /// can enter.
    Namespace,
}

impl Runner {
    pub fn for_cluster(cluster: &Path) -> Result<Self> {
        let programs = Programs::for_cluster(cluster)?.folder;
        if !rustix::process::geteuid().is_root() {
            return Ok(Self { programs, user: User::Own });
        }
        let users = match fs::metadata(cluster).map(|found| found.uid()) {
            Ok(0) => vec![User::Namespace],
            Ok(owner) => vec![User::Unprivileged(owner)],
            Err(_) => vec![User::Unprivileged(NOBODY), User::Namespace],
        };
        let data_dir = cluster.parent().unwrap_or(cluster);
        for user in users {
            let runner = Self { programs: programs.clone(), user };
            if runner.run("postgres", &["--version"], data_dir).is_ok() {
                return Ok(runner);
            }
        }
        let closed = |folder: &&Path| fs::metadata(folder).is_ok_and(|found| found.mode() & 1 == 0);
        let obstacle = data_dir.ancestors().chain(programs.ancestors()).find(closed);
        bail!(
            "Postgres does not run as root, and another user cannot enter {}. Keep the data folder and Postgres outside it, run Tacit as another user, or set DATABASE_URL.",
            obstacle.unwrap_or(data_dir).display()
        )
    }

    /// Whose the cluster's files are.
    pub fn owner(&self) -> u32 {
        match self.user {
            User::Unprivileged(user) => user,
            User::Own | User::Namespace => rustix::process::geteuid().as_raw(),
        }
    }

    pub fn run(&self, name: &str, arguments: &[&str], cluster: &Path) -> Result<()> {
        let program = self.programs.join(name);
        let mut command = Command::new(&program);
        match self.user {
            User::Own => {}
            User::Unprivileged(user) => {
                command.uid(user).gid(NOBODY);
            }
            User::Namespace => {
                command = Command::new("unshare");
                command.args(["--user", "--map-user=65534", "--map-group=65534"]).arg(&program);
            }
        }
        // The server's own environment holds secrets that the database has no need of.
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.args(arguments).current_dir(cluster).env("PGDATA", cluster).env("LC_ALL", "C");
        let output = command.stdin(Stdio::null()).output();
        let output = output.with_context(|| format!("{} does not run", program.display()))?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(())
    }
}
