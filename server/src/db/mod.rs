//! The connection to Postgres: the operator's, or a private one in the data folder.

pub mod packed;
mod private;
mod sql;

use std::time::Duration;

use anyhow::Context;
pub use private::{PrivatePostgres, Programs};
pub use sql::{Sql, Value, sql, word};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, PgPool};

use crate::config::Storage;

pub static MIGRATOR: Migrator = sqlx::migrate!("../migrations");

/// For requests and jobs. Ingest has connections of its own, so that neither starves the other.
const CONNECTIONS: u32 = 10;

pub struct Database {
    pub pool: PgPool,
    options: PgConnectOptions,
}

impl Database {
    /// Runs `work` on the migrated database.
    pub async fn run<T>(
        storage: &Storage,
        work: impl AsyncFnOnce(&Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        Self::run_unmigrated(storage, async |database| {
            database.migrate().await?;
            work(database).await
        })
        .await
    }

    pub async fn run_unmigrated<T>(
        storage: &Storage,
        work: impl AsyncFnOnce(&Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let (options, private) = match storage.database_url() {
            Some(url) => (url.parse().context("DATABASE_URL is not a Postgres address")?, None),
            None => {
                let private = PrivatePostgres::start(&storage.make_data_dir()?).await?;
                (private.options(), Some(private))
            }
        };
        let options: PgConnectOptions = options.disable_statement_logging();
        let database = Self { pool: pool(&options, CONNECTIONS), options };
        // The pool waits for a database that is still starting, but does not say why it gave up.
        if database.pool.acquire().await.is_err() {
            database.options.connect().await.context(
                "The database cannot be reached. Start it and check DATABASE_URL, or leave that out to have Tacit run its own",
            )?;
        }
        let result = match &private {
            Some(private) => tokio::select! {
                result = work(&database) => result,
                never = private.keep_running() => match never {},
            },
            None => work(&database).await,
        };
        // Work that was cut short may never give its connection back.
        tokio::time::timeout(Duration::from_secs(2), database.pool.close()).await.ok();
        result
    }

    pub async fn migrate(&self) -> anyhow::Result<()> {
        match MIGRATOR.run(&self.pool).await {
            Err(MigrateError::VersionMissing(_)) => {
                anyhow::bail!("A newer Tacit has used this database. Install that version.")
            }
            result => result.context("The database cannot be brought up to date"),
        }
    }
}

/// Further connections to the same database.
pub fn separate_pool(db: &PgPool, connections: u32) -> PgPool {
    pool(&db.connect_options(), connections)
}

fn pool(options: &PgConnectOptions, connections: u32) -> PgPool {
    PgPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(Duration::from_secs(10))
        .connect_lazy_with(options.clone())
}
