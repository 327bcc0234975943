//! Goes up to and past the server's limits, with its memory capped, and times each answer.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use reqwest::{Body, Method};
use serde_json::{Value, json};
use tacit_bench_system::crowd::connect;
use tacit_bench_system::{peak_mb, report};
use tacit_protocol::batch::Batch;
use tacit_protocol::event::Event;
use tacit_protocol::study::{Design, Step, StepKind, Study};
use tacit_protocol::{ProblemCode, limits};
use tacit_tests::process::output;
use tacit_tests::{Api, Server, Take, refusal};

const MEMORY_CAP_MB: u64 = 2_000;
const UPLOAD_MB: usize = 500;

#[tokio::main]
async fn main() -> Result<()> {
    let server = Server::start(&["--no-sample", "--max-upload-mb", &UPLOAD_MB.to_string()])?;
    let (api, process) = (server.api(), server.process.id());
    output(
        Command::new("prlimit")
            .args([format!("--pid={process}"), format!("--data={MEMORY_CAP_MB}000000")]),
    )?;
    let study = api.create_study("Limits").await?;
    let mut figures = vec![];
    let mut note = |case: &str, started: Instant| {
        let figure = json!({ "case": case, "seconds": started.elapsed().as_secs_f64(), "peak_mb_so_far": peak_mb(process)? });
        figures.push(figure);
        anyhow::Ok(Instant::now())
    };

    let started = Instant::now();
    let megabytes = futures::stream::repeat_with(|| std::io::Result::Ok(vec![0; 1_000_000]));
    let upload =
        api.request(Method::POST, &format!("/studies/{}/stimuli?name=endless", study.summary.id));
    ensure!(Api::send::<Value>(upload.body(Body::wrap_stream(megabytes))).await.is_err());
    let started = note("an endless upload is refused", started)?;

    let nested = api.request(Method::POST, "/studies").header("content-type", "application/json");
    let nested =
        nested.body(format!(r#"{{"design": {{"steps": [{{"x": {}"#, "[".repeat(4_000_000)));
    ensure!(refusal(Api::send::<Value>(nested).await)?.code == ProblemCode::Malformed);
    let started = note("4 MB of nested JSON is refused", started)?;

    let steps =
        (0..limits::STEPS).map(|index| Step::new(index.to_string(), StepKind::Warmup)).collect();
    let conditions = (0..limits::CONDITIONS).map(|index| index.to_string()).collect();
    let study = api.open_study(&study, Design { steps, conditions, ..Design::default() }).await?;
    api.join(&study, &[]).await?;
    let started = note("the largest design is saved and joined", started)?;

    let session = longest_session(&api, &study).await?;
    let started = note("a session is streamed until it is refused", started)?;
    api.settled(&study).await?;
    let started = note("it is calibrated", started)?;
    api.request(Method::GET, &format!("{session}/gaze"))
        .send()
        .await?
        .error_for_status()?
        .bytes()
        .await?;
    note("its gaze is fetched", started)?;
    report("limits", &json!({ "memory_cap_mb": MEMORY_CAP_MB, "cases": figures }))
}

/// One warm-up to a batch, again and again.
async fn longest_session(api: &Api, study: &Study) -> Result<String> {
    let (client, mut stream) = connect(api, study, 1).await?.remove(0);
    let mut take = Take::new(0);
    let length_ms = take.watch("0", |path| path.warmup(0.7)).end + 1.0;
    let mut batch = Batch::new(1, 0, take.record().samples, take.events.clone());
    let refused = loop {
        if let Err(refused) = stream.store(&batch).await {
            break refusal::<()>(Err(refused))?;
        }
        batch.number += 1;
        batch.samples.iter_mut().for_each(|sample| sample.time_ms += length_ms);
        batch.events.iter_mut().for_each(|Event { time_ms, .. }| *time_ms += length_ms);
    };
    ensure!(!refused.code.is_temporary() && batch.number > 300, "{refused}");
    client.finish().await?;
    Ok(client.path)
}
