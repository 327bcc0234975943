//! A crowd streams in real time while calibrations run and an administrator watches.
//!
//! Given several sizes of crowd, it tries them in turn until one misses an aim.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Parser;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::{Value, json};
use tacit_bench_system::crowd::connect;
use tacit_bench_system::{peak_mb, report};
use tacit_gaze::statistics::quantile;
use tacit_protocol::Paged;
use tacit_protocol::batch::Batch;
use tacit_protocol::operations::Job;
use tacit_protocol::stream::Reply;
use tacit_protocol::study::{Design, Step, StepKind};
use tacit_tests::{Api, Client, Server, Stream, Take};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

/// How many different people are simulated; the crowd repeats them.
const PEOPLE: u64 = 20;
const SECOND: Duration = Duration::from_secs(1);
/// The most that each figure may be.
const AIMS: [(&str, f64); 6] = [
    ("lost", 0.0),
    ("broken_streams", 0.0),
    ("ack_ms_p99", 500.0),
    ("server_peak_mb", 500.0),
    ("dashboard_ms_p99", 2_000.0),
    ("final_calibrations_seconds", FINALS_SECONDS),
];
const FINALS_SECONDS: f64 = 900.0;

#[derive(Parser)]
struct Arguments {
    /// One size of crowd or several, such as 1000,2000,4000
    #[arg(long, default_value = "1000", value_delimiter = ',')]
    participants: Vec<usize>,
    #[arg(long, default_value_t = 300)]
    seconds: usize,
    /// Stops once the streams end, without waiting for the final calibrations
    #[arg(long)]
    ingest_only: bool,
}

/// One person's encoded batches, and how many samples they hold.
type Person = Arc<(Vec<Vec<u8>>, usize)>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Arguments { participants, seconds, ingest_only } = Arguments::parse();
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files })?;
    let people: Vec<_> = (0..PEOPLE).map(|seed| person(seed, seconds)).collect();
    let (mut crowds, mut breaks_at) = (Vec::new(), None);
    for participants in participants {
        let mut figures = run(&people, participants, ingest_only).await?;
        let missed = AIMS.iter().filter(|(name, most)| figures[name].as_f64() > Some(*most));
        let missed: Vec<_> = missed.map(|aim| aim.0).collect();
        figures["missed"] = json!(missed);
        eprintln!("{figures}");
        crowds.push(figures);
        if !missed.is_empty() {
            breaks_at = Some(participants);
            break;
        }
    }
    report("load", &json!({ "crowds": crowds, "breaks_at": breaks_at }))
}

async fn run(people: &[Person], participants: usize, ingest_only: bool) -> Result<Value> {
    let seconds = people[0].0.len();
    let server = Server::start(&["--no-sample"])?;
    let api = server.api();
    let design = Design { steps: vec![Step::new("watch", StepKind::Warmup)], ..Design::default() };
    let study = api.open_study(&api.create_study("Load").await?, design).await?;

    let crowd = connect(&api, &study, participants).await?;
    let (started, mut streams, mut sent) = (Instant::now(), JoinSet::new(), 0);
    for (index, ((client, stream), person)) in
        crowd.into_iter().zip(people.iter().cycle()).enumerate()
    {
        sent += person.1;
        let first = started + SECOND.mul_f64(index as f64 / participants as f64);
        streams.spawn(take_part(client, stream, person.clone(), first));
    }
    let path = format!("/studies/{}", study.summary.id);
    let watching =
        tokio::spawn(watch(api.clone(), path.clone(), started + SECOND * seconds as u32));
    let (mut waits_ms, mut broken) = (Vec::new(), Vec::new());
    for stream in streams.join_all().await {
        match stream {
            Ok(own_ms) => waits_ms.extend(own_ms),
            Err(error) => broken.push(format!("{error:#}")),
        }
    }
    let (ended, mut views_ms) = (Instant::now(), watching.await?);
    let interim = server.sql("select count(*) from calibrations where not complete")?;

    let finals = "select count(distinct session_id) from calibrations where complete";
    while !ingest_only
        && server.sql(finals)?.parse::<usize>()? < participants - broken.len()
        && ended.elapsed().as_secs_f64() <= FINALS_SECONDS
    {
        let jobs: Paged<Job> = api.get(&format!("{path}/jobs?limit=1")).await?;
        ensure!(jobs.items.iter().all(|job| job.error.is_none()), "{jobs:?}");
        eprintln!("{} jobs are left after {:.0?}", jobs.total, ended.elapsed());
        sleep(SECOND * 5).await;
    }
    let stored: usize = server.sql("select sum(samples) from sessions")?.parse()?;
    Ok(json!({
            "participants": participants,
            "seconds": seconds,
            "sent": sent,
            "lost": sent - stored,
            "broken_streams": broken.len(),
            "first_break": broken.first(),
            "ack_ms_median": quantile(&mut waits_ms, 0.5),
            "ack_ms_p99": quantile(&mut waits_ms, 0.99),
            "dashboard_ms_median": quantile(&mut views_ms, 0.5),
            "dashboard_ms_p99": quantile(&mut views_ms, 0.99),
            "interim_calibrations": interim.parse::<u64>()?,
            "final_calibrations_seconds": (!ingest_only).then(|| ended.elapsed().as_secs_f64()),
            "server_peak_mb": peak_mb(server.process.id())?,
    }))
}

/// Watches the warm-up over and over, so that every sample enters the fit.
fn person(seed: u64, seconds: usize) -> Person {
    let mut take = Take::new(seed);
    while take.path.duration_ms() < seconds as f64 * 1000.0 {
        take.watch("watch", |path| path.warmup(0.7));
    }
    let batches = &take.batches(1, &take.record().samples)[..seconds];
    Arc::new((
        batches.iter().map(Batch::encode).collect(),
        batches.iter().map(|batch| batch.samples.len()).sum(),
    ))
}

/// Each wait counts from when the batch was due, so a server that falls behind cannot hide it.
async fn take_part(
    mut client: Client,
    mut stream: Stream,
    person: Person,
    first: Instant,
) -> Result<Vec<f64>> {
    let mut waits_ms = Vec::new();
    for (number, batch) in (0..).zip(&person.0) {
        let due = first + SECOND * number;
        sleep_until(due).await;
        stream.send(batch.clone()).await?;
        let reply = stream.reply().await?;
        ensure!(reply == Reply::Ack { run: 1, number }, "{reply:?}");
        waits_ms.push(due.elapsed().as_secs_f64() * 1000.0);
    }
    client.sent = person.0.len() as u32;
    client.finish().await?;
    Ok(waits_ms)
}

/// The time for all that a study's overview keeps asking for. A failure counts as a minute.
async fn watch(api: Api, study: String, until: Instant) -> Vec<f64> {
    let mut views_ms = Vec::new();
    while Instant::now() < until {
        let (asked, mut answered) = (Instant::now(), true);
        for route in ["", "/overview", "/sessions?limit=6"] {
            answered &= api.get::<Value>(&format!("{study}{route}")).await.is_ok();
        }
        views_ms.push(if answered { asked.elapsed().as_secs_f64() * 1000.0 } else { 60_000.0 });
        sleep(SECOND * 2).await;
    }
    views_ms
}
