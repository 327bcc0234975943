//! A participant in Chromium, whose camera plays a clip of a real face in a loop.

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use rustix::process::Pid;
use serde::Serialize;
use tacit_gaze::sample::Gap;
use tacit_media::Ffmpeg;
use tacit_protocol::calibration::{CalibrationDocument, GazePoint, SessionGaze};
use tacit_protocol::session::Session;
use tacit_protocol::study::{Design, Presentation, Step, StepKind, Study, Text};
use tacit_protocol::timeline::Timeline;
use tacit_tests::browser::{Browser, Options};
use tacit_tests::process::output;
use tacit_tests::{Api, drawn};
use tempfile::TempDir;

pub struct Participant {
    pub browser: Browser,
    _film: TempDir,
}

/// What the server holds of a session.
pub struct Stored {
    pub calibration: CalibrationDocument,
    pub timeline: Timeline,
    pub points: Vec<GazePoint>,
}

#[derive(Debug, Serialize)]
pub struct Rates {
    pub camera_frames_per_s: f64,
    pub tracked_frames_per_s: f64,
    /// Of the tracked frames. A blink counts as a face.
    pub share_with_face: f64,
}

impl Participant {
    /// The camera gives the clip's first 20 s at its own size, 30 times a second.
    pub async fn filmed_in(clip: &Path) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let film = folder.path().join("camera.y4m");
        let format = ["-t", "20", "-r", "30", "-pix_fmt", "yuv420p"];
        output(Command::new(Ffmpeg::find()?.path()).arg("-i").arg(clip).args(format).arg(&film))?;
        let arguments = vec![
            "--use-fake-device-for-media-stream".to_owned(),
            "--use-fake-ui-for-media-stream".to_owned(),
            tacit_bench_science::webgazer::SOFTWARE_WEBGL.to_owned(),
            format!("--use-file-for-fake-video-capture={}", film.display()),
        ];
        let browser = Browser::start(&Options { arguments, ..Options::default() }).await?;
        Ok(Self { browser, _film: folder })
    }

    /// Opens `study` with these steps, and goes from consent to the first of them.
    pub async fn begin(&self, api: &Api, study: &Study, kinds: Vec<StepKind>) -> Result<()> {
        let steps = (0..).zip(kinds).map(|(index, kind)| Step::new(format!("step-{index}"), kind));
        let presentation = Presentation { measure_screen: false, ..Presentation::default() };
        let design = Design { steps: steps.collect(), presentation, ..Design::default() };
        let link = api.open_study(study, design).await?.summary.link;
        self.browser.goto(format!("{}{link}", api.url)).await?;
        self.browser.begin_study().await
    }

    /// Waits for the last page, and then for the calibration.
    pub async fn finish(self, api: &Api, study: &Study) -> Result<Stored> {
        self.browser.read(Text::CompletedBody).await?;
        drop(self);
        let sessions: Vec<Session> =
            api.list(&format!("/studies/{}/sessions", study.summary.id)).await?;
        let id = sessions.first().context("there is no session")?.id;
        let calibration = api.final_calibration(id).await?;
        let SessionGaze { points, .. } = api.get(&format!("/sessions/{id}/gaze")).await?;
        Ok(Stored {
            calibration,
            timeline: api.get(&format!("/sessions/{id}/timeline")).await?,
            points,
        })
    }

    /// The processes of this browser that run pages, their workers and their video decoders.
    pub fn renderers(&self) -> Result<Vec<Process>> {
        let table = output(Command::new("ps").args(["-eww", "-o", "pid=,ppid=,rss=,args="]))?;
        let all: Vec<_> = table.lines().filter_map(Process::parse).collect();
        let mut parents =
            vec![self.browser.driver_pid().context("the driver has ended")?.cast_signed()];
        let mut renderers = Vec::new();
        while let Some(parent) = parents.pop() {
            let children = all.iter().filter(|process| process.parent == parent);
            parents.extend(children.clone().map(|child| child.id.as_raw_pid()));
            renderers.extend(children.filter(|child| child.is_renderer));
        }
        anyhow::ensure!(!renderers.is_empty(), "the system does not list the browser's processes");
        Ok(renderers)
    }
}

#[derive(Clone, Copy)]
pub struct Process {
    pub id: Pid,
    pub resident_mb: f64,
    parent: i32,
    is_renderer: bool,
}

impl Process {
    fn parse(line: &str) -> Option<Self> {
        let mut numbers = line.split_whitespace().map_while(|word| word.parse::<i32>().ok());
        let (id, parent) = (Pid::from_raw(numbers.next()?)?, numbers.next()?);
        let resident_mb = f64::from(numbers.next()?) * 1024.0 / 1e6;
        Some(Self { id, resident_mb, parent, is_renderer: line.contains("--type=renderer") })
    }
}

impl Stored {
    /// From the start of the step with this index to the end of the last.
    pub fn since_step(&self, index: usize) -> Result<Range<f64>> {
        let steps = &self.timeline.steps;
        let (first, last) = steps.get(index).zip(steps.last()).context("a step is missing")?;
        Ok(first.start_ms..last.end_ms)
    }

    pub fn rates(&self, period_ms: Range<f64>) -> Rates {
        let frames = || self.points.iter().filter(|point| period_ms.contains(&point.time_ms));
        let count = |gaps: &[Gap]| {
            frames().filter(|point| gaps.iter().any(|gap| gap.name() == point.status)).count()
                as f64
        };
        let (all, seconds) = (frames().count() as f64, (period_ms.end - period_ms.start) / 1_000.0);
        let tracked = all - count(&[Gap::Dropped, Gap::Hidden, Gap::Unreadable]);
        let faceless = count(&[Gap::NoFace, Gap::EyesHidden, Gap::TooFar, Gap::TooDark]);
        Rates {
            camera_frames_per_s: all / seconds,
            tracked_frames_per_s: tracked / seconds,
            share_with_face: 1.0 - faceless / tracked,
        }
    }
}

/// Uploads a moving test pattern of 1280x720 at 30 frames a second. Gives its step and address.
pub async fn video(api: &Api, study: &Study, seconds: u32) -> Result<(StepKind, String)> {
    let source = format!("testsrc2=s=1280x720:r=30:d={seconds}");
    let stimulus = api.upload(study, "video.mp4", drawn("video.mp4", &source, &[])?).await?;
    let url = stimulus.media.context("the video cannot be played")?.url;
    Ok((StepKind::Video { stimulus: stimulus.id, muted: true }, url))
}
