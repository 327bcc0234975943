//! Times commands, routes and pages on small and on large input. `views` does so for the number of
//! sessions.

use anyhow::{Context, Result};
use reqwest::Method;
use serde_json::{Value, json};
use tacit_bench_system::sizes::{Sizes, fetch, run};
use tacit_protocol::study::{Design, Step, StepKind, Study};
use tacit_protocol::{API, limits};
use tacit_tests::{Api, PASSWORD, Server, Take, drawn, shop};

/// Small, then large.
const SESSION_MINUTES: [f64; 2] = [1.0, 60.0];
const STEPS: [usize; 2] = [2, limits::STEPS];
const PICTURES: [&str; 2] = ["testsrc2=s=640x400:r=1:d=1", "testsrc2=s=8000x5000:r=1:d=1"];
const VIDEOS: [&str; 2] = ["testsrc2=s=1280x720:r=30:d=2", "testsrc2=s=1280x720:r=30:d=30"];
const SITE_FILES: [usize; 2] = [10, 4_000];
const GAZE_ROWS: [usize; 2] = [1_000, 1_000_000];

struct Sweep {
    server: Server,
    api: Api,
    size: usize,
}

#[tokio::main]
async fn main() -> Result<()> {
    let mut times = Sizes::default();
    for size in 0..2 {
        let start = async { Server::start(&[]) };
        let server = times.time("serve, the first time", size, start).await?;
        let mut sweep = Sweep { api: server.api(), server, size };
        sweep.accounts(&mut times).await?;
        sweep.design(&mut times).await?;
        sweep.uploads(&mut times).await?;
        sweep.session(&mut times).await?;
        sweep.commands(&mut times).await?;
    }
    tacit_bench_science::write_result("sweep", &json!({ "ms": times.medians("ms") }))
}

impl Sweep {
    async fn get(&self, times: &mut Sizes, case: &str, path: &str) -> Result<()> {
        times.time(case, self.size, fetch(&self.api, path)).await
    }

    async fn accounts(&self, times: &mut Sizes) -> Result<()> {
        let (account, own) = self.server.administrator().await?;
        let form = json!({ "email": account.email, "password": PASSWORD });
        times.time("sign in", self.size, self.api.log_in("/auth/sign-in", &form)).await?;
        for route in ["auth", "tokens", "invitations"] {
            times.time(route, self.size, fetch(&own, &format!("{API}/{route}"))).await?;
        }
        let pages = ["/", "/api/docs/", "/api/v1/openapi.json", "/app/networks.bin"];
        for path in pages.into_iter().chain(["/healthz", "/metrics"]) {
            self.get(times, path, path).await?;
        }
        Ok(())
    }

    async fn design(&self, times: &mut Sizes) -> Result<()> {
        let Self { api, size, .. } = self;
        let steps = (0..STEPS[*size]).map(|index| Step::new(index.to_string(), StepKind::Warmup));
        let design = Design { steps: steps.collect(), ..Design::default() };
        let study = times.time("design: create", *size, api.create_study("Design")).await?;
        let study = times.time("design: save", *size, api.open_study(&study, design)).await?;
        let joined = times.time("design: join", *size, api.join(&study, &[])).await?;
        for (case, path) in [
            ("design: read", format!("{API}/studies/{}", study.summary.id)),
            ("design: overview", format!("{API}/studies/{}/overview", study.summary.id)),
            ("design: surfaces", format!("{API}/studies/{}/surfaces", study.summary.id)),
            ("design: the participant's page", study.summary.link.clone()),
            ("design: welcome", format!("{API}/join/{}", study.summary.slug)),
            ("design: plan", format!("{API}/sessions/{}/plan", joined.plan.session_id)),
        ] {
            self.get(times, case, &path).await?;
        }
        Ok(())
    }

