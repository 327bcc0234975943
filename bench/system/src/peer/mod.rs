//! Tacit's tracker and WebGazer, each in a browser of its own, on the same camera.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::statistics::{mean, quantile};
use tacit_media::Ffmpeg;
use tacit_sim::LAPTOP;
use tacit_sim::face::DrawnFace;
use tacit_tests::browser::Browser;
use tacit_tests::process::output;

#[derive(Debug, Serialize)]
pub struct Timing {
    pub mean_ms: f64,
    pub median_ms: f64,
    pub p95_ms: f64,
    pub frames: usize,
    pub width: u32,
}

#[derive(Deserialize)]
struct Run {
    times_ms: Vec<f64>,
    faces: usize,
    width: u32,
}

/// Fits a video of a face, or else the drawn face, into a clip of this size in `folder`.
pub fn clip(video: Option<&Path>, (width, height): (u32, u32), folder: &Path) -> Result<PathBuf> {
    let (drawn, clip) = (folder.join("face.ppm"), folder.join("clip.y4m"));
    let mut ffmpeg = Command::new(Ffmpeg::find()?.path());
    if video.is_none() {
        let face = DrawnFace::new(LAPTOP);
        let picture = |frame: u32| {
            let pixels = face.render(ScreenPx::new(f64::from(frame) * 24.0, 450.0));
            [format!("P6 {} {} 255\n", face.width, face.height).into_bytes(), pixels].concat()
        };
        std::fs::write(&drawn, (0..60).flat_map(picture).collect::<Vec<_>>())?;
        ffmpeg.args(["-f", "ppm_pipe"]);
    }
    let fit =
        format!("scale={width}:{height}:force_original_aspect_ratio=decrease:force_divisible_by=2");
    ffmpeg
        .arg("-i")
        .arg(video.unwrap_or(&drawn))
        .args(["-y", "-t", "10", "-pix_fmt", "yuv420p", "-vf"]);
    output(ffmpeg.arg(format!("{fit},pad={width}:{height}:-1:-1,setsar=1")).arg(&clip))?;
    Ok(clip)
}

/// Opens `page` and runs a function of `timing.js` there.
pub async fn time(browser: &Browser, page: &str, call: &str) -> Result<Timing> {
    browser.set_script_timeout(Duration::from_secs(600)).await?;
    browser.goto(page).await?;
    browser.execute(include_str!("timing.js"), vec![]).await?;
    let Run { mut times_ms, faces, width } = browser.evaluate(&format!("timing.{call}")).await?;
    let frames = times_ms.len();
    ensure!(faces * 10 > frames * 9, "{call} found a face in only {faces} of {frames} frames");
    let [median_ms, p95_ms] =
        [0.5, 0.95].map(|share| quantile(&mut times_ms, share).unwrap_or(f64::NAN));
    Ok(Timing { median_ms, p95_ms, mean_ms: mean(times_ms), frames, width })
}
