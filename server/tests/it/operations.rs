//! Outages, failing jobs, retention and backups.

use anyhow::{Context, Result};
use reqwest::{Method, StatusCode};
use tacit_protocol::ProblemCode;
use tacit_protocol::calibration::{Recalibrate, SessionGaze};
use tacit_protocol::operations::{Job, JobState};
use tacit_protocol::session::{Session, Subject};
use tacit_protocol::stimulus::{Stimulus, StimulusState};
use tacit_protocol::study::{Design, Platform, Recruitment};
use tacit_tests::faults::{self, Storm};
use tacit_tests::process::{Process, output, tacit};
use tacit_tests::{Api, PASSWORD, Server, Stream, Take, eventually, refusal};

use crate::fixtures::{adjust, empty_second, participant, picture};

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_lost_or_doubled_while_processes_are_killed() -> Result<()> {
    let tally = faults::run(Storm { clients: 6, faults: 8, seed: 1 }).await?;
    assert!(tally.sent > 0 && tally.resent > 0, "{tally:?}");
    assert_eq!((tally.lost, tally.doubled, tally.uncalibrated), (0, 0, 0), "{tally:?}");
    Ok(())
}

#[tokio::test]
async fn a_database_that_takes_no_writes_is_reported_and_a_failing_job_blocks_no_other()
-> Result<()> {
    let server = Server::start(&["--no-sample", "--jobs", "0", "--max-upload-mb", "1"])?;
    let api = server.api();
    let study = api.open_study(&api.create_study("Outage").await?, Design::default()).await?;
    assert_eq!(
        refusal(api.upload(&study, "big.mp4", vec![0; 1_000_001]).await)?.code,
        ProblemCode::TooLarge
    );
    let (joined, client) = participant(&api, &study, &[]).await?;
    let mut stream = Stream::open(&api.url, &joined.token).await?;
    let health = async || anyhow::Ok(api.raw(Method::GET, "/healthz").send().await?.status());

    server.sql(
        "create function no_room() returns trigger language plpgsql as 'begin raise disk_full; end';
         create trigger no_room before insert on batches execute function no_room()",
    )?;
    let problem = refusal(stream.store(&empty_second(0)).await)?;
    assert!(problem.code.is_temporary() && problem.detail.contains("disk is full"), "{problem:?}");
    assert_eq!(health().await?, StatusCode::SERVICE_UNAVAILABLE);
    server.sql("drop function no_room cascade")?;
    stream.store(&empty_second(0)).await?;
    assert_eq!(health().await?, StatusCode::OK);

    let path = format!("/studies/{}", study.summary.id);
    let upload =
        api.request(Method::POST, &format!("{path}/stimuli?name=lost.png")).body(picture("red")?);
    let stimulus: Stimulus = Api::send(upload).await?;
    let (files, aside) = (server.data_dir().join("files/studies"), server.data_dir().join("aside"));
    std::fs::rename(&files, &aside)?;
    let diagnosis =
        output(&mut server.command(&["doctor"])?).err().context("the doctor found nothing")?;
    assert!(diagnosis.to_string().contains("the files of lost.png are missing"), "{diagnosis}");
    server.sql("update jobs set attempts = 2")?;
    let _worker = Process::start(&mut server.command(&["worker"])?, "running jobs", None)?;
    client.finish().await?;
    api.final_calibration(joined.plan.session_id).await?;
    let failed = eventually("the job has failed", async || {
        Ok(api
            .list::<Job>(&format!("{path}/jobs"))
            .await?
            .into_iter()
            .find(|job| job.state == JobState::Failed))
    });
    assert!(failed.await?.error.is_some_and(|reason| reason.contains("not found")));
    assert_eq!(
        api.get::<Stimulus>(&format!("/stimuli/{}", stimulus.id)).await?.state,
        StimulusState::Failed
    );
    let metrics = api.raw(Method::GET, "/metrics").send().await?.text().await?;
    assert!(
        metrics.contains("tacit_jobs_failed 1")
            && metrics.contains("tacit_batches_refused_total 1"),
        "{metrics}"
    );

    std::fs::rename(aside, files)?;
    api.post::<()>(&format!("{path}/jobs/retry"), &()).await?;
    api.prepared(stimulus.id).await?;
    Ok(())
}

#[tokio::test]
async fn a_calibration_that_never_ends_is_given_up_and_frees_its_lane() -> Result<()> {
    let server = Server::start(&["--no-sample", "--jobs", "1", "--max-job-seconds", "3"])?;
    let api = server.api();
    let mut sessions = Vec::new();
    for name in ["Stuck", "Other"] {
        let study = api.open_study(&api.create_study(name).await?, Design::default()).await?;
        let (joined, client) = participant(&api, &study, &[]).await?;
        sessions.push((
            format!("/studies/{}/jobs", study.summary.id),
            joined.plan.session_id,
            client,
        ));
    }
    let [(jobs, stuck, first), (other_jobs, _, second)] = sessions.as_slice() else {
        unreachable!()
    };
    server.sql(&format!(
        "create function stall() returns trigger language plpgsql as 'begin perform pg_sleep(900); end';
         create trigger stall before insert on calibrations
         for each row when (new.session_id = '{stuck}') execute function stall()"
    ))?;
    first.finish().await?;
    let failed = eventually("the job is given up", async || {
        Ok(api.list::<Job>(jobs).await?.pop().filter(|job| job.state == JobState::Failed))
    });
    assert!(failed.await?.error.is_some_and(|reason| reason.contains("within 3 seconds")));
    second.finish().await?;
    eventually("the other session is calibrated", async || {
        // On a busy machine, it too may run out of time.
        api.post::<()>(&format!("{other_jobs}/retry"), &()).await?;
        Ok(api.get::<Session>(&second.path).await?.calibration)
    })
    .await?;
    Ok(())
}

