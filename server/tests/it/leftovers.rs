//! An export, a backup, a restore or a transcode that is cut off leaves nothing behind.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use reqwest::Method;
use rustix::process::{Pid, Signal, kill_process};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tacit_protocol::stimulus::Stimulus;
use tacit_protocol::study::{Design, Study};
use tacit_tests::process::{Process, output};
use tacit_tests::{Api, Server, Take, drawn, eventually};

use crate::fixtures::picture;

async fn installation() -> Result<(Server, Study)> {
    let server = Server::start(&["--no-sample"])?;
    let api = server.api();
    let study = api.open_study(&api.create_study("Kept").await?, Design::default()).await?;
    api.upload(&study, "red.png", picture("red")?).await?;
    Take::default_study(6).0.perform(&api, &api.join(&study, &[]).await?).await?;
    api.settled(&study).await?;
    Ok((server, study))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

async fn emptied(folder: &Path) -> Result<()> {
    let what = format!("{} is empty", folder.display());
    eventually(&what, async || Ok(entries(folder).is_empty().then_some(()))).await
}

/// The living child of `parent` whose command line holds `word`.
fn child_of(parent: u32, word: &str) -> Result<Option<Pid>> {
    let listed = output(Command::new("ps").args(["-A", "-ww", "-o", "pid=,ppid=,args="]))?;
    Ok(listed.lines().filter(|line| line.contains(word)).find_map(|line| {
        let mut numbers = line.split_whitespace().map_while(|number| number.parse::<i32>().ok());
        let id = Pid::from_raw(numbers.next()?);
        id.filter(|_| numbers.next() == i32::try_from(parent).ok())
    }))
}

/// Runs a command until it needs `table`, and then lets `end` end it.
async fn cut_off(
    server: &Server,
    command: &mut Command,
    table: &str,
    end: impl FnOnce(&mut Process) -> Result<()>,
) -> Result<()> {
    let mut db = PgConnection::connect(&server.database_url()).await?;
    let lock = format!("begin; lock table {table} in access exclusive mode");
    sqlx::raw_sql(AssertSqlSafe(lock)).execute(&mut db).await?;
    let mut process = Process::start(command, "", None)?;
    let waiting =
        format!("select 1 from pg_locks where relation = '{table}'::regclass and not granted");
    eventually("it is under way", async || Ok((!server.sql(&waiting)?.is_empty()).then_some(())))
        .await?;
    end(&mut process)?;
    Ok(db.close().await?)
}

#[tokio::test]
async fn an_export_or_a_backup_is_whole_or_absent() -> Result<()> {
    let (mut server, _) = installation().await?;
    let (place, scratch) = (tempfile::tempdir()?, server.data_dir().join("scratch"));
    let out = place.path().join("out");
    for arguments in [["export", "Kept", "--features"].as_slice(), &["backup"]] {
        let mut command = server.command(arguments)?;
        command.arg("--out").arg(&out);
        cut_off(&server, &mut command, "batches", |process| {
            assert!(entries(place.path()).len() == 1 && !out.exists());
            process.kill().map(drop)
        })
        .await?;
        emptied(place.path()).await?;

        // As in a power cut, nothing lives on to clean up.
        cut_off(&server, &mut command, "batches", |process| {
            let watchdog = child_of(process.id(), "tacit-watchdog")?.context("no watchdog")?;
            kill_process(watchdog, Signal::KILL)?;
            process.kill().map(drop)
        })
        .await?;
        assert!(entries(place.path()).len() == 1 && !out.exists());
        server.process.stop()?;
        server.start_again()?;
        assert_eq!([entries(place.path()), entries(&scratch)].concat(), [] as [PathBuf; 0]);
    }

    // An empty folder is filled, also the one that the command runs in.
    let export =
        |to: &Path| output(server.command(&["export", "Kept", "--out"])?.arg(to).current_dir(&out));
    fs::create_dir(&out)?;
    let (held, other) = (fs::File::open(&out)?, place.path().join("other"));
    fs::create_dir(&other)?;
    for to in [Path::new("."), &other, Path::new("../new/er")] {
        export(to)?;
        assert!(out.join(to).join("gaze.csv").exists());
        assert!(export(to).is_err_and(|error| error.to_string().contains("not empty")));
    }
    assert_eq!((entries(place.path()).len(), entries(&out).len()), (3, entries(&other).len()));
    assert_eq!(rustix::fs::fstat(held)?.st_ino, rustix::fs::stat(&out)?.st_ino);
    Ok(())
}

#[tokio::test]
async fn a_restore_that_fails_or_is_killed_leaves_no_file() -> Result<()> {
    let ((server, study), place) = (installation().await?, tempfile::tempdir()?);
    let (archive, files) = (place.path().join("a.tar"), server.data_dir().join("files/studies"));
    output(server.command(&["backup", "--study", "Kept", "--out"])?.arg(&archive))?;
    server.api().delete(&format!("/studies/{}", study.summary.id)).await?;
    emptied(&files).await?;
    let mut restore = server.command(&["restore"])?;
    restore.arg(&archive);

    cut_off(&server, &mut restore, "members", |process| {
        assert_eq!(entries(&files).len(), 1);
        process.kill().map(drop)
    })
    .await?;
    emptied(&files).await?;

    server.sql(
        "create function no_room() returns trigger language plpgsql as 'begin raise disk_full; end';
         create trigger no_room before insert on members execute function no_room()",
    )?;
    assert!(output(restore.stdout(Stdio::piped()).stderr(Stdio::piped())).is_err());
    assert_eq!(entries(&files), [] as [PathBuf; 0]);

    server.sql("drop function no_room cascade")?;
    output(&mut restore)?;
    assert_eq!(
        (server.sql("select count(*) from jobs")?.as_str(), entries(&files).len()),
        ("0", 1)
    );
    Ok(())
}

#[tokio::test]
async fn ffmpeg_ends_with_a_killed_server_whose_next_start_deletes_its_files() -> Result<()> {
    let mut server = Server::start(&["--no-sample"])?;
    let (api, scratch) = (server.api(), server.data_dir().join("scratch"));
    let study = api.create_study("Long").await?.summary.id;
    let video = drawn("long.avi", "testsrc2=s=1280x720:d=20", &[])?;
    let upload = api.request(Method::POST, &format!("/studies/{study}/stimuli?name=long.avi"));
    Api::send::<Stimulus>(upload.body(video)).await?;
    let id = server.process.id();
    let ffmpeg = eventually("it is being transcoded", async || {
        Ok(child_of(id, "libx264")?
            .filter(|_| child_of(id, "tacit-watchdog").is_ok_and(|it| it.is_some())))
    });
    // It cannot end by itself now.
    let ffmpeg = ffmpeg.await?;
    kill_process(ffmpeg, Signal::STOP)?;
    let left = entries(&scratch);
    output(server.command(&["backup", "--out"])?.arg(server.data_dir().join("sweeping.tar")))?;
    assert!(!left.is_empty() && left.iter().all(|file| file.exists()), "they are in use");

    server.process.kill()?;
    eventually("ffmpeg has ended", async || {
        let state = output(Command::new("ps").args(["-o", "stat=", "-p", &ffmpeg.to_string()]));
        Ok((!state.is_ok_and(|state| !state.starts_with('Z'))).then_some(()))
    })
    .await?;
    server.start_again()?;
    assert!(left.iter().all(|file| !file.exists()));
    Ok(())
}
