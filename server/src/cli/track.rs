//! `tacit track` and `tacit models`.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tacit_gaze::Method;
use tacit_protocol::Problem;
use tacit_protocol::analysis::AnalysisSettings;
use tacit_protocol::study::{NewStudy, StudyChange, StudySettings};
use tacit_recording::{Collection, Options, Progress};
use tokio::task::{JoinSet, block_in_place};

use super::export::find_study;
use crate::config::{Config, ModelsDir, Storage};
use crate::db::sql;
use crate::studies::StoredStudy;
use crate::{App, analysis, authoring, erasure, import, worker};

#[derive(Args)]
pub struct Track {
    /// Descriptions of recordings; those given together help to calibrate each other
    #[arg(required = true, value_name = "RECORDING.json")]
    recordings: Vec<PathBuf>,
    /// Gets a folder for each subject, and the tables of all: fixations.csv, areas.csv and so on
    #[arg(long, value_name = "DIR", required_unless_present = "study")]
    out: Option<PathBuf>,
    /// How to calibrate [default: fused, or the study's method]
    #[arg(long, value_name = "NAME", value_parser = method_names())]
    method: Option<Method>,
    /// A JSON file with the fixation filter, the camera's lag and which trials count
    #[arg(long, value_name = "FILE")]
    analysis_settings: Option<PathBuf>,
    /// Adds the recordings as sessions to the study with this name or id; a new name makes a study
    #[arg(long, value_name = "STUDY")]
    study: Option<String>,
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    models: ModelsDir,
}

#[derive(Args)]
pub struct Models {
    /// Also put them in this folder, for a machine that cannot download them
    #[arg(long, value_name = "DIR")]
    copy_to: Option<PathBuf>,
    #[command(flatten)]
    models: ModelsDir,
}

fn method_names() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(Method::ALL.iter().map(|method| method.name()))
        .try_map(|name| name.parse())
}

impl Track {
    pub async fn run(self) -> Result<()> {
        let read = |path: &Path| read_settings(path).with_context(|| path.display().to_string());
        let analysis = self.analysis_settings.as_deref().map(read).transpose()?;
        let mut collection = Collection::read(&self.recordings)?;
        if let Some(out) = &self.out {
            std::fs::create_dir_all(out).with_context(|| out.display().to_string())?;
        }
        let Some(name) = &self.study else {
            let (method, analysis) =
                (self.method.unwrap_or_default(), analysis.unwrap_or_default());
            let networks = tacit_models::networks(self.models.path())?;
            StatusLine::during(|status| collection.add_maps(&networks, &|at| status.show(at)))?;
            let samples =
                StatusLine::during(|status| collection.track(&networks, &|at| status.show(at)))?;
            return self.write(
                &collection,
                samples,
                &Options { method, analysis, ..Options::default() },
            );
        };
        self.storage.require_existing()?;
        App::run(Config::new(self.storage.clone(), self.models.clone()), async |app| {
            let (study, is_new) = self.find_or_make(&app, name, analysis).await?;
            // One lane fits them in the order given, which is then the cohort's.
            let mut jobs = JoinSet::new();
            jobs.spawn(worker::work(app.clone(), 1));
            let added = self.add_to(&app, &study, is_new, &mut collection).await;
            app.stopping.cancel();
            jobs.join_all().await;
            if added.is_err() && is_new {
                erasure::erase_study(&app.db, &study, "operator").await?;
            }
            added
        })
        .await
    }

    fn write(
        &self,
        collection: &Collection,
        samples: Vec<Vec<tacit_gaze::Sample>>,
        options: &Options,
    ) -> Result<()> {
        if let Some(out) = &self.out {
            collection
                .write(samples, out, options)?
                .iter()
                .for_each(|outcome| println!("{outcome}"));
        }
        Ok(())
    }

