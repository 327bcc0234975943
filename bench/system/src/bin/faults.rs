//! Kills servers, workers, Postgres and connections under streaming clients, and counts the damage.

use anyhow::{Result, ensure};
use clap::Parser;
use tacit_bench_system::report;
use tacit_tests::faults::{self, Storm};

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 50)]
    clients: u64,
    #[arg(long, default_value_t = 100)]
    faults: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[tokio::main]
async fn main() -> Result<()> {
    let Arguments { clients, faults, seed } = Arguments::parse();
    let tally = faults::run(Storm { clients, faults, seed }).await?;
    report("faults", &serde_json::to_value(&tally)?)?;
    ensure!(tally.lost + tally.doubled + tally.uncalibrated == 0, "data was harmed");
    Ok(())
}
