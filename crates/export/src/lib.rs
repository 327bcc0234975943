//! Writes a study's tables as CSV, Parquet and BIDS.
//!
//! Each file is written from start to end, with one session in memory at a time, so an export can
//! go straight into a response.

mod bids;
mod dictionary;
mod sink;
mod writers;

use std::io::Result;

use serde_json::{Value, json};
pub use sink::{Folder, Sink, Zip};
use tacit_pipeline::tables::{self, Emit, Sessions, Study};
use tacit_protocol::analysis::{ExportFormat, ExportQuery};

pub fn export(
    study: &Study,
    sessions: &dyn Sessions,
    query: &ExportQuery,
    sink: &mut dyn Sink,
) -> Result<()> {
    let tables = tables::of(study, query);
    let (folder, extension) = match query.format {
        ExportFormat::Csv => ("", "csv"),
        ExportFormat::Parquet => ("", "parquet"),
        ExportFormat::Bids => ("derivatives/tacit/", "csv"),
    };
    write_json(sink, &format!("{folder}export.json"), &contents(study))?;
    writeln!(sink.file(&format!("{folder}methods.txt"))?, "{}", study.methods_paragraph)?;
    dictionary::write(study, &tables, sink.file(&format!("{folder}dictionary.csv"))?)?;
    for table in &tables {
        let file = sink.file(&format!("{folder}{}.{extension}", table.name))?;
        let rows = |emit: Emit| table.rows(study, sessions, emit);
        match query.format {
            ExportFormat::Parquet => writers::parquet(&table.columns(study), file, rows)?,
            ExportFormat::Csv | ExportFormat::Bids => {
                writers::csv(&table.columns(study), file, rows)?
            }
        }
    }
    if query.format == ExportFormat::Bids {
        bids::write(study, sessions, sink)?;
    }
    sink.finish()
}

/// Says what the export holds.
fn contents(study: &Study) -> Value {
    json!({
        "study": study.name,
        "tacit_version": study.version,
        "frozen_analysis": study.frozen,
        "condition": study.condition,
        "by": study.by,
        "group": study.group,
        "sessions": study.entries.len(),
        "included_sessions": study.entries.iter().filter(|entry| entry.quality.is_included()).count(),
        "exclusion_rules": study.rules,
    })
}

fn write_json(sink: &mut dyn Sink, path: &str, value: &Value) -> Result<()> {
    writeln!(sink.file(path)?, "{value:#}")
}
