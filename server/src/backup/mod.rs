//! An installation or one study as a tar archive: a manifest, each table as `COPY` text, the
//! files, and the checksums of them all.
//!
//! Unlike a dump, it can be restored on any version of Postgres, and by any later Tacit.

mod archive;
mod restore;
mod study;

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
pub use archive::{Archive, Manifest};
use futures::TryStreamExt;
pub use restore::restore;
use sqlx::PgConnection;
use uuid::Uuid;

use self::archive::{Content, Writer};
use self::study::OneStudy;
use crate::db::{Database, sql};
use crate::files::{Files, Key};
use crate::staging::Staging;
use crate::{audit, studies};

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
    let (staging, file) = Staging::file(out, Some(&files.scratch))?;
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
        checksums: true,
        study,
    };
    let mut archive = Writer::new(file, &manifest)?;
    // An entry's size comes before its content, so each is gathered in a file first.
    for (query, table) in sources {
        let mut gathered = BufWriter::new(files.scratch.anonymous_file()?);
        let mut rows = tx.copy_out_raw(&format!("copy ({query}) to stdout")).await?;
        while let Some(chunk) = rows.try_next().await? {
            gathered.write_all(&chunk)?;
        }
        archive.append(&Content::Table(table).name(), gathered.into_inner()?)?;
    }
    for key in keys {
        let gathered = files.scratch.anonymous_file()?;
        files.download_to(&key, gathered.try_clone()?).await?;
        archive.append(&Content::File(key).name(), gathered)?;
    }
    archive.finish()?;
    if let Some(study) = only {
        audit::record(&database.pool, "operator", "export", study, "a backup").await?;
    }
    staging.publish()?;
    Ok(manifest)
}
