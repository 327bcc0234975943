//! Batches committed a second over WebSockets, against pgbench inserting the same rows.

use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::json;
use tacit_bench_system::crowd::connect;
use tacit_bench_system::report;
use tacit_gaze::statistics::median;
use tacit_protocol::batch::Batch;
use tacit_protocol::stream::Reply;
use tacit_protocol::study::Study;
use tacit_tests::process::output;
use tacit_tests::{Server, Stream, Take};
use tokio::task::JoinSet;

/// The connections that ingest writes on, and all that the server has.
const POOLS: [u32; 2] = [2, 12];

#[derive(Parser)]
struct Arguments {
    /// Each waits for one batch's acknowledgement before it sends the next
    #[arg(long, default_value_t = 200)]
    clients: usize,
    /// The length of one measurement
    #[arg(long, default_value_t = 5)]
    seconds: u64,
    /// How often the two sides take turns
    #[arg(long, default_value_t = 5)]
    rounds: usize,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let server = Server::start(&["--no-sample", "--jobs", "0"])?;
    let study = server.api().create_study("Ingest").await?;
    let (take, _) = Take::default_study(0);
    let batch = take.batches(1, &take.record().samples).swap_remove(5);
    server.sql("create table peer (like batches including all)")?;

    let (mut ours, mut peers) = (Vec::new(), POOLS.map(|_| Vec::new()));
    for _ in 0..arguments.rounds {
        server.sql("truncate batches, peer")?;
        server.sql("checkpoint")?;
        ours.push(stream(&server, &study, &batch, &arguments).await?);
        for (rates, connections) in peers.iter_mut().zip(POOLS) {
            server.sql("truncate batches, peer")?;
            server.sql("checkpoint")?;
            rates.push(pgbench(&server, &batch, connections, arguments.seconds)?);
        }
    }
    let typical = |rates: Vec<f64>| median(rates).unwrap_or(f64::NAN);
    let (ours, peers) = (typical(ours), peers.map(typical));
    report(
        "ingest",
        &json!({
            "batch_bytes": batch.encode().len(),
            "batches_per_second": ours,
            "pgbench_connections": POOLS,
            "pgbench_rows_per_second": peers,
            "ratio": ours / peers.into_iter().fold(0.0, f64::max),
        }),
    )
}

async fn stream(
    server: &Server,
    study: &Study,
    batch: &Batch,
    arguments: &Arguments,
) -> Result<f64> {
    let crowd = connect(&server.api(), study, arguments.clients).await?;
    let started = Instant::now();
    let until = started + Duration::from_secs(arguments.seconds);
    let senders: JoinSet<_> =
        crowd.into_iter().map(|(_, stream)| flood(stream, batch.clone(), until)).collect();
    let acknowledged = senders.join_all().await.into_iter().sum::<Result<u32>>()?;
    let rate = f64::from(acknowledged) / started.elapsed().as_secs_f64();
    ensure!(
        server.sql("select count(*) from batches")? == acknowledged.to_string(),
        "rows are missing"
    );
    Ok(rate)
}

/// The client shares the machine, so it encodes the samples once and only renumbers them.
async fn flood(mut stream: Stream, batch: Batch, until: Instant) -> Result<u32> {
    let header = |number| {
        let empty = Batch::new(1, number, Vec::new(), Vec::new()).encode();
        empty[..empty.len() - 2].to_vec()
    };
    let content = batch.encode().split_off(header(batch.number).len());
    let mut number = 0;
    while Instant::now() < until {
        stream.send([header(number).as_slice(), &content].concat()).await?;
        let reply = stream.reply().await?;
        ensure!(reply == Reply::Ack { run: 1, number }, "{reply:?}");
        number += 1;
    }
    Ok(number)
}

fn pgbench(server: &Server, batch: &Batch, connections: u32, seconds: u64) -> Result<f64> {
    let body: String = batch.encode().iter().map(|byte| format!("{byte:02x}")).collect();
    let mut script = tempfile::NamedTempFile::new()?;
    writeln!(script, r"insert into peer values (gen_random_uuid(), 1, 0, 0, '\x{body}');")?;
    let program = tacit_media::programs::find("pgbench").context("pgbench was not found")?;
    let mut command = Command::new(program);
    command.args(["--no-vacuum", "--protocol=prepared", "--file"]).arg(script.path());
    command.args([
        format!("--client={connections}"),
        format!("--time={seconds}"),
        server.database_url(),
    ]);
    let said = output(&mut command)?;
    let rate = said.split_once("tps = ").and_then(|(_, rest)| rest.split(' ').next());
    Ok(rate.context("pgbench gave no rate")?.parse()?)
}