    /// Each is timed until it is ready.
    async fn uploads(&self, times: &mut Sizes) -> Result<()> {
        let (api, size) = (&self.api, self.size);
        let study = api.create_study("Uploads").await?;
        for (kind, name, source) in [("picture", "a.jpg", PICTURES), ("video", "a.mp4", VIDEOS)] {
            let upload =
                api.upload(&study, name, drawn(name, source[size], &["-preset", "veryfast"])?);
            let stimulus = times.time(&format!("{kind}: upload"), size, upload).await?;
            let url = stimulus.media.context("no media")?.url;
            self.get(times, &format!("{kind}: download"), &url).await?;
            let row = |row| format!("{},{},250,0.{row},0.5\n", row / 100, row % 100 * 300);
            let rows: String = (0..GAZE_ROWS[size]).map(row).collect();
            let put = api.request(Method::PUT, &format!("/stimuli/{}/reference-gaze", stimulus.id));
            let put = put.body(format!("viewer,start_ms,duration_ms,x,y\n{rows}"));
            times.time("reference gaze: upload", size, Api::send::<Value>(put)).await?;
        }
        let page = |number| format!("<a href='/{number}.html'>On</a>").repeat(100);
        let files = (1..SITE_FILES[size]).map(|number| (format!("{number}.html"), page(number)));
        let site = shop::zip(files.chain([("index.html".to_owned(), page(1))]))?;
        let site = times.time("site: upload", size, api.upload_site(&study, "a.zip", site)).await?;
        let home = site.media.context("no site")?.url;
        for _ in 0..5 {
            self.get(times, "site: a page", &format!("{home}1.html")).await?;
        }
        let duplicate = format!("/studies/{}/duplicate", study.summary.id);
        let copy = api.post::<Study>(&duplicate, &());
        times.time("uploads: duplicate the study", size, copy).await.map(drop)
    }

    async fn session(&self, times: &mut Sizes) -> Result<()> {
        let (api, size) = (&self.api, self.size);
        let study = api.open_study(&api.create_study("Session").await?, Design::default()).await?;
        let (mut take, joined) = (Take::new(1), api.join(&study, &[]).await?);
        while take.path.duration_ms() < SESSION_MINUTES[size] * 60_000.0 {
            take.watch("warm-up", |path| path.warmup(0.7));
        }
        take.perform(api, &joined).await?;
        api.settled(&study).await?;
        let session = format!("/sessions/{}", joined.plan.session_id);
        api.post::<()>(&format!("{session}/calibrations"), &json!({})).await?;
        times.time("session: calibrate", size, api.settled(&study)).await?;
        for route in ["calibration", "gaze", "timeline", "report", "learning-curve"] {
            self.get(times, &format!("session: {route}"), &format!("{API}{session}/{route}"))
                .await?;
        }
        for query in ["format=csv", "format=parquet", "format=bids", "features=true"] {
            let path = format!("{API}/studies/{}/export?{query}", study.summary.id);
            self.get(times, &format!("session: export?{query}"), &path).await?;
        }
        Ok(())
    }

    /// On the installation that holds all of the above.
    async fn commands(&mut self, times: &mut Sizes) -> Result<()> {
        let (server, size) = (&mut self.server, self.size);
        for words in ["--version", "models", "token create", "token list", "doctor"] {
            let mut command = server.command(&words.split(' ').collect::<Vec<_>>())?;
            // The doctor fails on a nearly full disk, and takes as long.
            times.time(&format!("tacit {words}"), size, async { Ok(command.output()?) }).await?;
        }
        let (folder, new) = (tempfile::tempdir()?, Server::folder()?);
        let (archive, mut restore) = (folder.path().join("all.tar"), server.command(&["restore"])?);
        times
            .time("tacit backup", size, run(server.command(&["backup", "--out"])?, &archive))
            .await?;
        restore.env("TACIT_DATA_DIR", new.path());
        times.time("tacit restore", size, run(restore, &archive)).await?;
        times.time("serve: stop", size, async { server.process.stop() }).await?;
        times.time("serve: start again", size, async { server.start_again() }).await
    }
}
