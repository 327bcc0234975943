//! Writes a study's tables as CSV, Parquet and BIDS.
//!
//! Each file is written from start to end, with one session in memory at a time, so an export can
//! go straight into a response.

mod bids;
mod dictionary;
mod sink;
mod table;
mod tables;
mod writers;

use std::collections::BTreeMap;

pub use sink::{Folder, Sink, Zip};
use tacit_gaze::measures::Area;
use tacit_gaze::{Method, Sample};
use tacit_pipeline::{Entry, Scanpath, StimulusSurface, Track};
use tacit_protocol::analysis::{ExportFormat, ExportQuery};
use tacit_protocol::timeline::{Answer, StepSpan};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Parquet(#[from] parquet::errors::ParquetError),
    #[error(transparent)]
    Zip(#[from] zip::result::ZipError),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What an export covers.
pub struct Study {
    pub name: String,
    /// The program's version.
    pub version: String,
    pub method: Method,
    pub methods_paragraph: String,
    /// Excluded sessions appear only in the quality table.
    pub entries: Vec<Entry>,
    pub surfaces: Vec<(StimulusSurface, Vec<Area>)>,
}

/// Reads one session's data at a time. A session that was erased meanwhile has none.
pub trait Sessions {
    fn events(&self, entry: &Entry) -> std::io::Result<(Vec<StepSpan>, Vec<Answer>)>;
    /// By the surface's id.
    fn looks(&self, entry: &Entry) -> std::io::Result<Vec<(String, Scanpath)>>;
    /// By the surface's id; the frames outside trials have none.
    fn tracks(&self, entry: &Entry) -> std::io::Result<Vec<(Option<String>, Track)>>;
    fn samples(&self, entry: &Entry) -> std::io::Result<Vec<Sample>>;
    /// The recruitment id under `external_id`, and the link's parameters.
    fn recruitment(&self, entry: &Entry) -> std::io::Result<BTreeMap<String, String>>;
}

impl Study {
    fn surface(&self, id: &str) -> Option<&StimulusSurface> {
        self.surfaces.iter().map(|(stage, _)| stage).find(|stage| stage.id == id)
    }
}

pub fn export(
    study: &Study,
    sessions: &dyn Sessions,
    query: &ExportQuery,
    sink: &mut dyn Sink,
) -> Result<()> {
    let mut tables = vec![tables::QUALITY, tables::ANSWERS, tables::AREAS, tables::FIXATIONS];
    tables.extend((query.format != ExportFormat::Bids).then_some(tables::GAZE));
    tables.extend(query.recruitment_ids.then_some(tables::RECRUITMENT));
    tables.extend(query.features.then_some(tables::FEATURES));
    let (folder, extension) = match query.format {
        ExportFormat::Csv => ("", "csv"),
        ExportFormat::Parquet => ("", "parquet"),
        ExportFormat::Bids => ("derivatives/tacit/", "csv"),
    };
    writeln!(sink.file(&format!("{folder}methods.txt"))?, "{}", study.methods_paragraph)?;
    dictionary::write(&tables, sink.file(&format!("{folder}dictionary.csv"))?)?;
    for table in &tables {
        let file = sink.file(&format!("{folder}{}.{extension}", table.name))?;
        let rows = table.rows(study, sessions);
        match query.format {
            ExportFormat::Parquet => writers::parquet(&(table.columns)(), file, rows)?,
            ExportFormat::Csv | ExportFormat::Bids => writers::csv(&(table.columns)(), file, rows)?,
        }
    }
    if query.format == ExportFormat::Bids {
        bids::write(study, sessions, sink)?;
    }
    sink.finish()
}
