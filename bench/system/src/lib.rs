//! Benchmarks of the server and the browser apps.

pub mod crowd;
pub mod peer;
pub mod sizes;
pub mod webcam;

use anyhow::Context;

/// Prints a benchmark's figures and writes them to `target/bench/NAME.json`.
pub fn report(name: &str, figures: &serde_json::Value) -> anyhow::Result<()> {
    println!("{figures:#}");
    tacit_bench_science::write_result(name, figures)
}

/// The most memory that a running process has held.
pub fn peak_mb(process: u32) -> anyhow::Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let peak = status.split_once("VmHWM:").and_then(|(_, rest)| rest.split_whitespace().next());
    Ok(peak.context("the system gives no peak memory")?.parse::<f64>()? * 1024.0 / 1e6)
}
