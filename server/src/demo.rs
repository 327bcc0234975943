//! `tacit demo`: a study whose simulated participants go through the real ingest and jobs.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use tacit_demo::{PARTICIPANTS, Participant, Uploads, meadow, shop};
use tacit_pipeline::StimulusSurface;
use tacit_protocol::analysis::Areas;
use tacit_protocol::session::NewRun;
use tacit_protocol::study::{NewStudy, StudyChange, StudyState};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::task::JoinSet;
use uuid::Uuid;

use crate::db::sql;
use crate::ingest::Writer;
use crate::sessions::{self, Arrival};
use crate::worker::settle;
use crate::{App, analysis, authoring, erasure, import, preparation, sites, stimuli};

const NAME: &str = "demo";
const FRAME_MS: f64 = 40.0;

pub async fn add(app: App) -> Result<()> {
    let earlier = sql("select from studies where name = $1").bind(NAME).run(&app.db).await?;
    if earlier > 0 {
        println!("There is a study named {NAME} already. Erase or rename it to make a new one.");
        return Ok(());
    }
    let new =
        NewStudy { name: NAME.to_owned(), settings: tacit_demo::settings(), ..NewStudy::default() };
    let study = authoring::create(&app.db, None, &new).await?;
    // Jobs begin once everyone has taken part, which spares the fits of unfinished sessions.
    let mut worker = JoinSet::new();
    let work = async {
        recruit(&app, study.id).await?;
        worker.spawn(crate::worker::work(app.clone(), 2));
        analyse(&app, study.id).await
    };
    let filled = tokio::select! {
        filled = work => filled,
        _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("Interrupted; the demo was not added.")),
    };
    app.stopping.cancel();
    worker.join_all().await;
    if filled.is_err() {
        erasure::erase_study(&app.db, &study, "operator").await?;
    }
    filled?;
    println!(
        "Added the study {NAME}, with {PARTICIPANTS} simulated participants. `tacit serve` shows it."
    );
    Ok(())
}

async fn recruit(app: &App, study: Uuid) -> Result<()> {
    eprintln!("Drawing the stimuli");
    let design = tacit_demo::design(&upload(app, study).await?);
    authoring::change(
        &app.db,
        study,
        StudyChange { design: Some(design), ..StudyChange::default() },
        "operator",
    )
    .await?;
    let writer = Writer::start(&app.db);
    for number in 0..PARTICIPANTS {
        eprintln!("Participant {} of {PARTICIPANTS}", number + 1);
        take_part(app, &writer, study, number).await?;
    }
    Ok(())
}

async fn analyse(app: &App, study: Uuid) -> Result<()> {
    eprintln!("Calibrating");
    settle(app, study).await?;
    let close = StudyChange { state: Some(StudyState::Closed), ..StudyChange::default() };
    authoring::change(&app.db, study, close, "operator").await?;
    settle(app, study).await?;
    let seen = sql("select id, step, source from surfaces where study_id = $1").bind(study);
    for surface in seen.all::<StimulusSurface>(&app.db).await? {
        let areas = tacit_demo::areas(&surface.step);
        analysis::set_areas(&app.db, study, surface, &Areas { areas, revision: None }).await?;
    }
    Ok(())
}

async fn upload(app: &App, study: Uuid) -> Result<Uploads> {
    let times =
        (0..(meadow::DURATION_MS / FRAME_MS) as u32).map(|frame| f64::from(frame) * FRAME_MS);
    let as_video =
        ["-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p", "-g", "25", "-f", "mp4"];
    let file = app.files.scratch_file()?;
    draw(app, 768, times, &as_video, file.path()).await?;
    let video = stimuli::add_file(app, study, "meadow.mp4", file.path()).await?;

    let file = app.files.scratch_file()?;
    draw(app, 1440, [meadow::PICTURE_MS], &["-c:v", "png", "-f", "image2pipe"], file.path())
        .await?;
    let picture = stimuli::add_file(app, study, "meadow.png", file.path()).await?;

    let file = app.files.scratch_file()?;
    tokio::fs::write(file.path(), shop::HTML).await?;
    let shop = sites::add_upload(app, study, "shop.html", file.path()).await?;
    let [video, picture, shop] = [video, picture, shop].map(|stored| stored.stimulus.id);
    for stimulus in [video, picture, shop] {
        preparation::prepare(app, stimulus).await?;
    }
    Ok(Uploads { video, picture, shop })
}

/// Has ffmpeg encode the meadow's frames at these times.
async fn draw(
    app: &App,
    width: usize,
    times_ms: impl IntoIterator<Item = f64>,
    encoding: &[&str],
    file: &std::path::Path,
) -> Result<()> {
    let (size, rate) =
        (format!("{width}x{}", width as f64 / meadow::ASPECT), (1000.0 / FRAME_MS).to_string());
    let mut ffmpeg = Command::new(app.ffmpeg.path())
        .args(["-loglevel", "error", "-f", "rawvideo", "-pix_fmt", "rgb24"])
        .args(["-s", &size, "-r", &rate, "-i", "-"])
        .args(encoding)
        .arg("-y")
        .arg(file)
        .stdin(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let mut frames = ffmpeg.stdin.take().context("ffmpeg has no input")?;
    for time_ms in times_ms {
        frames.write_all(&meadow::frame(time_ms, width)).await.context("ffmpeg stopped")?;
    }
    drop(frames);
    ensure!(ffmpeg.wait().await?.success(), "ffmpeg cannot encode the demo's stimuli.");
    Ok(())
}

async fn take_part(app: &App, writer: &Writer, study: Uuid, number: u64) -> Result<()> {
    let joined =
        sessions::admit(app, study, Arrival { simulated: true, ..Arrival::default() }).await?;
    let session =
        sessions::load(&app.db, joined.plan.session_id).await?.context("the session is gone")?;
    let mut person = Participant::new(number, session.condition.as_deref(), &session.steps);
    let (screen, camera) = (person.script.path.screen, Some("Simulated".to_owned()));
    let setup =
        NewRun { clock_ms: 0.0, screen, camera, rig: None, client: Some("tacit demo".to_owned()) };
    Ok(import::send(app, writer, &session, setup, person.batches(1), person.outcome).await?)
}
