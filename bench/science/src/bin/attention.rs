//! Attention maps for a 1080p video, against ffmpeg only decoding it.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::ensure;
use clap::Parser;
use serde_json::json;
use tacit_media::{Ffmpeg, attention_maps};

/// Twenty seconds of moving shapes with a camera's grain, at the bit rate of a phone's video.
const MADE_UP: &str = "-v error -f lavfi -i testsrc2=s=1920x1080:r=30:d=20 -vf noise=alls=6:allf=t \
    -c:v libx264 -preset veryfast -b:v 10M -pix_fmt yuv420p";

#[derive(Parser)]
struct Options {
    /// A video to use in place of a made-up one
    #[arg(long, value_name = "FILE")]
    video: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let (ffmpeg, networks) = (Ffmpeg::find()?, tacit_models::networks(None)?);
    let run = |command: &mut Command| {
        ensure!(command.status()?.success(), "ffmpeg failed");
        Ok(())
    };
    let folder = tempfile::tempdir()?;
    let video = Options::parse().video.unwrap_or(folder.path().join("made-up.mp4"));
    if video.starts_with(&folder) {
        run(Command::new(ffmpeg.path()).args(MADE_UP.split_whitespace()).arg(&video))?;
    }
    let (mut decoding_s, mut ours_s) = (f64::MAX, f64::MAX);
    for _ in 0..3 {
        let start = Instant::now();
        run(Command::new(ffmpeg.path())
            .args(["-v", "error", "-i"])
            .arg(&video)
            .args(["-an", "-f", "null", "-"]))?;
        decoding_s = decoding_s.min(start.elapsed().as_secs_f64());
        let start = Instant::now();
        attention_maps(&ffmpeg, &networks, &video, |_| {})?;
        ours_s = ours_s.min(start.elapsed().as_secs_f64());
    }
    let video_s = ffmpeg.probe(&video)?.duration_ms / 1000.0;
    let result = json!({ "ratio": decoding_s / ours_s, "video_s": video_s, "ours_s": ours_s, "decoding_s": decoding_s });
    println!("{result:#}");
    tacit_bench_science::write_result("attention", &result)
}
