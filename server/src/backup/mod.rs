//! An installation or one study as a tar archive: a manifest, each table as `COPY` text, and the
//! files.
//!
//! Unlike a dump, it can be restored on any version of Postgres, and by any later Tacit.

mod study;

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use uuid::Uuid;

use self::study::OneStudy;
use crate::db::{Database, MIGRATOR, sql};
use crate::files::{Files, Key, SMALL_BYTES, Writes};
use crate::{audit, studies};

const MANIFEST: &str = "tacit-backup.json";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    version: String,
    /// The last migration of the schema that the tables have.
    schema: i64,
    studies: i64,
    sessions: i64,
    /// How many tables and files follow, by which an archive that was cut short is known.
    entries: usize,
    /// Absent in a backup of a whole installation.
    study: Option<OneStudy>,
}

impl std::fmt::Display for Manifest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { studies, sessions, .. } = self;
        match &self.study {
            Some(study) => write!(formatter, "the study `{}` (sessions: {sessions})", study.name),
            None => write!(formatter, "a backup (studies: {studies}, sessions: {sessions})"),
        }
    }
}

fn folder(study: Option<&OneStudy>) -> Key {
    study.map_or(Key::from("studies"), |study| studies::folder(study.id))
}

/// In order of creation, which puts each after those that it refers to.
async fn tables(db: &mut PgConnection) -> Result<Vec<String>> {
    let tables = sql("select quote_ident(relname) from pg_class
         where relkind = 'r' and relnamespace = current_schema()::regnamespace
            and relname <> '_sqlx_migrations'
         order by oid");
    Ok(tables.values(db).await?)
}

/// Takes one moment's state, also while servers run. `out` appears only once it is whole.
pub async fn write(
    database: &Database,
    files: &Files,
    only: Option<Uuid>,
    out: &Path,
) -> Result<Manifest> {
    ensure!(!out.exists(), "{} exists already. Choose another name.", out.display());
    let beside = std::path::absolute(out)?.parent().map(Path::to_owned).unwrap_or_default();
    let partial = tempfile::NamedTempFile::new_in(&beside)
        .with_context(|| format!("Nothing can be written in {}", beside.display()))?;
    let mut archive = tar::Builder::new(io::BufWriter::new(partial.as_file()));

    let mut tx =
        database.pool.begin_with("begin isolation level repeatable read read only").await?;
    let study = match only {
        Some(id) => Some(OneStudy::load(&mut tx, id).await?),
        None => None,
    };
    let mut sources = Vec::new();
    for table in tables(&mut tx).await? {
        let rows = match &study {
            Some(study) => study.rows_of(&mut tx, &table).await?,
            None => Some("true".to_owned()),
        };
        sources.extend(rows.map(|rows| (format!("select * from {table} where {rows}"), table)));
    }
    let keys = files.list(&folder(study.as_ref())).await?;
    let [studies, sessions] = [
        "select count(*) from studies where id = coalesce($1, id)",
        "select count(*) from sessions where study_id = coalesce($1, study_id)",
    ];
    let manifest = Manifest {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        schema: sql("select max(version) from _sqlx_migrations").value(&mut *tx).await?,
        studies: sql(studies).bind(only).value(&mut *tx).await?,
        sessions: sql(sessions).bind(only).value(&mut *tx).await?,
        entries: sources.len() + keys.len(),
        study,
    };
    let mut scratch = files.scratch_file()?;
    serde_json::to_writer_pretty(&mut scratch, &manifest)?;
    append(&mut archive, MANIFEST, scratch.as_file_mut())?;
    for (query, table) in sources {
        let mut scratch = io::BufWriter::new(files.scratch_file()?);
        let mut rows = tx.copy_out_raw(&format!("copy ({query}) to stdout")).await?;
        while let Some(chunk) = rows.try_next().await? {
            scratch.write_all(&chunk)?;
        }
        scratch.flush()?;
        append(&mut archive, &format!("tables/{table}"), scratch.get_mut().as_file_mut())?;
    }
    for key in keys {
        append(&mut archive, &format!("files/{key}"), files.download(&key).await?.as_file_mut())?;
    }
    archive.into_inner()?.flush()?;
    partial.as_file().sync_all()?;
    if let Some(study) = only {
        audit::record(&database.pool, "operator", "export", study, "a backup").await?;
    }
    partial.persist_noclobber(out)?;
    Ok(manifest)
}

fn append(archive: &mut tar::Builder<impl Write>, name: &str, file: &mut File) -> io::Result<()> {
    file.rewind()?;
    archive.append_file(name, file)
}

/// Adds a study to any installation, or fills one that holds nothing yet with a whole backup. The
/// tables are filled wholly or not at all.
pub async fn restore(database: &Database, files: &Files, from: &Path) -> Result<Manifest> {
    let file = File::open(from).with_context(|| format!("{} cannot be opened", from.display()))?;
    let mut archive = tar::Archive::new(io::BufReader::new(file));
    let mut entries = archive.entries()?;
    let manifest: Manifest =
        entries.next().and_then(|first| serde_json::from_reader(first.ok()?).ok()).with_context(
            || format!("{} is not a backup that `tacit backup` wrote.", from.display()),
        )?;
    ensure!(
        MIGRATOR.version_exists(manifest.schema),
        "This backup is from Tacit {}. Install that version or a later one.",
        manifest.version
    );
    match manifest.study {
        Some(_) => database.migrate().await?,
        None => MIGRATOR.run_to(manifest.schema, &database.pool).await?,
    }

    let mut tx = database.pool.begin().await?;
    let staged = match &manifest.study {
        Some(study) => Some((study.stage(&mut tx, manifest.schema).await?, study)),
        None => require_unused(&mut tx, manifest.schema).await.map(|()| None)?,
    };
    let folder = folder(manifest.study.as_ref());
    let (tables, mut restored) = (tables(&mut tx).await?, 0);
    let cut_short = "The backup is cut short or damaged, so nothing was restored.";
    let mut writes = Writes::default();
    for entry in entries {
        let mut entry = entry.context(cut_short)?;
        let (name, size) = (entry.path()?.to_string_lossy().into_owned(), entry.size());
        let mut spool = || {
            let mut scratch = files.scratch_file()?;
            ensure!(io::copy(&mut entry, &mut scratch)? == size, cut_short);
            Ok(scratch)
        };
        match name.split_once('/') {
            Some(("files", key)) => {
                let key = Key::parse(key).ok().filter(|key| key.prefix_matches(&folder));
                let (key, mut bytes) = (key.context(cut_short)?, Vec::new());
                if size > SMALL_BYTES {
                    files.upload(spool()?.path(), &key).await?;
                } else {
                    ensure!(entry.read_to_end(&mut bytes)? as u64 == size, cut_short);
                    writes.add(files, key, bytes).await?;
                }
            }
            Some(("tables", table)) if tables.iter().any(|known| known == table) => {
                let scratch = spool()?;
                let mut rows = tx.copy_in_raw(&format!("copy {table} from stdin")).await?;
                rows.read_from(tokio::fs::File::open(scratch.path()).await?).await?;
                rows.finish().await.context(cut_short)?;
            }
            _ => bail!(cut_short),
        }
        restored += 1;
    }
    ensure!(restored == manifest.entries, cut_short);
    writes.finish().await?;
    if let Some((staged, study)) = staged {
        staged.merge(&mut tx, study).await?;
    }
    tx.commit().await?;
    database.migrate().await?;
    Ok(manifest)
}

async fn require_unused(tx: &mut PgConnection, schema: i64) -> Result<()> {
    let unused = sql(
        "select not exists (select from installation union all select from accounts union all select from studies)
            and (select max(version) from _sqlx_migrations) = $1",
    );
    ensure!(
        unused.bind(schema).value::<bool>(tx).await?,
        "This installation is in use. Restore into a new data folder or an empty database."
    );
    Ok(())
}
