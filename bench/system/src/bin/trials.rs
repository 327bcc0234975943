//! The views and exports of a visual-world study with 240 trials, as its participants grow to 200.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use futures::{StreamExt, TryStreamExt};
use serde_json::json;
use tacit_bench_system::sizes::{Sizes, fetch, run};
use tacit_demo::visual_world::{self, STEP};
use tacit_gaze::Method;
use tacit_protocol::API;
use tacit_protocol::batch::Batch;
use tacit_protocol::operations::Job;
use tacit_protocol::study::{Study, StudyChange, StudySettings};
use tacit_protocol::trials::Turn;
use tacit_tests::{Api, Client, Server, Stream, drawn};

const ROWS: usize = 240;
/// These come again and again, since simulating them takes longer than the rest.
const PEOPLE: usize = 4;
const VIEWS: [&str; 8] = [
    "steps/{step}/time-course",
    "steps/{step}/time-course?column=competitor_type&first=0&second=3",
    "steps/{step}/time-course?event=response&from_ms=-2000&to_ms=0&bin_ms=20&first=0&second=1",
    "steps/{step}/summaries?column=competitor_type",
    "steps/{step}/rows?limit=25",
    "overview",
    "quality?limit=25",
    "surfaces",
];

#[derive(Parser)]
struct Options {
    #[arg(long, default_value_t = 200)]
    participants: usize,
}

async fn take_part(api: &Api, study: &Study, batches: &[Vec<u8>]) -> Result<()> {
    let joined = api.join(study, &[]).await?;
    let mut client = Client::new(api, &joined);
    client.start_run(tacit_sim::LAPTOP, None).await?;
    let mut stream = Stream::open(&api.url, &joined.token).await?;
    for some in batches.chunks(50) {
        for batch in some {
            stream.send(batch.clone()).await?;
        }
        for _ in some {
            stream.reply().await?;
        }
    }
    client.sent = batches.len() as u32;
    client.finish().await.map(drop)
}

#[tokio::main]
async fn main() -> Result<()> {
    let (Options { participants }, mut server) =
        (Options::parse(), Server::start(&["--no-sample"])?);
    let api = server.api();
    let study = api.create_study("trials").await?;
    let sound =
        api.upload(&study, visual_world::SOUND, drawn("word.wav", "sine=d=1", &[])?).await?.id;
    let study = api.open_study(&study, visual_world::design(sound, ROWS)).await?;
    // The views do not depend on the method, and this one fits quickly.
    let settings = Some(StudySettings { method: Method::CentrePrior, ..Default::default() });
    api.change_study(&study, StudyChange { settings, ..Default::default() }).await?;
    let (path, trials) =
        (format!("/studies/{}", study.summary.id), visual_world::trials(sound, ROWS));
    let lenient = json!({ "max_trial_expected_error_deg": 90.0 });
    api.put::<serde_json::Value>(&format!("{path}/analysis-settings"), &lenient).await?;
    let person = |number: u64| {
        let plan = trials.plan(Turn { condition: None, number: number as u32, seed: number });
        let (script, samples) = visual_world::listen(number, &trials, &plan, 0.85);
        Vec::from_iter(script.batches(1, &samples).iter().map(Batch::encode))
    };
    let people: [_; PEOPLE] = std::array::from_fn(|number| person(number as u64));

    let [mut first, mut again, mut exports, mut memory] = std::array::from_fn(|_| Sizes::default());
    for (size, numbers) in
        [0..participants / 10, participants / 10..participants].into_iter().enumerate()
    {
        let (count, started) = (numbers.end, Instant::now());
        let each = futures::stream::iter(numbers)
            .map(|number| take_part(&api, &study, &people[number % PEOPLE]));
        each.buffer_unordered(4).try_collect::<()>().await?;
        while let Some(job) = api.list::<Job>(&format!("{path}/jobs?limit=1")).await?.first() {
            ensure!(job.error.is_none(), "a job failed: {job:?}");
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        eprintln!("{count} have taken part, after {:.0?}", started.elapsed());
        for session in api
            .list::<tacit_protocol::session::Session>(&format!("{path}/sessions?limit=1000"))
            .await?
        {
            api.put::<()>(
                &format!("/sessions/{}/exclusion", session.id),
                &json!({ "excluded": false }),
            )
            .await?;
        }
        let counted: Vec<tacit_protocol::analysis::TrialSummary> =
            api.list(&format!("{path}/steps/{STEP}/summaries")).await?;
        ensure!(
            counted.iter().map(|one| one.trials as usize).sum::<usize>() * 10 > count * ROWS * 9,
            "too few trials count"
        );
        for view in VIEWS {
            let address = format!("{API}{path}/{}", view.replace("{step}", STEP));
            server.process.stop()?;
            server.start_again()?;
            api.get::<Study>(&path).await?;
            first.time(view, size, fetch(&api, &address)).await?;
            for _ in 0..5 {
                again.time(view, size, fetch(&api, &address)).await?;
            }
        }
        let (folder, words) =
            (tempfile::tempdir()?, ["export", "trials", "--format", "csv", "--out"]);
        let peak_mb = exports
            .time("export as CSV", size, run(server.command(&words)?, &folder.path().join("csv")))
            .await?;
        memory.note("export as CSV", size, peak_mb);
    }
    let figures = json!({
        "participants": [participants / 10, participants],
        "after_a_restart_ms": first.medians("ms after a restart"),
        "again_ms": again.medians("ms"),
        "export_ms": exports.medians("ms"),
        "peak_mb": memory.medians("peak MB"),
    });
    tacit_bench_science::write_result("trials", &figures)
}
