//! Keeps a participant in a study for a long time, and fails unless memory and rate stay flat.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Parser;
use serde_json::json;
use tacit_bench_system::report;
use tacit_bench_system::webcam::{self, Participant};
use tacit_gaze::statistics::mean;
use tacit_protocol::study::StepKind;
use tacit_tests::Server;

/// With the warm-up, it makes a minute.
const VIDEO_S: u32 = 22;
/// Memory may grow, and the rate fall, by this share.
const FLAT: f64 = 0.1;

#[derive(Parser)]
struct Arguments {
    /// A video of a face
    clip: PathBuf,
    #[arg(long, default_value_t = 60)]
    minutes: u32,
}

#[tokio::main]
async fn main() -> Result<()> {
    let Arguments { clip, minutes } = Arguments::parse();
    let server = Server::start(&["--no-sample"])?;
    let api = server.api();
    let study = api.create_study("Endurance").await?;
    let video = webcam::video(&api, &study, VIDEO_S).await?.0;
    let steps = (0..minutes).flat_map(|_| [video.clone(), StepKind::Warmup]).collect();
    let participant = Participant::filmed_in(&clip).await?;
    participant.begin(&api, &study, steps).await?;

    let mut memory = Vec::new();
    for minute in 1..=minutes {
        tokio::time::sleep(Duration::from_secs(60)).await;
        let total_mb: f64 = participant.renderers()?.iter().map(|it| it.resident_mb).sum();
        eprintln!("minute {minute} of {minutes}: {total_mb:.0} MB");
        memory.push(total_mb);
    }
    let stored = participant.finish(&api, &study).await?;
    let at_ms = |minute| stored.since_step(0).map(|all| all.start + f64::from(minute) * 60_000.0);
    let rate = |minute| Ok(stored.rates(at_ms(minute)?..at_ms(minute + 1)?).tracked_frames_per_s);
    let rates = (0..minutes).map(rate).collect::<Result<Vec<_>>>()?;
    let (memory_change, rate_change) = (last_over_first(&memory), last_over_first(&rates));
    let figures = json!({
        "last_quarter_over_first": { "page_mb": memory_change, "tracked_frames_per_s": rate_change },
        "by_minute": { "page_mb": memory, "tracked_frames_per_s": rates },
    });
    report("endurance", &figures)?;
    ensure!(memory_change < 1.0 + FLAT && rate_change > 1.0 - FLAT, "memory or rate is not flat");
    Ok(())
}

/// The mean of the last quarter of `values` over that of the first.
fn last_over_first(values: &[f64]) -> f64 {
    let quarter = values.len().div_ceil(4);
    mean(values.iter().copied().rev().take(quarter)) / mean(values.iter().copied().take(quarter))
}
