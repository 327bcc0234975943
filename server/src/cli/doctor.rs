//! `tacit doctor`.

use anyhow::{Result, ensure};
use tacit_media::Ffmpeg;

use crate::config::{Config, Storage};
use crate::db::{Database, MIGRATOR, Programs, sql};
use crate::files::{Files, Key};
use crate::{jobs, secret, stimuli};

const FREE_BYTES: u64 = 1_000_000_000;

pub async fn run(config: &Config) -> Result<()> {
    let storage = &config.storage;
    let mut faults = 0;
    let mut report = |name: &str, result: Result<String>| match result {
        Ok(found) => println!("ok    {name}: {found}"),
        Err(error) => {
            println!("FAIL  {name}: {error:#}");
            faults += 1;
        }
    };
    report("ffmpeg", ffmpeg().await);
    let models = tacit_models::networks(config.models.path());
    report("models", models.map(|_| "they load".to_owned()).map_err(Into::into));
    report("disk", disk(storage));
    if storage.require_existing().is_ok() {
        report("files", files(storage).await);
        report(
            "database",
            Database::run_unmigrated(storage, async |db| database(db, storage).await).await,
        );
    } else {
        let programs = Programs::for_cluster(&storage.data_dir.join("postgres"));
        let unused = |found: Programs| {
            format!("Postgres {} is there; `tacit serve` will create the database", found.major)
        };
        report("database", programs.map(unused));
    }
    report("address", address(config));
    ensure!(faults == 0, "{faults} of the checks failed.");
    Ok(())
}

async fn ffmpeg() -> Result<String> {
    let ffmpeg = Ffmpeg::find()?;
    let encoders = tokio::process::Command::new(ffmpeg.path()).arg("-encoders").output().await?;
    ensure!(
        String::from_utf8_lossy(&encoders.stdout).contains("libx264"),
        "{} has no libx264, which makes videos playable. Install a build that has it.",
        ffmpeg.path().display()
    );
    Ok(ffmpeg.path().display().to_string())
}

fn disk(storage: &Storage) -> Result<String> {
    let folder = std::path::absolute(&storage.data_dir)?;
    let disk =
        rustix::fs::statvfs(folder.ancestors().find(|path| path.exists()).unwrap_or(&folder))?;
    let free = disk.f_bavail * disk.f_frsize;
    let found = format!("{:.1} GB free for {}", free as f64 / 1e9, folder.display());
    ensure!(free >= FREE_BYTES, "only {found}. Make room, or move the data folder.");
    Ok(found)
}

async fn files(storage: &Storage) -> Result<String> {
    let (files, probe) = (Files::open(storage)?, secret::readable(12));
    let key = Key::from(format!("doctor/{probe}"));
    files.write(&key, probe.clone()).await?;
    ensure!(files.read(&key).await? == probe, "a file came back changed.");
    files.delete_folder(&Key::from("doctor")).await?;
    Ok("they can be written, read and deleted".to_owned())
}

async fn database(database: &Database, storage: &Storage) -> Result<String> {
    let db = &database.pool;
    let version: String = sql("select current_setting('server_version')").value(db).await?;
    let durable = sql(
        "select current_setting('fsync') = 'on' and current_setting('synchronous_commit') <> 'off'",
    );
    ensure!(
        durable.value::<bool>(db).await?,
        "fsync or synchronous_commit is off, so a crash can lose acknowledged data. Turn both on."
    );
    let schema =
        sql("select max(version) from _sqlx_migrations").value::<i64>(db).await.unwrap_or(0);
    let newest = MIGRATOR.iter().map(|migration| migration.version).max().unwrap_or(0);
    ensure!(schema <= newest, "a newer Tacit has used it. Install that version.");
    if schema < newest {
        return Ok(format!("Postgres {version}; `tacit serve` will bring its tables up to date"));
    }
    let missing = stimuli::missing_files(db, &Files::open(storage)?).await?;
    ensure!(
        missing.is_empty(),
        "the files of {} are missing. Check --files-url, or restore a backup.",
        missing.join(", ")
    );
    let jobs = jobs::count(db).await?;
    Ok(format!(
        "Postgres {version}; {} jobs are waiting and {} have failed",
        jobs.pending, jobs.failed
    ))
}

fn address(config: &Config) -> Result<String> {
    let Some(url) = &config.public_url else {
        return Ok(
            "no --public-url; participants on other machines need an https address".to_owned()
        );
    };
    ensure!(
        url.scheme() == "https"
            || matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")),
        "browsers allow the camera only over https, and --public-url is {url}. Put a TLS proxy in front."
    );
    Ok(url.to_string())
}
