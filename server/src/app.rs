//! What every route and job is given.

use std::ops::Deref;
use std::sync::Arc;

use sqlx::PgPool;
use tacit_media::Ffmpeg;
use tacit_vision::Networks;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::cache::Caches;
use crate::config::Config;
use crate::db::Database;
use crate::files::Files;
use crate::rate::Rates;

/// Cheap to clone. It holds nothing that another process would need.
#[derive(Clone)]
pub struct App(Arc<Parts>);

pub struct Parts {
    pub config: Config,
    pub db: PgPool,
    pub files: Files,
    pub ffmpeg: Ffmpeg,
    /// The tracker's models, as browsers download them.
    pub models: Vec<u8>,
    pub networks: Networks,
    pub rates: Rates,
    pub caches: Caches,
    /// Cancelled when the process is to stop.
    pub stopping: CancellationToken,
    /// The open WebSockets, which outlive their requests.
    pub streams: TaskTracker,
}

impl Deref for App {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl App {
    /// Runs `work` with a migrated database, and stops a private one afterwards.
    pub async fn run<T>(
        config: Config,
        work: impl AsyncFnOnce(Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let ffmpeg = Ffmpeg::find()?;
        let models = tacit_models::load(config.models.path())?;
        let networks = Networks::from_bytes(&models)?;
        let files = Files::open(&config.storage)?;
        Database::run(&config.storage.clone(), async |database| {
            let db = database.pool.clone();
            let (rates, stopping) = (Rates::default(), CancellationToken::new());
            let streams = TaskTracker::new();
            let parts = Parts {
                config,
                db,
                files,
                ffmpeg,
                models,
                networks,
                rates,
                caches: Default::default(),
                stopping,
                streams,
            };
            work(Self(Arc::new(parts))).await
        })
        .await
    }
}
