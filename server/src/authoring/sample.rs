//! The study that a new installation holds, so that Tacit can be tried at once.

use std::path::Path;

use anyhow::{Context, ensure};
use tacit_protocol::study::{Design, NewStudy, Step, StepKind, StudyChange, StudyState};
use tokio::process::Command;

use crate::db::sql;
use crate::studies::StoredStudy;
use crate::{App, stimuli};

const NAME: &str = "Sample study";

/// Twelve seconds of two balls that cross the picture in turn, as an ffmpeg filter graph.
const VIDEO: &str = "color=0x14202e:s=640x360:r=30:d=12[night];\
    color=s=48x48:r=30:d=0.03,format=rgba,\
        geq=r=255:g=190:b=60:a='255*clip(23-hypot(X-23.5,Y-23.5),0,1)'[gold];\
    color=s=48x48:r=30:d=0.03,format=rgba,\
        geq=r=70:g=210:b=200:a='255*clip(23-hypot(X-23.5,Y-23.5),0,1)'[teal];\
    [night][gold]overlay=x='(W-w)*t/6':y='(H-h)*(1-abs(cos(t*1.6))*(1-t/9))':enable='lt(t,6)'[half];\
    [half][teal]overlay=x='(W-w)*(0.5+0.46*cos(t*1.05))':y='(H-h)*(0.5+0.44*sin(t*1.05))':enable='gte(t,6)'";

/// Makes it on an installation's first start, and finds it on later ones while it is open.
pub async fn ensure(app: &App) -> anyhow::Result<Option<StoredStudy>> {
    let first = sql("insert into installation default values on conflict do nothing");
    if first.run(&app.db).await? == 1 {
        create(app).await.context("The sample study cannot be made")?;
    }
    let open =
        sql("select * from studies where name = $1 and state = 'open' order by created_at limit 1");
    Ok(open.bind(NAME).optional(&app.db).await?)
}

async fn create(app: &App) -> anyhow::Result<()> {
    let new = NewStudy { name: NAME.to_owned(), ..NewStudy::default() };
    let study = super::create(&app.db, None, &new).await?;
    let file = app.files.scratch_file()?;
    draw_video(app, file.path()).await?;
    let video = stimuli::add_file(app, study.id, "balls.mp4", file.path()).await?;
    stimuli::make_showable(app, &video).await?;

    let mut design = Design::default();
    let step = Step::new("video", StepKind::Video { stimulus: video.stimulus.id, muted: true });
    design.steps.insert(1, Step { name: "Two balls".to_owned(), ..step });
    let change = StudyChange {
        state: Some(StudyState::Open),
        design: Some(design),
        ..StudyChange::default()
    };
    super::change(&app.db, study.id, change, "operator").await?;
    Ok(())
}

async fn draw_video(app: &App, path: &Path) -> anyhow::Result<()> {
    let output = Command::new(app.ffmpeg.path())
        .args(["-nostdin", "-loglevel", "error", "-filter_complex", VIDEO])
        .args(["-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p", "-g", "60"])
        .args(["-f", "mp4", "-y"])
        .arg(path)
        .output()
        .await?;
    ensure!(output.status.success(), "ffmpeg: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
