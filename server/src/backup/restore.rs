//! Fills an installation from a backup, wholly or not at all.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use tokio::io::AsyncReadExt;
use uuid::Uuid;

use super::archive::{Archive, Content, DAMAGED};
use super::{folder, tables};
use crate::db::{Database, MIGRATOR, sql};
use crate::files::{Files, SMALL_BYTES, Writes};
use crate::jobs::{Priority, Task};
use crate::studies;

/// Adds a study to any installation, or fills one that holds nothing yet with a whole backup.
pub async fn restore(database: &Database, files: &Files, archive: &Archive) -> Result<()> {
    let (db, manifest) = (&database.pool, &archive.manifest);
    let with_files = studies_with_files(archive).context(DAMAGED)?;
    match &manifest.study {
        Some(study) => {
            database.migrate().await?;
            study.require_absent(db).await?;
        }
        None => {
            MIGRATOR.run_to(manifest.schema, db).await?;
            require_unused(db, manifest.schema).await?;
        }
    }
    // Files that were there before are not this restore's to delete.
    let mut new_folders = Vec::new();
    for &study in &with_files {
        if files.list(&studies::folder(study)).await?.is_empty() {
            plan_deletion(db, study).await?;
            new_folders.push(study);
        }
    }
    if let Err(error) = fill(db, files, archive, &with_files).await {
        for study in new_folders {
            // If this fails too, the planned job does it.
            delete_files_unless_restored(db, files, study).await.ok();
        }
        return Err(error);
    }
    database.migrate().await
}

/// Gives nothing if a file lies outside the folders of the backup's studies.
fn studies_with_files(archive: &Archive) -> Option<BTreeSet<Uuid>> {
    let folder = folder(archive.manifest.study.as_ref());
    let mut found = BTreeSet::new();
    for entry in &archive.entries {
        if let Content::File(key) = &entry.content {
            key.prefix_matches(&folder).then_some(())?;
            found.extend(key.parts().nth(1).and_then(|id| id.as_ref().parse::<Uuid>().ok()));
        }
    }
    Some(found)
}

async fn require_unused(db: &PgPool, schema: i64) -> Result<()> {
    let unused = sql(
        "select not exists (select from installation union all select from accounts union all select from studies)
            and (select max(version) from _sqlx_migrations) = $1",
    );
    ensure!(
        unused.bind(schema).value::<bool>(db).await?,
        "This installation is in use. Restore into a new data folder or an empty database."
    );
    Ok(())
}

/// Files cannot be rolled back. This job deletes them, unless the restore's transaction cancels it.
/// It waits until that has had the time to do so.
async fn plan_deletion(db: &PgPool, study: Uuid) -> Result<()> {
    sql("insert into jobs (task, priority, run_at) values ($1, $2, now() + interval '3 seconds')
         on conflict (task) do nothing")
    .bind(Json(Task::DeleteFiles { study, content_hash: None }))
    .bind(Priority::Files as i16)
    .run(db)
    .await?;
    Ok(())
}

/// No job to delete the study's files, be it an erasure's or a restore's, may meet restored ones.
async fn cancel_deletion(tx: &mut PgConnection, study: Uuid) -> Result<()> {
    let running = "with cancelled as (
            delete from jobs where task ->> 'study' = $1::text and leased_until < clock_timestamp() returning task)
         select from jobs where task ->> 'study' = $1::text and task not in (table cancelled)";
    while sql(running).bind(study).run(&mut *tx).await? > 0 {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    Ok(())
}

async fn delete_files_unless_restored(db: &PgPool, files: &Files, study: Uuid) -> Result<()> {
    let is_there = sql("select exists (select from studies where id = $1)").bind(study);
    if !is_there.value::<bool>(db).await? {
        files.delete_folder(&studies::folder(study)).await?;
    }
    Ok(())
}

async fn fill(
    db: &PgPool,
    files: &Files,
    archive: &Archive,
    with_files: &BTreeSet<Uuid>,
) -> Result<()> {
    let mut tx = db.begin().await?;
    let study = archive.manifest.study.as_ref();
    for id in with_files.iter().copied().chain(study.map(|study| study.id)) {
        cancel_deletion(&mut tx, id).await?;
    }
    let staged = match study {
        Some(study) => Some((study.stage(&mut tx, archive.manifest.schema).await?, study)),
        None => None,
    };
    let (tables, mut writes) = (tables(&mut tx).await?, Writes::default());
    for entry in &archive.entries {
        let mut content = archive.read(entry)?;
        match &entry.content {
            Content::Table(table) => {
                ensure!(tables.contains(table), DAMAGED);
                let mut rows = tx.copy_in_raw(&format!("copy {table} from stdin")).await?;
                rows.read_from(content).await?;
                rows.finish().await.context(DAMAGED)?;
            }
            Content::File(key) if entry.bytes > SMALL_BYTES => {
                files.upload_from(content, key).await?
            }
            Content::File(key) => {
                let mut bytes = Vec::new();
                content.read_to_end(&mut bytes).await?;
                writes.add(files, key.clone(), bytes).await?;
            }
        }
    }
    writes.finish().await?;
    if let Some((staged, study)) = staged {
        staged.merge(&mut tx, study).await?;
    }
    Ok(tx.commit().await?)
}
