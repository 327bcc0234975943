//! A Postgres of Tacit's own, on a Unix socket that other users cannot open.
//!
//! Any number of Tacit's processes share it: the first starts it and the last stops it.

mod programs;
mod runner;

use std::convert::Infallible;
use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, chown};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
pub use programs::Programs;
use runner::Runner;
use sqlx::postgres::PgConnectOptions;
use tokio::net::UnixStream;
use tokio::task::spawn_blocking;

use crate::secret;

const SOCKET: &str = ".s.PGSQL.5432";
/// The shortest limit on a socket's path among Linux, macOS and the BSDs.
const SOCKET_PATH_BYTES: usize = 103;

pub struct PrivatePostgres {
    cluster: Arc<Cluster>,
    /// Every process that uses the cluster holds a shared lock on it.
    users: File,
}

struct Cluster {
    folder: PathBuf,
    socket_folder: PathBuf,
    runner: Runner,
}

impl PrivatePostgres {
    pub async fn start(data_dir: &Path) -> Result<Self> {
        let folder = data_dir.join("postgres");
        spawn_blocking(move || {
            let users = File::create(folder.with_extension("users"))?;
            users.lock_shared()?;
            let socket_folder = Self::socket_folder(&folder);
            let cluster = Cluster { runner: Runner::for_cluster(&folder)?, socket_folder, folder };
            cluster.start()?;
            Ok(Self { cluster: Arc::new(cluster), users })
        })
        .await?
    }

    fn socket_folder(cluster: &Path) -> PathBuf {
        if cluster.join(SOCKET).as_os_str().len() <= SOCKET_PATH_BYTES {
            return cluster.to_owned();
        }
        let name = BASE64_URL_SAFE_NO_PAD.encode(&secret::hash(&cluster.to_string_lossy())[..12]);
        PathBuf::from(format!("/tmp/tacit-{name}"))
    }

    pub fn options(&self) -> PgConnectOptions {
        let options = PgConnectOptions::new_without_pgpass().socket(&self.cluster.socket_folder);
        options.port(5432).username("tacit").database("postgres")
    }

    /// Starts it again whenever it has died.
    pub async fn keep_running(&self) -> Infallible {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            if UnixStream::connect(self.cluster.socket_folder.join(SOCKET)).await.is_err() {
                tracing::warn!("the private Postgres is down; starting it again");
                let cluster = self.cluster.clone();
                if let Ok(Err(error)) = spawn_blocking(move || cluster.start()).await {
                    tracing::error!("{error:#}");
                }
            }
        }
    }
}

impl Drop for PrivatePostgres {
    fn drop(&mut self) {
        let Cluster { folder, runner, .. } = &*self.cluster;
        if self.users.unlock().is_ok()
            && self.users.try_lock().is_ok()
            && let Err(error) = runner.run("pg_ctl", &["stop", "--mode=fast"], folder)
        {
            tracing::warn!("{error:#}");
        }
    }
}

impl Cluster {
    fn start(&self) -> Result<()> {
        let starting = File::create(self.folder.with_extension("starting"))?;
        starting.lock()?;
        if !self.folder.exists() {
            self.create()?;
        }
        self.own_folder(&self.socket_folder)?;
        if std::os::unix::net::UnixStream::connect(self.socket_folder.join(SOCKET)).is_ok() {
            return Ok(());
        }
        self.configure()?;
        let log = self.folder.join("log");
        let arguments = ["start", "--timeout=600", "--log=log"];
        self.runner.run("pg_ctl", &arguments, &self.folder).with_context(|| {
            let text = fs::read_to_string(&log).unwrap_or_default();
            let cause = text.lines().rev().find(|line| line.contains("FATAL")).unwrap_or_default();
            format!("The private Postgres does not start; see {}. {cause}", log.display())
        })
    }

    /// Under another name at first, so that an interrupted start leaves no half of a cluster.
    fn create(&self) -> Result<()> {
        let new = self.folder.with_extension("new");
        if new.exists() {
            fs::remove_dir_all(&new)?;
        }
        self.own_folder(&new)?;
        let arguments = ["--username=tacit", "--auth=trust", "--encoding=UTF8", "--no-locale"];
        self.runner.run("initdb", &arguments, &new)?;
        let mut settings = File::options().append(true).open(new.join("postgresql.conf"))?;
        writeln!(settings, "include 'tacit.conf'")?;
        settings.sync_all()?;
        Ok(fs::rename(new, &self.folder)?)
    }

    /// Written at each start, since the data folder may have moved.
    fn configure(&self) -> Result<()> {
        let folder = self.socket_folder.to_string_lossy();
        let quoted = folder.replace('\\', "\\\\").replace('\'', "''").replace('"', "\"\"");
        let settings =
            format!("{}unix_socket_directories = '\"{quoted}\"'\n", include_str!("tacit.conf"));
        let path = self.folder.join("tacit.conf");
        if fs::read_to_string(&path).ok().as_ref() != Some(&settings) {
            fs::write(&path, settings)?;
            chown(path, Some(self.runner.owner()), None)?;
        }
        Ok(())
    }

    fn own_folder(&self, folder: &Path) -> Result<()> {
        if !folder.exists() {
            DirBuilder::new().mode(0o700).create(folder)?;
            chown(folder, Some(self.runner.owner()), None)?;
        }
        let found = fs::symlink_metadata(folder)?;
        let closed = found.is_dir() && found.mode() & 0o077 == 0;
        ensure!(
            folder == self.folder || (closed && found.uid() == self.runner.owner()),
            "{} is open to other users, so the database's socket cannot go there. Remove it.",
            folder.display()
        );
        Ok(())
    }
}
