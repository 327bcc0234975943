//! Takes a study in Chromium once for each clip of a real face, with that clip as the camera.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use serde_json::json;
use tacit_bench_system::report;
use tacit_bench_system::webcam::{self, Participant};
use tacit_protocol::study::StepKind;
use tacit_tests::Server;

const CLIP_ENDINGS: [&str; 7] = ["avi", "mkv", "mov", "mp4", "mpg", "webm", "y4m"];

#[derive(Parser)]
struct Arguments {
    /// A folder of videos of faces
    folder: PathBuf,
    /// Shows the video alone, which takes less than half the time
    #[arg(long)]
    without_warm_up: bool,
}

#[tokio::main]
async fn main() -> Result<()> {
    let Arguments { folder, without_warm_up } = Arguments::parse();
    let mut clips: Vec<_> = folder.read_dir()?.flatten().map(|entry| entry.path()).collect();
    clips.retain(|path| {
        path.extension().is_some_and(|it| CLIP_ENDINGS.iter().any(|end| it == *end))
    });
    clips.sort();
    ensure!(!clips.is_empty(), "{} holds no video", folder.display());

    let server = Server::start(&["--no-sample"])?;
    let (api, mut results) = (server.api(), Vec::new());
    for clip in clips {
        let study = api.create_study("Clips").await?;
        let mut steps = Vec::from_iter((!without_warm_up).then_some(StepKind::Warmup));
        steps.push(webcam::video(&api, &study, 15).await?.0);
        let participant = Participant::filmed_in(&clip).await?;
        participant.begin(&api, &study, steps).await?;
        let stored = participant.finish(&api, &study).await?;
        let calibration = &stored.calibration.calibration;
        let result = json!({
            "clip": clip.file_name().map(|name| name.to_string_lossy()),
            "rates": stored.rates(stored.since_step(0)?),
            // The people in the clips are not watching, so none should be ready.
            "calibration": { "state": calibration.state, "reason": calibration.reason },
        });
        eprintln!("{result}");
        results.push(result);
    }
    report("clips", &json!({ "clips": results }))
}
