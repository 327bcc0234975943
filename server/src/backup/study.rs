//! One study's part of a backup, and how it joins an installation that has others.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, PgConnection, PgPool};
use uuid::Uuid;

use super::tables;
use crate::db::{MIGRATOR, sql};
use crate::{accounts, audit};

#[derive(Serialize, Deserialize)]
pub struct OneStudy {
    pub id: Uuid,
    pub name: String,
    /// Each role, by email address. The accounts themselves stay behind.
    members: serde_json::Value,
}

impl OneStudy {
    pub async fn load(tx: &mut PgConnection, id: Uuid) -> Result<Self> {
        let study = sql("select id, name,
                (select coalesce(json_object_agg(email, role), '{}')
                 from members join accounts on accounts.id = account_id where study_id = $1) as members
             from studies where id = $1");
        Ok(study.bind(id).one(tx).await?)
    }

    /// A condition for its rows of a table, or `None` for a table that is the installation's.
    pub async fn rows_of(&self, tx: &mut PgConnection, table: &str) -> Result<Option<String>> {
        let columns = sql("select attname::text from pg_attribute where attrelid = $1::regclass");
        let columns: Vec<String> = columns.bind(table).values(tx).await?;
        let has = |column: &str| columns.iter().any(|own| own == column);
        let own = format!("study_id = '{}'", self.id);
        Ok(match table {
            "credentials" | "members" => None,
            "studies" => Some(format!("id = '{}'", self.id)),
            _ if has("study_id") => Some(own),
            _ if has("session_id") => {
                Some(format!("session_id in (select id from sessions where {own})"))
            }
            _ if has("calibration_id") => Some(format!(
                "calibration_id in (select calibration_id from summaries where {own})"
            )),
            _ => None,
        })
    }

    pub async fn require_absent(&self, db: &PgPool) -> Result<()> {
        let present = sql("select name from studies where id = $1").bind(self.id);
        let present: Vec<String> = present.values(db).await?;
        ensure!(
            present.is_empty(),
            "This installation has that study already, as `{}`. Erase it first, or restore into a new data folder.",
            present.concat()
        );
        Ok(())
    }

    /// Points the transaction at empty tables as they were at `schema`, beside the installation's.
    pub async fn stage(&self, tx: &mut PgConnection, schema: i64) -> Result<Staged> {
        let home = sql("select quote_ident(current_schema())").value(&mut *tx).await?;
        let stage = format!("create schema {STAGE}; set local search_path = {STAGE}");
        run(tx, stage)
            .await
            .context("To restore a study, Tacit must be able to create a schema")?;
        migrate(tx, |version| version <= schema).await?;
        Ok(Staged { home, schema })
    }
}

const STAGE: &str = "tacit_restoring";

pub struct Staged {
    /// The Postgres schema of the installation's own tables.
    home: String,
    schema: i64,
}

impl Staged {
    /// Brings the staged tables up to date, and moves the study's rows into the installation's.
    pub async fn merge(self, tx: &mut PgConnection, study: &OneStudy) -> Result<()> {
        migrate(tx, |version| version > self.schema).await?;
        let tables = tables(tx).await?;
        run(tx, format!("set local search_path = {}", self.home)).await?;
        for table in tables {
            if study.rows_of(tx, &table).await?.is_some() {
                // The log outlives an erased study, so it may be here still.
                let known = if table == "audit_log" { "except table audit_log" } else { "" };
                run(tx, format!("insert into {table} (table {STAGE}.{table} {known})")).await?;
            }
        }
        run(tx, format!("drop schema {STAGE} cascade")).await?;
        let share = sql("insert into members
             select $1, id, value from json_each_text($2::json) join accounts on email = key");
        share.bind(study.id).bind(&study.members).run(&mut *tx).await?;
        accounts::adopt_studies(tx).await?;
        Ok(audit::record(tx, "operator", "restore_study", study.id, &study.name).await?)
    }
}

async fn migrate(tx: &mut PgConnection, wanted: impl Fn(i64) -> bool) -> Result<()> {
    for migration in MIGRATOR.iter().filter(|migration| wanted(migration.version)) {
        sqlx::raw_sql(migration.sql.clone()).execute(&mut *tx).await?;
    }
    Ok(())
}

/// `statements` hold only names that come from the database's own catalogue.
async fn run(tx: &mut PgConnection, statements: String) -> Result<()> {
    sqlx::raw_sql(AssertSqlSafe(statements)).execute(tx).await?;
    Ok(())
}
