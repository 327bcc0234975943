//! The `tacit` command.

mod accounts;
mod doctor;
mod export;
mod serve;
mod track;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand, ValueEnum};
use tracing_subscriber::EnvFilter;

use crate::backup;
use crate::config::{Config, Storage};
use crate::db::Database;
use crate::files::Files;

#[derive(Parser)]
#[command(name = "tacit", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The form of the log on standard error; TACIT_LOG sets its level
    #[arg(
        long,
        global = true,
        env = "TACIT_LOG_FORMAT",
        default_value = "text",
        value_name = "FORMAT"
    )]
    log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the dashboard, the studies and the API, and run jobs
    Serve(serve::Serve),
    /// Only run jobs, beside servers that share the database and the files
    Worker(serve::Worker),
    /// Track and calibrate webcam recordings made elsewhere, without a server
    Track(track::Track),
    /// Fetch the tracker's models now, instead of on first need
    Models(track::Models),
    /// Add a study of simulated participants to look around in
    Demo(Config),
    /// Write a study's tables as CSV, Parquet or BIDS
    Export(export::Export),
    /// Manage API tokens
    #[command(subcommand)]
    Token(accounts::TokenCommand),
    /// Manage administrators
    #[command(subcommand)]
    Account(accounts::AccountCommand),
    /// Check an installation, and say what to do about each fault
    Doctor(Config),
    /// Write all studies, accounts and files into one archive, or one study and its files
    Backup {
        /// The archive to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// Writes only the study with this name or id, and no account
        #[arg(long, value_name = "STUDY")]
        study: Option<String>,
        #[command(flatten)]
        storage: Storage,
    },
    /// Fill a new installation from a backup, or add the study that a backup holds alone
    Restore {
        /// An archive that `tacit backup` wrote
        file: PathBuf,
        #[command(flatten)]
        storage: Storage,
    },
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    start_logging(cli.log_format);
    let result = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(run(cli.command));
        runtime.shutdown_background();
        result
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(command: Command) -> Result<()> {
    match command {
        Command::Serve(serve) => serve.run().await,
        Command::Worker(worker) => worker.run().await,
        Command::Track(track) => track.run().await,
        Command::Models(models) => models.run(),
        Command::Demo(config) => crate::App::run(config, crate::demo::add).await,
        Command::Export(export) => export.run().await,
        Command::Token(command) => command.run().await,
        Command::Account(command) => command.run().await,
        Command::Doctor(config) => doctor::run(&config).await,
        Command::Backup { out, study, storage } => {
            storage.require_existing()?;
            let files = Files::open(&storage)?;
            let write = async |database: &Database| {
                let only = match &study {
                    Some(name) => Some(export::find_study(&database.pool, name).await?),
                    None => None,
                };
                backup::write(database, &files, only, &out).await
            };
            println!(
                "Wrote {} to {}.",
                Database::run_unmigrated(&storage, write).await?,
                out.display()
            );
            Ok(())
        }
        Command::Restore { file, storage } => {
            let archive = backup::Archive::open(&file)?;
            let files = Files::open(&storage)?;
            let restore =
                async |database: &Database| backup::restore(database, &files, &archive).await;
            Database::run_unmigrated(&storage, restore).await?;
            println!("Restored {}.", archive.manifest);
            if !archive.manifest.checksums {
                println!(
                    "An earlier Tacit wrote it without checksums. Make a new backup to have them."
                );
            }
            Ok(())
        }
    }
}

fn start_logging(format: LogFormat) {
    let filter = EnvFilter::try_from_env("TACIT_LOG")
        .unwrap_or_else(|_| "warn,tacit=info,sqlx=error".into());
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr);
    match format {
        LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().init(),
    }
}
