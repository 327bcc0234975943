//! The options that the operator gives.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::Context;

const MAX_UPLOAD_MB: u32 = 2_000;
const MAX_JOB_SECONDS: u32 = 600;

/// Where an installation keeps its data.
#[derive(Clone, Debug, clap::Args)]
pub struct Storage {
    /// The folder for the private database, uploads and temporary files
    #[arg(long, env = "TACIT_DATA_DIR", default_value = "tacit-data", value_name = "DIR")]
    pub data_dir: PathBuf,
    /// A Postgres database to use in place of the private one
    #[arg(long, env = "DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: Option<String>,
    /// Keeps uploads at s3://BUCKET/PREFIX, reached as the AWS_* variables say
    #[arg(long, env = "TACIT_FILES_URL", value_name = "URL")]
    pub files_url: Option<url::Url>,
}

impl Storage {
    /// Makes the data folder if need be. A private Postgres, which may run as another user, must
    /// be able to pass through it; each folder inside is closed to all but its owner.
    pub fn make_data_dir(&self) -> anyhow::Result<PathBuf> {
        let made = DirBuilder::new().recursive(true).mode(0o711).create(&self.data_dir);
        made.and_then(|()| self.data_dir.canonicalize()).with_context(|| {
            format!(
                "{} cannot be the data folder; give another --data-dir",
                self.data_dir.display()
            )
        })
    }

    /// Keeps a mistyped folder from being taken for a new, empty installation.
    pub fn require_existing(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.database_url().is_some() || self.data_dir.join("postgres").exists(),
            "{} holds no installation. Give the server's --data-dir, or its DATABASE_URL.",
            self.data_dir.display()
        );
        Ok(())
    }

    pub fn database_url(&self) -> Option<&str> {
        self.database_url.as_deref().filter(|url| !url.is_empty())
    }
}

#[derive(Clone, Debug, clap::Args)]
pub struct ModelsDir {
    /// A folder with the tracker's models, in place of downloading them
    #[arg(long, env = "TACIT_MODELS_DIR", value_name = "DIR")]
    models_dir: Option<PathBuf>,
}

impl ModelsDir {
    pub fn path(&self) -> Option<&Path> {
        self.models_dir.as_deref()
    }
}

/// What servers and workers need to know.
#[derive(Clone, Debug, clap::Args)]
pub struct Config {
    #[command(flatten)]
    pub storage: Storage,
    #[command(flatten)]
    pub models: ModelsDir,
    /// The address at which people reach this server, such as https://tacit.lab.example
    #[arg(long, env = "TACIT_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<url::Url>,
    /// Trusts X-Forwarded-For from any address, and not only from this machine
    #[arg(long, env = "TACIT_BEHIND_PROXY")]
    pub behind_proxy: bool,
    /// The largest file that can be uploaded, in megabytes
    #[arg(long, env = "TACIT_MAX_UPLOAD_MB", default_value_t = MAX_UPLOAD_MB, value_name = "MB")]
    pub max_upload_mb: u32,
    /// How long a calibration may take before it is given up
    #[arg(long, env = "TACIT_MAX_JOB_SECONDS", default_value_t = MAX_JOB_SECONDS, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_job_seconds: u32,
    /// Lets sites be imported and checked at this HOST or HOST:PORT of a private network
    #[arg(long, env = "TACIT_ALLOW_PRIVATE_SITE", value_delimiter = ',', value_name = "HOST")]
    pub allow_private_site: Vec<String>,
}

impl Config {
    /// For a command that serves nobody.
    pub fn new(storage: Storage, models: ModelsDir) -> Self {
        Self {
            storage,
            models,
            public_url: None,
            behind_proxy: false,
            max_upload_mb: MAX_UPLOAD_MB,
            max_job_seconds: MAX_JOB_SECONDS,
            allow_private_site: Vec::new(),
        }
    }
}
