//! `tacit export`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rustix::fs::Access;
use sqlx::PgPool;
use tacit_export::Folder;
use tacit_protocol::analysis::{Alignment, ExportFormat, ExportQuery, Scope};
use uuid::Uuid;

use crate::analysis::{AnalysisSet, export, groups};
use crate::config::Storage;
use crate::db::{Database, sql};
use crate::scratch::Scratch;
use crate::staging::Staging;
use crate::studies::StoredStudy;

#[derive(clap::Args)]
pub struct Export {
    /// The study's name or id
    study: String,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[arg(long, default_value = "csv", value_parser = formats())]
    format: ExportFormat,
    /// A frozen analysis's name or id, in place of the study as it is now
    #[arg(long, value_name = "NAME")]
    analysis: Option<String>,
    /// Adds the recruitment ids
    #[arg(long)]
    recruitment_ids: bool,
    /// Adds the raw eye features
    #[arg(long)]
    features: bool,
    /// Adds each session's group of answer:STEP, parameter:NAME or tag:COLUMN
    #[arg(long, value_name = "FACTOR")]
    by: Option<String>,
    /// Keeps only this group, or without --by this condition
    #[arg(long)]
    group: Option<String>,
    /// What timecourse.csv is aligned to [default: a trial's first marker]
    #[arg(long)]
    event: Option<String>,
    /// Where timecourse.csv starts, from the event [default: -500]
    #[arg(long, allow_negative_numbers = true)]
    from_ms: Option<f64>,
    /// Where it ends [default: 2000]
    #[arg(long, allow_negative_numbers = true)]
    to_ms: Option<f64>,
    /// The length of its bins [default: 50]
    #[arg(long)]
    bin_ms: Option<f64>,
    #[command(flatten)]
    storage: Storage,
}

fn formats() -> impl TypedValueParser<Value = ExportFormat> {
    PossibleValuesParser::new(["csv", "parquet", "bids"])
        .try_map(|name| serde_json::from_value(name.into()))
}

/// The one id among those that `name` matched.
fn only(kind: &str, name: &str, ids: &[Uuid]) -> Result<Uuid> {
    match ids {
        [id] => Ok(*id),
        [] => bail!("No {kind} has the name or id `{name}`."),
        _ => {
            let ids: Vec<_> = ids.iter().map(Uuid::to_string).collect();
            bail!(
                "More than one {kind} is named `{name}`. Give one of their ids, oldest first: {}",
                ids.join(", ")
            )
        }
    }
}

pub async fn find_study(db: &PgPool, name: &str) -> Result<Uuid> {
    let studies = sql("select id from studies where $1 in (name, id::text) order by created_at");
    only("study", name, &studies.bind(name).values(db).await?)
}

impl Export {
    pub async fn run(self) -> Result<()> {
        self.storage.require_existing()?;
        // With a database of the operator's, this machine may have no data folder.
        let scratch = self.storage.data_dir.join(Scratch::FOLDER);
        let is_usable = rustix::fs::access(&scratch, Access::WRITE_OK).is_ok();
        let scratch = is_usable.then(|| Scratch::open(scratch));
        let staging = Staging::folder(&self.out, scratch.as_ref())?;
        Database::run(&self.storage, async |database| self.write(&database.pool, staging).await)
            .await
    }

    async fn write(&self, db: &PgPool, staging: Staging) -> Result<()> {
        let study = find_study(db, &self.study).await?;
        let mut scope =
            Scope { by: self.by.clone(), group: self.group.clone(), ..Scope::default() };
        if let Some(name) = &self.analysis {
            let analyses = sql(
                "select id from analyses where $1 in (name, id::text) and study_id = $2 order by created_at",
            );
            scope.analysis =
                Some(only("analysis", name, &analyses.bind(name).bind(study).values(db).await?)?);
        }
        let mut set =
            AnalysisSet::load(db, &StoredStudy::load(db, study).await?, scope.analysis).await?;
        if let Some(by) = groups::factor(&scope) {
            set = set.split(db, by).await?;
        }
        let Self { from_ms, to_ms, bin_ms, .. } = *self;
        let alignment = Alignment { event: self.event.clone(), from_ms, to_ms, bin_ms };
        let query = ExportQuery {
            format: self.format,
            recruitment_ids: self.recruitment_ids,
            features: self.features,
        };
        let export = export::Export::new(db, &set, &scope, query, alignment, "operator").await?;
        let out = self.out.display();
        export
            .write(Folder::new(staging.path()))
            .await
            .with_context(|| format!("Nothing was exported to {out}"))?;
        staging.publish()?;
        println!("Wrote {} of {} sessions to {out}.", set.shown(&scope).len(), set.entries().len());
        Ok(())
    }
}
