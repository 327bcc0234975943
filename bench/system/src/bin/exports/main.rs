//! Exports the demo in each format, and has the field's own tools read the result.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tacit_bench_science::python::Python;
use tacit_bench_system::report;
use tacit_tests::Server;
use tacit_tests::process::output;

fn main() -> Result<()> {
    let python = Python::with(&["bids-validator-deno==3.0.2", "pymovements==0.28.0"])?;
    let (server, folder) = (Server::start(&[])?, tempfile::tempdir()?);
    output(&mut server.command(&["demo"])?)?;
    let mut seconds = serde_json::Map::new();
    for format in ["csv", "parquet", "bids"] {
        let started = Instant::now();
        output(
            server
                .command(&["export", "demo", "--format", format])?
                .arg("--out")
                .arg(folder.path().join(format)),
        )?;
        seconds.insert(format.to_owned(), started.elapsed().as_secs_f64().into());
    }

    let mut validator = python.program("bids-validator-deno");
    let verdict = validator.arg(folder.path().join("bids")).args(["--format", "json"]).output()?;
    let verdict: Value =
        serde_json::from_slice(&verdict.stdout).context("the validator gave no verdict")?;
    let issues = verdict["issues"]["issues"].as_array().context("the verdict lists no issues")?;
    let codes = |severity: &str| -> std::collections::BTreeSet<_> {
        issues
            .iter()
            .filter(|issue| issue["severity"] == severity)
            .filter_map(|issue| issue["code"].as_str())
            .collect()
    };
    let read: Value =
        python.call(Path::new("bench/system/src/bin/exports/read.py"), &folder.path())?;
    let bids = json!({ "files": verdict["summary"]["totalFiles"], "errors": codes("error"), "warnings": codes("warning") });
    report("exports", &json!({ "seconds": seconds, "bids": bids, "read": read }))?;
    ensure!(codes("error").is_empty(), "the BIDS export is not valid");
    Ok(())
}