    /// Also says whether it is new.
    async fn find_or_make(
        &self,
        app: &App,
        name: &str,
        analysis: Option<AnalysisSettings>,
    ) -> Result<(StoredStudy, bool)> {
        let known = sql("select from studies where $1 in (name, id::text)").bind(name);
        if known.run(&app.db).await? > 0 || name.parse::<uuid::Uuid>().is_ok() {
            let study = StoredStudy::load(&app.db, find_study(&app.db, name).await?).await?;
            anyhow::ensure!(
                analysis.is_none_or(|analysis| analysis == study.analysis_settings),
                "The study has other analysis settings. Change them in the dashboard, or leave out --analysis-settings."
            );
            return Ok((study, false));
        }
        let settings =
            StudySettings { method: self.method.unwrap_or_default(), ..StudySettings::default() };
        let new = NewStudy { name: name.to_owned(), settings, ..NewStudy::default() };
        let id = authoring::create(&app.db, None, &new).await?.id;
        analysis::reanalysis::set_settings(&app.db, id, analysis.unwrap_or_default()).await?;
        Ok((StoredStudy::load(&app.db, id).await?, true))
    }

    async fn add_to(
        &self,
        app: &App,
        study: &StoredStudy,
        is_new: bool,
        collection: &mut Collection,
    ) -> Result<()> {
        import::check(app, study, collection).await?;
        StatusLine::during(|status| collection.add_maps(&app.networks, &|at| status.show(at)))?;
        import::add_material(app, study.id, collection).await?;
        let first = collection.design(&collection.recordings[0]);
        if is_new && first.faults().is_empty() {
            let change = StudyChange { design: Some(first), ..StudyChange::default() };
            authoring::change(&app.db, study.id, change, "operator").await?;
        }
        let samples =
            StatusLine::during(|status| collection.track(&app.networks, &|at| status.show(at)))?;
        let options = Options {
            method: self.method.unwrap_or(study.settings.method),
            method_settings: study.settings.method_settings.clone(),
            analysis: study.analysis_settings,
        };
        block_in_place(|| self.write(collection, samples.clone(), &options))?;
        eprintln!("Adding the sessions to the study");
        worker::settle(app, study.id).await?;
        import::add_sessions(app, study, collection, samples, options.method).await?;
        let which = if is_new { "the new study" } else { "the study" };
        println!("Added {} sessions to {which} `{}`.", collection.recordings.len(), study.name);
        Ok(())
    }
}

fn read_settings(path: &Path) -> Result<AnalysisSettings> {
    let settings: AnalysisSettings =
        serde_json::from_str(&tacit_media::table::text(&std::fs::read(path)?))?;
    match settings.faults() {
        faults if faults.is_empty() => Ok(settings),
        faults => Err(Problem::invalid(faults).into()),
    }
}

impl Models {
    pub fn run(self) -> Result<()> {
        match &self.copy_to {
            Some(folder) => tacit_models::copy_to(self.models.path(), folder)?,
            None => drop(tacit_models::networks(self.models.path())?),
        }
        println!("The tracker's models are ready.");
        Ok(())
    }
}

/// How far each running part is, in percent.
#[derive(Default)]
struct StatusLine(Mutex<BTreeMap<String, u8>>);

impl StatusLine {
    fn during<T>(work: impl FnOnce(&Self) -> T) -> T {
        let status = Self::default();
        let result = block_in_place(|| work(&status));
        status.draw("");
        result
    }

    fn show(&self, Progress { name, fraction }: Progress<'_>) {
        let mut parts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let percent = (fraction * 100.0) as u8;
        if parts.insert(name.to_owned(), percent) != Some(percent) {
            parts.retain(|_, percent| *percent < 100);
            let running: Vec<_> = parts
                .iter()
                .map(|(name, percent)| format!("{} {percent}%", name.escape_debug()))
                .collect();
            self.draw(&running.join(", "));
        }
    }

    fn draw(&self, text: &str) {
        if io::stderr().is_terminal() {
            eprint!("\r\x1b[K{text:.78}");
        }
    }
}
