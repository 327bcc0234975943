//! Backups of earlier schemas, which every later version must open.
//!
//! When a migration is added, each test writes its backup of the new schema and fails once, so
//! that it is committed. Beside a backup stands, as JSON, what its version made of it.

mod results;
mod sessions;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use tacit_protocol::study::{Study, StudySummary};
use tacit_tests::Server;
use tacit_tests::process::{output, tacit};

async fn open_each(
    folder: &str,
    make: impl AsyncFnOnce(&Path) -> Result<()>,
    open: impl AsyncFn(&Path) -> Result<()>,
) -> Result<()> {
    let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored")).join(folder);
    let schema = tacit::db::MIGRATOR.iter().last().context("no migration")?.version;
    let newest = folder.join(format!("schema-{schema}.tar"));
    if !newest.exists() {
        fs::create_dir_all(&folder)?;
        make(&newest).await?;
        bail!("{} is new; commit it with its .json", newest.display());
    }
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "tar") {
            open(&path).await.with_context(|| path.display().to_string())?;
        }
    }
    Ok(())
}

fn back_up(server: &Server, backup: &Path) -> Result<()> {
    server.sql("delete from credentials")?;
    output(server.command(&["backup", "--out"])?.arg(backup)).map(drop)
}

/// A new installation from the backup, and its only study.
async fn restore(backup: &Path) -> Result<(Server, Study)> {
    let folder = Server::folder()?;
    output(tacit()?.arg("restore").arg(backup).arg("--data-dir").arg(folder.path()))?;
    let server = Server::start_in(folder, &["--no-sample"], &[])?;
    let api = server.api();
    let study =
        api.get(&format!("/studies/{}", api.list::<StudySummary>("/studies").await?[0].id)).await?;
    Ok((server, study))
}
