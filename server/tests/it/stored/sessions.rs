//! Each of these backups holds one simulated session, with its eye features.

use std::fs;
use std::path::Path;

use anyhow::Result;
use tacit_gaze::calibration::State;
use tacit_protocol::calibration::{GazePoint, Recalibrate, SessionGaze};
use tacit_protocol::session::Session;
use tacit_protocol::stimulus::Stimulus;
use tacit_protocol::study::{Design, Step, StepKind};
use tacit_tests::{Api, Client, Server, Take};

use crate::fixtures::{picture, reanalyse};

#[tokio::test]
async fn every_stored_backup_gives_the_gaze_that_it_gave_and_can_be_fitted_again() -> Result<()> {
    super::open_each("", make, open).await
}

async fn open(backup: &Path) -> Result<()> {
    let (server, study) = super::restore(backup).await?;
    let (api, path) = (server.api(), format!("/studies/{}", study.summary.id));
    let session = api.list::<Session>(&format!("{path}/sessions")).await?.remove(0);
    assert_eq!(api.list::<Stimulus>(&format!("{path}/stimuli")).await?[0].reference_viewers, 1);

    let then: Vec<GazePoint> = serde_json::from_slice(&fs::read(backup.with_extension("json"))?)?;
    let now = some_gaze(&api, &session).await?;
    assert_eq!(now.len(), then.len());
    for (now, then) in now.iter().zip(&then) {
        assert_eq!((now.time_ms, &now.status), (then.time_ms, &then.status));
        assert!(now.point.zip(then.point).is_none_or(|(now, then)| now.distance(then) < 0.01));
    }
    reanalyse(&api, &study).await?;
    let points = |gaze: Vec<GazePoint>| Vec::from_iter(gaze.into_iter().map(|each| each.point));
    assert_eq!(points(some_gaze(&api, &session).await?), points(now));
    api.post::<()>(&format!("/sessions/{}/calibrations", session.id), &Recalibrate::default())
        .await?;
    api.settled(&study).await?;
    let refit = api.final_calibration(session.id).await?;
    assert!(
        refit.calibration.state == State::Ready
            && Some(refit.id) != session.calibration.map(|old| old.id)
    );
    Ok(())
}

async fn some_gaze(api: &Api, session: &Session) -> Result<Vec<GazePoint>> {
    let gaze: SessionGaze = api.get(&format!("/sessions/{}/gaze", session.id)).await?;
    Ok(gaze.points.into_iter().step_by(20).collect())
}

async fn make(backup: &Path) -> Result<()> {
    let server = Server::start(&["--no-sample"])?;
    let api = server.api();
    let study = api.create_study("Stored").await?;
    let stimulus = api.upload(&study, "grey.png", picture("gray")?).await?.id;
    let reference =
        api.request(reqwest::Method::PUT, &format!("/stimuli/{stimulus}/reference-gaze"));
    Api::send::<Stimulus>(reference.body("viewer,start_ms,duration_ms,x,y\na,0,2000,0.5,0.5\n"))
        .await?;
    let mut design = Design::default();
    design
        .steps
        .insert(1, Step::new("picture", StepKind::Picture { stimulus, duration_ms: 2_000 }));
    let study = api.open_study(&study, design).await?;

    let mut take = Take::new(1);
    take.watch("warm-up", |path| path.warmup(0.9));
    take.watch("picture", |path| path.centred(2_000.0));
    let (recording, mut client) = (take.record(), Client::new(&api, &api.join(&study, &[]).await?));
    client.start_run(recording.screen, None).await?;
    let samples: Vec<_> = recording.samples.into_iter().step_by(2).collect();
    for batch in take.batches(1, &samples) {
        client.post(&batch).await?;
    }
    client.finish().await?;
    api.settled(&study).await?;

    let gaze = some_gaze(&api, &api.get(&client.path).await?).await?;
    fs::write(backup.with_extension("json"), serde_json::to_vec(&gaze)?)?;
    super::back_up(&server, backup)
}
