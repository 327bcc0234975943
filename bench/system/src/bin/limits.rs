//! Goes up to and past the server's limits, with its memory capped, and times each answer.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use reqwest::{Body, Method};
use serde_json::{Value, json};
use tacit_bench_system::crowd::connect;
use tacit_bench_system::{peak_mb, report};
use tacit_gaze::Sample;
use tacit_gaze::sample::{Gap, Reading};
use tacit_protocol::batch::Batch;
use tacit_protocol::event::Event;
use tacit_protocol::study::{Design, Step, StepKind, Study};
use tacit_protocol::{ProblemCode, limits};
use tacit_tests::process::output;
use tacit_tests::shop::zip;
use tacit_tests::{Api, Server, Take, drawn, refusal};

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
    note("4 MB of nested JSON is refused", started)?;

    for (case, is_site, bytes) in bad_files()? {
        let started = Instant::now();
        let refused = match is_site {
            true => api.upload_site(&study, "file", bytes).await,
            false => api.upload(&study, "file", bytes).await,
        };
        note(&format!("{case} is refused: {}", refusal(refused)?), started)?;
    }

    let (mut client, mut stream) = connect(&api, &study, 1).await?.remove(0);
    let gap = |time_ms| Sample { time_ms: f64::from(time_ms), reading: Reading::Gap(Gap::Blink) };
    let started = Instant::now();
    refusal(client.post(&Batch::new(1, 0, (0..50_000).map(gap).collect(), Vec::new())).await)?;
    let started = note("a batch of 50,000 samples is refused", started)?;
    for number in 0..2_500 {
        stream.store(&Batch::new(1, number, vec![gap(number)], Vec::new())).await?;
    }
    let started = note("2,500 batches in a row are slowed, and all stored", started)?;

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

/// Each with whether it is uploaded as a site.
fn bad_files() -> Result<[(&'static str, bool, Vec<u8>); 4]> {
    let blank = vec![b' '; 20_000_000];
    Ok([
        (
            "a picture of 100 megapixels",
            false,
            drawn("a.jpg", "color=s=10000x10000", &["-frames:v", "1"])?,
        ),
        (
            "a video of 150 minutes",
            false,
            drawn("a.mkv", "color=s=16x16:r=1/1000:d=9000", &["-c:v", "mjpeg"])?,
        ),
        (
            "an archive that unpacks to 400 MB",
            true,
            zip((0..20).map(|page| (format!("{page}.html"), &blank)))?,
        ),
        ("a path out of an archive", true, zip([("../index.html", "")])?),
    ])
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
