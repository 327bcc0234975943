//! Checks an installed Tacit outside the checkout: a whole study in a browser, and `tacit track`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::json;
use tacit_bench_system::{report, webcam};
use tacit_gaze::calibration::State;
use tacit_gaze::geometry::Screen;
use tacit_gaze::{Calibration, warmup};
use tacit_media::programs;
use tacit_protocol::analysis::SessionQuality;
use tacit_protocol::study::{Design, Presentation, Step, Text};
use tacit_sim::LAPTOP;
use tacit_sim::face::DrawnFace;
use tacit_tests::browser::{Browser, Options};
use tacit_tests::process::{output, use_program};
use tacit_tests::{PASSWORD, Server};

#[derive(Parser)]
struct Arguments {
    /// An archive from `./dev dist`, or an installed `tacit`
    installed: PathBuf,
}

#[tokio::main]
async fn main() -> Result<()> {
    let installed = Arguments::parse().installed.canonicalize().context("there is no such file")?;
    let (checkout, place) = (env::current_dir()?, tempfile::tempdir()?);
    env::set_current_dir(&place)?;
    let (path, home) = (place.path().join("bin"), place.path().join("home"));
    let bare =
        [("PATH", path.to_str()), ("HOME", home.to_str()), ("XDG_CACHE_HOME", home.to_str())];
    let bare = bare.map(|(name, value)| (name, value.unwrap_or_default()));
    let is_archive = installed.extension().is_some_and(|extension| extension == "gz");
    use_program(if is_archive { unpack(&installed, &path)? } else { installed.clone() });

    // The archive gets no Rust, no Python and no cache of networks.
    let server = Server::start_in(Server::folder()?, &[], if is_archive { &bare } else { &[] })?;
    let figures = json!({
        "installed": installed.file_name().map(|name| name.to_string_lossy()),
        "study": study(&server).await?,
        "tracked_frames": track(&server)?,
    });
    env::set_current_dir(checkout)?;
    report("install", &figures)
}

/// Gives the program, and links the only others that it may find into `path`.
fn unpack(archive: &Path, path: &Path) -> Result<PathBuf> {
    fs::create_dir(path)?;
    for name in ["ffmpeg", "ffprobe", "postgres"] {
        if let Some(program) = programs::find(name) {
            std::os::unix::fs::symlink(program, path.join(name))?;
        }
    }
    fs::create_dir("unpacked")?;
    output(
        Command::new("tar").args(["-C", "unpacked", "--strip-components=1", "-xf"]).arg(archive),
    )?;
    Path::new("unpacked/tacit").canonicalize().context("the archive holds no `tacit`")
}

/// A drawn face takes the warm-up, a video and validation. Then the dashboard shows the study.
async fn study(server: &Server) -> Result<serde_json::Value> {
    let (account, api) = server.administrator().await?;
    let study = api.create_study("Installed").await?;
    let presentation = Presentation { measure_screen: false, ..Presentation::default() };
    let mut design = Design { presentation, ..Design::default() };
    design.steps.insert(1, Step::new("video", webcam::video(&api, &study, 3).await?.0));
    let study = api.open_study(&study, design).await?;

    let (browser, (width, height)) = (Browser::chromium().await?, Options::default().size);
    let link = format!("{}{}", api.url, study.summary.link);
    browser.visit_with_face(&link, Screen::estimated(width.into(), height.into())).await?;
    browser.begin_study().await?;
    browser.choose(Text::Start).await?;
    browser.read(Text::CompletedBody).await?;
    api.settled(&study).await?;
    let quality = format!("/studies/{}/quality", study.summary.id);
    let session = api.list::<SessionQuality>(&quality).await?.pop().context("no session")?;
    ensure!(session.is_included(), "the session has no calibration: {:?}", session.reasons);

    browser.goto(&api.url).await?;
    browser.fill("input[type=email]", &account.email).await?;
    browser.fill("input[type=password]", PASSWORD).await?;
    browser.press("Sign in").await?;
    browser.wait_for_text("Installed").await?;

    output(&mut server.command(&["export", "Installed", "--out", "export"])?)?;
    let exported = fs::read_to_string("export/gaze.csv")?.matches(",ok").count();
    ensure!(exported > 100, "only {exported} samples were exported with gaze");
    Ok(json!({ "measured_error_deg": session.measured_error_deg, "exported_samples": exported }))
}

/// Photos of a drawn face that looks where others did. Gives how many frames got gaze.
fn track(server: &Server) -> Result<usize> {
    let face = DrawnFace::new(LAPTOP);
    let (mut frames, mut others) =
        ("time_ms,file\n".to_owned(), "viewer,start_ms,duration_ms,x,y\n".to_owned());
    for start_ms in (0..38_400).step_by(1_600) {
        let (point, name) = (warmup::position(start_ms.into()), format!("{start_ms}.png"));
        let pixels = face.render(LAPTOP.rect().screen_from_stimulus(point));
        let (width, height) = (face.width as u32, face.height as u32);
        image::save_buffer(&name, &pixels, width, height, image::ColorType::Rgb8)?;
        others += &format!("a,{start_ms},1600,{},{}\n", point.x, point.y);
        frames.extend((0..16).map(|frame| format!("{},{name}\n", start_ms + 100 * frame)));
    }
    image::RgbImage::from_pixel(160, 100, [128; 3].into()).save("page.png")?;
    let recording = json!({
        "subject": "s01",
        "screen": { "width_px": LAPTOP.width_px, "height_px": LAPTOP.height_px, "width_mm": LAPTOP.width_mm },
        "camera": { "frames": "frames.csv", "stills": true },
        "stimuli": [{ "file": "page.png", "start_ms": 0, "duration_ms": 38_400, "reference_gaze": "others.csv" }],
    });
    for (name, text) in
        [("frames.csv", frames), ("others.csv", others), ("s01.json", recording.to_string())]
    {
        fs::write(name, text)?;
    }
    output(&mut server.command(&["track", "s01.json", "--out", "tracked"])?)?;
    let calibration: Calibration =
        serde_json::from_slice(&fs::read("tracked/s01/calibration.json")?)?;
    ensure!(calibration.state == State::Ready, "{:?}", calibration.message);
    Ok(fs::read_to_string("tracked/s01/gaze.csv")?.matches(",ok").count())
}