#[tokio::test]
async fn a_backup_gives_the_same_gaze_and_retention_then_keeps_only_that() -> Result<()> {
    let server = Server::start(&["--no-sample"])?;
    let api = server.api();
    let design = Design { recruitment: Recruitment::preset(Platform::Sona), ..Design::default() };
    let study = api.open_study(&api.create_study("Kept").await?, design).await?;
    let media = api.upload(&study, "red.png", picture("red")?).await?.media.context("no media")?;
    let joined = api.join(&study, &[("survey_code", "4711")]).await?;
    Take::default_study(6).0.perform(&api, &joined).await?;
    api.settled(&study).await?;
    let (session, subject) = (
        format!("/sessions/{}", joined.plan.session_id),
        format!("/subjects/{}", joined.plan.subject_id),
    );
    let gaze: SessionGaze = api.get(&format!("{session}/gaze")).await?;

    let (folder, elsewhere) = (Server::folder()?, tempfile::tempdir()?);
    let archive = elsewhere.path().join("backup.tar");
    output(server.command(&["backup", "--out"])?.arg(&archive))?;
    let restore = |file, into: &std::path::Path| {
        output(tacit()?.arg("restore").arg(file).arg("--data-dir").arg(into))
    };
    assert!(
        restore(&archive, server.data_dir())
            .is_err_and(|error| error.to_string().contains("in use"))
    );
    let (whole, cut) = (std::fs::read(&archive)?, elsewhere.path().join("cut.tar"));
    std::fs::write(&cut, &whole[..whole.len() / 2])?;
    assert!(
        restore(&cut, folder.path()).is_err_and(|error| error.to_string().contains("cut short"))
    );
    restore(&archive, folder.path())?;
    let mut restored = Server::start_in(folder, &[], &[])?;
    let api = Api::new(&restored.url).with_token(&server.token);
    assert_eq!(api.get::<SessionGaze>(&format!("{session}/gaze")).await?, gaze);
    assert_eq!(api.raw(Method::GET, &media.url).send().await?.bytes().await?, picture("red")?);
    output(&mut restored.command(&["doctor"])?).or_else(|error| {
        anyhow::ensure!(error.to_string().contains("FAIL  disk"), error);
        Ok(String::new())
    })?;

    adjust(&api, &study, |settings| {
        settings.retention.delete_features_after_days = Some(30);
        settings.retention.delete_recruitment_ids_after_days = Some(90);
    })
    .await?;
    for (days, has_id) in [(31, true), (91, false)] {
        restored
            .sql(&format!("update sessions set last_seen_at = now() - interval '{days} days'"))?;
        restored.process.stop()?;
        restored.start_again()?;
        eventually("the rule is applied", async || {
            let (Ok(session), Ok(subject)) =
                (api.get::<Session>(&session).await, api.get::<Subject>(&subject).await)
            else {
                return Ok(None);
            };
            let kept = [subject.external_id.is_some(), !subject.parameters.is_empty()];
            Ok((session.features_deleted && kept == [has_id; 2]).then_some(()))
        })
        .await?;
    }
    assert_eq!(restored.sql("select max(length(body)) < 300 from batches")?, "t");
    assert_eq!(api.get::<SessionGaze>(&format!("{session}/gaze")).await?, gaze);
    assert_eq!(restored.sql("select distinct report -> 'head' from summaries")?, "[]");
    let refit = api.post::<()>(&format!("{session}/calibrations"), &Recalibrate::default()).await;
    assert_eq!(refusal(refit)?.code, ProblemCode::Conflict);
    Ok(())
}

#[tokio::test]
async fn a_log_of_every_request_is_json_and_holds_no_secret_or_recruitment_id() -> Result<()> {
    let logging = [("TACIT_LOG", "tacit=debug"), ("TACIT_LOG_FORMAT", "json")];
    let server = Server::start_in(Server::folder()?, &["--no-sample"], &logging)?;
    let (account, api) = server.administrator().await?;
    let design = Design { recruitment: Recruitment::preset(Platform::Sona), ..Design::default() };
    let study = api.open_study(&api.create_study("Logged").await?, design).await?;
    let link = format!("{}?survey_code=recruit-4711", study.summary.link);
    let page = api.raw(Method::GET, &link).send().await?;
    assert!(page.headers()["content-security-policy"].to_str()?.contains("frame-ancestors 'self'"));
    let (joined, _) = participant(&api, &study, &[("survey_code", "recruit-4711")]).await?;
    Stream::open(&api.url, &joined.token).await?.store(&empty_second(0)).await?;
    let subjects = format!("/studies/{}/subjects?external_id=recruit-4711", study.summary.id);
    assert_eq!(server.api().list::<Subject>(&subjects).await?.len(), 1);

    let log = server.process.log();
    for secret in ["recruit-4711", &joined.token, &server.token, &account.email, PASSWORD] {
        assert!(!log.contains(secret), "{log}");
    }
    let lines = log.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let routes: Vec<_> = lines.map(|line| line["span"]["route"].clone()).collect();
    assert!(routes.contains(&"/api/v1/studies/{id}/subjects".into()), "{log}");
    Ok(())
}
