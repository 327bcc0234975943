//! Plays a video in a slowed Chromium, first alone and then in a study with tracking.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Parser;
use rustix::process::{Signal, kill_process};
use serde_json::json;
use tacit_bench_system::report;
use tacit_bench_system::webcam::{self, Participant, Process};
use tacit_protocol::study::{StepKind, Text};
use tacit_tests::Server;
use tacit_tests::browser::Browser;

const VIDEO_S: u32 = 20;
/// How long the browser runs before it is stopped again: well under a display frame.
const SLICE: Duration = Duration::from_millis(1);

#[derive(Parser)]
struct Arguments {
    /// A video of a face
    clip: PathBuf,
    /// The browser runs for one part in this many
    #[arg(long, default_value_t = 4)]
    times: u32,
}

#[tokio::main]
async fn main() -> Result<()> {
    let Arguments { clip, times } = Arguments::parse();
    let server = Server::start(&["--no-sample"])?;
    let api = server.api();
    let study = api.create_study("Slowed").await?;
    let (video, url) = webcam::video(&api, &study, VIDEO_S).await?;
    let participant = Participant::filmed_in(&clip).await?;
    let browser = &participant.browser;
    let brake = || anyhow::Ok(Brake::on(participant.renderers()?, times));

    browser.goto("about:blank").await?;
    browser.execute(include_str!("probes.js"), vec![]).await?;
    let free_ms: f64 = browser.evaluate("timeWorker()").await?;
    let slowed = brake()?;
    let slowed_ms: f64 = browser.evaluate("timeWorker()").await?;
    drop(slowed);

    let pause = StepKind::Instructions { title: "Ready".into(), text: "A video follows.".into() };
    participant.begin(&api, &study, vec![pause, video]).await?;
    browser.wait_for_text("A video follows.").await?;
    browser.execute(include_str!("probes.js"), vec![]).await?;
    let slowed = brake()?;
    browser.choose(Text::Continue).await?;
    let dropped_with_tracking = dropped_share(browser).await?;
    drop(slowed);

    // The same page, whose camera is now off, plays the same file in the same way.
    browser.read(Text::CompletedBody).await?;
    browser.execute("return addVideo(arguments[0])", vec![json!(url)]).await?;
    let slowed = brake()?;
    browser.click("video").await?;
    let dropped_alone = dropped_share(browser).await?;
    drop(slowed);
    browser.evaluate::<()>("document.querySelector('.scene').remove()").await?;

    let stored = participant.finish(&api, &study).await?;
    let figures = json!({
        "worker_slowed_times": slowed_ms / free_ms,
        "rates": stored.rates(stored.since_step(1)?),
        "dropped_video_frames": { "with_tracking": dropped_with_tracking, "alone": dropped_alone },
    });
    report("slowed", &figures)
}

async fn dropped_share(browser: &Browser) -> Result<f64> {
    browser.set_script_timeout(Duration::from_secs(5 * u64::from(VIDEO_S))).await?;
    browser.evaluate("droppedShare()").await
}

/// Stops and continues processes, all their threads at once, until it is dropped.
struct Brake {
    released: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Brake {
    fn on(processes: Vec<Process>, times: u32) -> Self {
        let released = Arc::new(AtomicBool::new(false));
        let is_released = released.clone();
        let send =
            move |signal| processes.iter().for_each(|it| kill_process(it.id, signal).unwrap_or(()));
        let thread = thread::spawn(move || {
            while !is_released.load(Ordering::Relaxed) {
                let started = Instant::now();
                thread::sleep(SLICE);
                send(Signal::STOP);
                thread::sleep(started.elapsed() * times.saturating_sub(1));
                send(Signal::CONT);
            }
        });
        Self { released, thread: Some(thread) }
    }
}

impl Drop for Brake {
    fn drop(&mut self) {
        self.released.store(true, Ordering::Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}
