//! The time from a camera frame to its sample in Chromium, for Tacit and for WebGazer.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use serde_json::json;
use tacit_bench_science::webgazer;
use tacit_bench_system::webcam::Participant;
use tacit_bench_system::{peer, report};
use tacit_tests::Server;
use tacit_tests::loopback::Loopback;

const SIZES: [(u32, u32); 2] = [(640, 480), (1280, 720)];

#[derive(Parser)]
struct Arguments {
    /// A video of a real face, which becomes the camera; without it, the drawn face stands in
    video: Option<PathBuf>,
    /// How long each tracker is timed at each size
    #[arg(long, default_value_t = 10)]
    seconds: u64,
}

#[tokio::main]
async fn main() -> Result<()> {
    let Arguments { video, seconds } = Arguments::parse();
    let (server, site) =
        (Server::start(&["--no-sample"])?, Loopback::start(webgazer::site()?).await?);
    let (scratch, duration_ms) = (tempfile::tempdir()?, seconds * 1000);
    let (mut sizes, mut ratio) = (Vec::new(), f64::INFINITY);
    for (width, height) in SIZES {
        let clip = peer::clip(video.as_deref(), (width, height), scratch.path())?;
        let time = async |call: String| {
            let participant = Participant::filmed_in(&clip).await?;
            let timing = peer::time(&participant.browser, &site.url("/"), &call).await?;
            ensure!(timing.width == width, "{call} had a camera {} pixels wide", timing.width);
            Ok(timing)
        };
        let ours =
            time(format!("tacit('{}/app/module/tacit.js', {duration_ms})", server.url)).await?;
        let theirs = time(format!("peer({width}, {height}, {duration_ms})")).await?;
        let own_ratio = theirs.mean_ms / ours.mean_ms;
        sizes.push(json!({ "tacit": ours, "webgazer": theirs, "ratio": own_ratio }));
        ratio = ratio.min(own_ratio);
    }
    let figures = json!({
        "ratio": ratio,
        "face": if video.is_some() { "real" } else { "drawn" },
        "peer": format!("WebGazer {}, on software WebGL", webgazer::VERSION),
        "sizes": sizes,
    });
    report("tracker", &figures)
}
