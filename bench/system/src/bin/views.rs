//! Each view and export of a study of 20 sessions, and of the same study grown to 1,000.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use futures::{StreamExt, TryStreamExt};
use serde_json::{Value, json};
use tacit_bench_system::crowd::quantile;
use tacit_bench_system::report;
use tacit_protocol::analysis::{Areas, ManualExclusion, SessionQuality, Surface};
use tacit_protocol::operations::Job;
use tacit_protocol::session::NewSession;
use tacit_protocol::study::{NewStudy, Study, StudySettings};
use tacit_tests::{Api, Server, Take};

const FEW: u64 = 20;
const REPEATS: usize = 15;

#[derive(Parser)]
struct Options {
    #[arg(long, default_value_t = 1000)]
    sessions: u64,
}

#[tokio::main]
async fn main() -> Result<()> {
    let many = Options::parse().sessions;
    let server = Server::start(&[])?;
    let api = server.api();
    // The views do not depend on the method, and this one fits quickly.
    let settings = StudySettings { method: tacit_gaze::Method::CentrePrior, ..Default::default() };
    let study: Study = api
        .post("/studies", &NewStudy { name: "views".into(), settings, ..Default::default() })
        .await?;
    let path = format!("/studies/{}", study.summary.id);
    let mut sizes = Vec::new();
    for seeds in [0..FEW, FEW..many] {
        recruit(&api, &path, seeds).await?;
        server.sql("analyze")?;
        sizes.push((views(&api, &path).await?, exports(&server)?));
    }
    let compared: BTreeMap<_, _> = (sizes[0].0.iter().zip(&sizes[1].0))
        .map(|((name, few), (_, many))| {
            let pair = |i: usize| json!({ "few_ms": few[i], "many_ms": many[i], "ratio": many[i] / few[i] });
            (name, json!({ "after_a_change": pair(0), "again": pair(1) }))
        })
        .collect();
    let exports = json!({ "few": sizes[0].1, "many": sizes[1].1 });
    report("views", &json!({ "sessions": [FEW, many], "views": compared, "exports": exports }))
}

async fn recruit(api: &Api, study: &str, seeds: std::ops::Range<u64>) -> Result<()> {
    let one = async |seed| {
        let new = NewSession { simulated: true, ..NewSession::default() };
        let joined = api.post(&format!("{study}/sessions"), &new).await?;
        Take::default_study(seed).0.perform(api, &joined).await.map(drop)
    };
    futures::stream::iter(seeds).map(one).buffer_unordered(8).try_collect::<()>().await?;
    while let Some(job) = api.list::<Job>(&format!("{study}/jobs?limit=1")).await?.first() {
        ensure!(job.error.is_none(), "a job failed: {job:?}");
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    Ok(())
}

/// Each view's milliseconds: right after the set of sessions has changed, and when asked again.
async fn views(api: &Api, study: &str) -> Result<Vec<(String, [f64; 2])>> {
    let surfaces: Vec<Surface> = api.list(&format!("{study}/surfaces")).await?;
    let surface = format!("{study}/surfaces/{}", surfaces.first().context("no surface")?.id);
    let areas = Areas { areas: tacit_demo::areas("video") };
    api.put::<Areas>(&format!("{surface}/areas"), &areas).await?;
    let rows: Vec<SessionQuality> = api.list(&format!("{study}/quality?limit={FEW}")).await?;
    let (session, subject) = (rows[0].session_id, rows[0].subject_id);
    let routes = [
        format!("{study}/overview"),
        format!("{study}/sessions?limit={FEW}"),
        format!("{study}/quality?limit={FEW}&sort=measured_error"),
        format!("{study}/surfaces"),
        format!("{study}/methods-paragraph"),
        format!("{surface}/heatmap"),
        format!("{surface}/area-results"),
        format!("{surface}/trials?limit=10"),
        format!("/sessions/{session}/report"),
        format!("/subjects/{subject}/calibration"),
    ];
    let mut figures = Vec::new();
    for (route, spared) in routes.iter().zip(1..) {
        let time = async || {
            let asked = Instant::now();
            api.request(reqwest::Method::GET, route)
                .send()
                .await?
                .error_for_status()?
                .bytes()
                .await?;
            anyhow::Ok(asked.elapsed().as_secs_f64() * 1000.0)
        };
        let exclusion = format!("/sessions/{}/exclusion", rows[spared].session_id);
        api.put::<()>(&exclusion, &ManualExclusion { excluded: true, note: route.clone() }).await?;
        let (first, mut again) = (time().await?, Vec::new());
        for _ in 0..REPEATS {
            again.push(time().await?);
        }
        api.delete(&exclusion).await?;
        let name =
            route.rsplit('/').next().and_then(|last| last.split('?').next()).unwrap_or(route);
        figures.push((name.to_owned(), [first, quantile(&mut again, 0.5)]));
    }
    Ok(figures)
}

/// The seconds and the peak memory of `tacit export` in each format.
fn exports(server: &Server) -> Result<BTreeMap<&'static str, Value>> {
    let export = |format: &'static str| {
        let (folder, started) = (tempfile::tempdir()?, Instant::now());
        let mut command = server.command(&["export", "views", "--format", format])?;
        let mut process = command.arg("--out").arg(folder.path()).stdout(Stdio::null()).spawn()?;
        let mut peak_mb = 0.0;
        while process.try_wait()?.is_none() {
            peak_mb = tacit_bench_system::peak_mb(process.id()).unwrap_or(peak_mb);
            std::thread::sleep(Duration::from_millis(5));
        }
        ensure!(process.wait()?.success(), "the export failed");
        Ok((format, json!({ "seconds": started.elapsed().as_secs_f64(), "peak_mb": peak_mb })))
    };
    ["csv", "parquet", "bids"].into_iter().map(export).collect()
}
