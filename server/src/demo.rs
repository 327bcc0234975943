//! `tacit demo`: two studies whose simulated participants go through the real ingest and jobs.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use tacit_demo::{PARTICIPANTS, Participant, Script, Uploads, meadow, shop, visual_world};
use tacit_pipeline::StimulusSurface;
use tacit_protocol::analysis::Areas;
use tacit_protocol::participation::Plan;
use tacit_protocol::session::{NewRun, Session};
use tacit_protocol::study::{Design, NewStudy, Outcome, StudyChange, StudyState};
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
const TRIALS_NAME: &str = "demo-trials";
const FRAME_MS: f64 = 40.0;

pub async fn add(app: App) -> Result<()> {
    let (mut worker, mut studies) = (JoinSet::new(), Vec::new());
    let work = async {
        for (name, settings) in [(NAME, tacit_demo::settings()), (TRIALS_NAME, Default::default())]
        {
            if sql("select from studies where name = $1").bind(name).run(&app.db).await? > 0 {
                println!(
                    "There is a study named {name} already. Erase or rename it to make a new one."
                );
                continue;
            }
            let new = NewStudy { name: name.to_owned(), settings, ..NewStudy::default() };
            let study = authoring::create(&app.db, None, &new).await?;
            studies.push(study.clone());
            if name == NAME {
                recruit(&app, study.id).await?
            } else {
                recruit_listeners(&app, study.id).await?
            }
        }
        // Jobs begin once everyone has taken part, which spares the fits of unfinished sessions.
        worker.spawn(crate::worker::work(app.clone(), 2));
        for study in &studies {
            eprintln!("Calibrating {}", study.name);
            analyse(&app, study.id).await?;
        }
        Ok(())
    };
    let filled = tokio::select! {
        filled = work => filled,
        _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("Interrupted; the demo was not added.")),
    };
    app.stopping.cancel();
    worker.join_all().await;
    for study in &studies {
        if filled.is_err() {
            erasure::erase_study(&app.db, study, "operator").await?;
        } else {
            let count = if study.name == NAME { PARTICIPANTS } else { visual_world::PARTICIPANTS };
            println!(
                "Added the study {}, with {count} simulated participants. `tacit serve` shows it.",
                study.name
            );
        }
    }
    filled
}

async fn set_design(app: &App, study: Uuid, design: Design) -> Result<()> {
    let change = StudyChange { design: Some(design), ..StudyChange::default() };
    authoring::change(&app.db, study, change, "operator").await?;
    Ok(())
}

async fn recruit(app: &App, study: Uuid) -> Result<()> {
    eprintln!("Drawing the stimuli");
    set_design(app, study, tacit_demo::design(&upload(app, study).await?)).await?;
    let writer = Writer::start(&app.db);
    for number in 0..PARTICIPANTS {
        eprintln!("Participant {} of {PARTICIPANTS}", number + 1);
        let (session, _) = admit(app, study).await?;
        let mut person = Participant::new(number, session.condition.as_deref(), &session.steps);
        import::send(
            app,
            &writer,
            &session,
            setup(&person.script),
            person.batches(1),
            person.outcome,
        )
        .await?;
    }
    Ok(())
}

async fn recruit_listeners(app: &App, study: Uuid) -> Result<()> {
    let file = app.files.scratch_file()?;
    let mut tone = Command::new(app.ffmpeg.path());
    tone.args(["-loglevel", "error", "-f", "lavfi", "-i", "sine=440:d=1", "-f", "wav", "-y"]);
    ensure!(
        tone.arg(file.path()).stdin(Stdio::null()).status().await?.success(),
        "ffmpeg cannot make the demo's sound."
    );
    let sound = stimuli::add_file(app, study, visual_world::SOUND, file.path()).await?.stimulus.id;
    set_design(app, study, visual_world::design(sound, visual_world::ROWS)).await?;
    let (writer, trials) =
        (Writer::start(&app.db), visual_world::trials(sound, visual_world::ROWS));
    for number in 0..visual_world::PARTICIPANTS {
        eprintln!("Listener {} of {}", number + 1, visual_world::PARTICIPANTS);
        let (session, plan) = admit(app, study).await?;
        let rows: Vec<_> = plan.steps.into_iter().flat_map(|step| step.trials).collect();
        let (script, samples) = visual_world::listen(number, &trials, &rows, 0.85);
        import::send(
            app,
            &writer,
            &session,
            setup(&script),
            script.batches(1, &samples),
            Outcome::Completed,
        )
        .await?;
    }
    Ok(())
}

async fn analyse(app: &App, study: Uuid) -> Result<()> {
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

async fn admit(app: &App, study: Uuid) -> Result<(Session, Plan)> {
    let plan =
        sessions::admit(app, study, Arrival { simulated: true, ..Arrival::default() }).await?.plan;
    Ok((sessions::load(&app.db, plan.session_id).await?.context("the session is gone")?, plan))
}

fn setup(script: &Script) -> NewRun {
    let (camera, client) = (Some("Simulated".to_owned()), Some("tacit demo".to_owned()));
    NewRun { clock_ms: 0.0, screen: script.path.screen, camera, rig: None, client }
}
