//! Two servers and two workers that share only Postgres and an S3 store.

use std::net::TcpListener;
use std::process::Command;

use anyhow::{Context, Result};
use futures::TryStreamExt;
use object_store::ObjectStore;
use object_store::aws::AmazonS3Builder;
use reqwest::Method;
use tacit_gaze::calibration::State;
use tacit_protocol::study::{Design, Study};
use tacit_sim::LAPTOP;
use tacit_tests::process::Process;
use tacit_tests::{Api, Client, Server, Stream, Take, drawn, eventually};
use tempfile::TempDir;

const KEYS: [(&str, &str); 2] =
    [("AWS_ACCESS_KEY_ID", "tacit"), ("AWS_SECRET_ACCESS_KEY", "only for this test")];
const PORTS: [&str; 8] = [
    "s3.port",
    "s3.port.grpc",
    "master.port",
    "master.port.grpc",
    "volume.port",
    "volume.port.grpc",
    "filer.port",
    "filer.port.grpc",
];

/// SeaweedFS on the loopback address, with a bucket named `tacit`.
struct Bucket {
    weed: Process,
    url: String,
    _folder: TempDir,
}

impl Bucket {
    async fn start() -> Result<Self> {
        let program = tacit_media::programs::find("weed")
            .context("SeaweedFS's `weed` was not found; `./dev test` installs it")?;
        let folder = tempfile::tempdir()?;
        let free = PORTS.map(|_| TcpListener::bind("127.0.0.1:0"));
        let ports = free
            .into_iter()
            .map(|listener| Ok(listener?.local_addr()?.port()))
            .collect::<Result<Vec<_>>>()?;
        let mut command = Command::new(program);
        command.args([
            "server",
            "-s3",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
        ]);
        command.args([
            "-s3.port.iceberg=0",
            "-master.volumeSizeLimitMB=16",
            "-volume.max=20",
            "-volume.minFreeSpace=0",
        ]);
        command
            .args(["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"])
            .current_dir(folder.path());
        command.args(PORTS.iter().zip(&ports).map(|(name, port)| format!("-{name}={port}")));
        command.envs(KEYS);
        let weed = Process::start(&mut command, "S3 API Server", Some(folder.path()))?;
        let [url, filer] = [ports[0], ports[6]].map(|port| format!("http://127.0.0.1:{port}"));
        let filer = Api::new(&filer);
        eventually("the bucket is made", async || {
            Ok(filer
                .raw(Method::POST, "/buckets/tacit/")
                .send()
                .await
                .ok()
                .filter(|made| made.status().is_success()))
        })
        .await?;
        let bucket = Self { weed, url, _folder: folder };
        eventually("the bucket answers", async || Ok(bucket.listing().await.ok())).await?;
        Ok(bucket)
    }

    async fn listing(&self) -> Result<String> {
        let store = AmazonS3Builder::new()
            .with_endpoint(&self.url)
            .with_allow_http(true)
            .with_bucket_name("tacit");
        let store =
            store.with_access_key_id(KEYS[0].1).with_secret_access_key(KEYS[1].1).build()?;
        Ok(store.list(None).map_ok(|file| format!("{}\n", file.location)).try_collect().await?)
    }
}

impl Drop for Bucket {
    fn drop(&mut self) {
        // Asked politely, it takes ten seconds.
        self.weed.kill().ok();
    }
}

#[tokio::test]
async fn a_participant_moves_between_servers_and_workers_do_the_jobs() -> Result<()> {
    let bucket = Bucket::start().await?;
    let database = Server::start(&["--no-sample", "--jobs", "0"])?;
    let database_url = database.database_url();
    let shared = [
        ("DATABASE_URL", database_url.as_str()),
        ("TACIT_FILES_URL", "s3://tacit/lab"),
        ("AWS_ENDPOINT", &bucket.url),
        ("AWS_ALLOW_HTTP", "true"),
        KEYS[0],
        KEYS[1],
    ];
    let start = || Server::start_in(Server::folder()?, &["--no-sample", "--jobs", "0"], &shared);
    let (mut first, second) = (start()?, start()?);
    let worker =
        |server: &Server| Process::start(&mut server.command(&["worker"])?, "running jobs", None);
    let _workers = [worker(&first)?, worker(&second)?];

    let (here, there) = (first.api(), second.api());
    let study = here.open_study(&here.create_study("Spread").await?, Design::default()).await?;
    let video =
        here.upload(&study, "clip.avi", drawn("clip.avi", "testsrc=s=160x90:d=1", &[])?).await?;
    let part =
        there.raw(Method::GET, &video.media.context("no media")?.url).header("range", "bytes=4-7");
    assert_eq!(part.send().await?.bytes().await?, "ftyp");
    assert!(!first.data_dir().join("files").exists());

    let (joined, (take, _)) = (here.join(&study, &[]).await?, Take::default_study(7));
    let (samples, mut client) = (take.record().samples, Client::new(&there, &joined));
    let batches = take.batches(client.start_run(LAPTOP, None).await?.number, &samples);
    let mut stream = Stream::open(&here.url, &joined.token).await?;
    for batch in &batches[..30] {
        stream.store(batch).await?;
    }
    assert!(first.process.stop()?.success());
    assert!(tacit_tests::refusal(stream.reply().await)?.code.is_temporary());
    let mut stream = Stream::open(&there.url, &joined.token).await?;
    for batch in &batches[25..] {
        stream.store(batch).await?;
    }
    client.sent = batches.len() as u32;
    client.finish().await?;
    assert_eq!(
        there.final_calibration(joined.plan.session_id).await?.calibration.state,
        State::Ready
    );
    assert_eq!(there.get::<serde_json::Value>(&client.path).await?["samples"], samples.len());

    let path = format!("/studies/{}", study.summary.id);
    let copy: Study = there.post(&format!("{path}/duplicate"), &()).await?;
    there.delete(&path).await?;
    let left = eventually("the erased study's files are gone", async || {
        Ok(Some(bucket.listing().await?).filter(|listing| !listing.contains(&path)))
    });
    assert!(left.await?.contains(&format!("lab/studies/{}", copy.summary.id)));
    Ok(())
}
