//! Streams from many clients while the server, its worker, Postgres and the network fail, and then
//! compares what was sent with what is stored.

mod proxy;
mod sender;

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};
use proxy::Proxy;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rustix::process::{Pid, Signal, kill_process};
use sender::{Delivered, Sender};
use serde::Serialize;
use tacit_protocol::analysis::AnalysisSettings;
use tacit_protocol::calibration::SessionGaze;
use tacit_protocol::session::Session;
use tacit_protocol::study::Design;
use tokio::sync::watch;
use tokio::task::{JoinSet, block_in_place};

use crate::process::Process;
use crate::{Api, Server, eventually};

pub struct Storm {
    pub clients: u64,
    pub faults: usize,
    pub seed: u64,
}

/// `sent`, `lost` and `doubled` count samples.
#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub faults: usize,
    pub sessions: usize,
    pub sent: usize,
    pub lost: usize,
    pub doubled: usize,
    /// How often a client had to connect again and repeat its batches.
    pub resent: usize,
    /// Finished sessions with no calibration of all their samples.
    pub uncalibrated: usize,
}

#[derive(Clone, Copy)]
enum Fault {
    KillServer,
    KillWorker,
    CrashPostgres,
    CutConnections,
}

/// Needs a runtime with several threads.
pub async fn run(storm: Storm) -> Result<Tally> {
    let mut server = block_in_place(|| Server::start(&["--no-sample", "--jobs", "1"]))?;
    let start_worker = |server: &Server| {
        Process::start(&mut server.command(&["worker", "--jobs", "1"])?, "running jobs", None)
    };
    let mut worker = block_in_place(|| start_worker(&server))?;
    let (api, proxy) = (server.api(), Proxy::start(server.address()).await?);
    let mut design = Design::default();
    design.recruitment.id_parameter = Some(sender::ID.to_owned());
    let study = api.open_study(&api.create_study("Faults").await?, design).await?;

    let (calm, is_calm) = watch::channel(false);
    let mut senders = JoinSet::new();
    for client in 0..storm.clients {
        let sender = Sender {
            api: Api::new(&proxy.url),
            study: study.clone(),
            seed: storm.seed * 1_000 + client,
        };
        senders.spawn(sender.run_until(is_calm.clone()));
    }
    let mut rng = StdRng::seed_from_u64(storm.seed);
    let kinds = [Fault::KillServer, Fault::KillWorker, Fault::CrashPostgres, Fault::CutConnections];
    let mut faults: Vec<_> = kinds.into_iter().cycle().take(storm.faults).collect();
    faults.shuffle(&mut rng);
    for fault in faults {
        // Each fault meets a system that is taking data.
        let before = stored_samples(&server).await?;
        eventually("samples arrive", async || {
            Ok((stored_samples(&server).await? > before).then_some(()))
        })
        .await?;
        tokio::time::sleep(Duration::from_millis(rng.random_range(0..400))).await;
        block_in_place(|| match fault {
            Fault::KillServer => server.process.kill().and_then(|_| server.start_again()),
            Fault::KillWorker => {
                worker.kill().and_then(|_| start_worker(&server)).map(|new| worker = new)
            }
            Fault::CrashPostgres => crash_postgres(&server),
            Fault::CutConnections => {
                proxy.cut();
                Ok(())
            }
        })?;
    }
    calm.send_replace(true);

    let mut tally = Tally { faults: storm.faults, ..Tally::default() };
    let delivered = senders.join_all().await.into_iter().collect::<Result<Vec<_>>>()?;
    api.settled(&study).await?;
    for session in delivered.iter().flatten() {
        tally.add(&api, session).await?;
    }
    Ok(tally)
}

async fn stored_samples(server: &Server) -> Result<u64> {
    let sum = async || {
        Ok(block_in_place(|| server.sql("select coalesce(sum(samples), 0) from sessions")).ok())
    };
    Ok(eventually("Postgres answers", sum).await?.parse()?)
}

/// SIGQUIT ends all of its processes at once, with no checkpoint, so that it must recover.
fn crash_postgres(server: &Server) -> Result<()> {
    let lock = std::fs::read_to_string(server.cluster().join("postmaster.pid"))?;
    let pid = lock.lines().next().and_then(|line| Pid::from_raw(line.parse().ok()?));
    Ok(kill_process(pid.context("postmaster.pid names no process")?, Signal::QUIT)?)
}

impl Tally {
    async fn add(&mut self, api: &Api, delivered: &Delivered) -> Result<()> {
        let path = format!("/sessions/{}", delivered.session);
        let latest = api.get::<Session>(&path).await?.calibration;
        let calibrated = latest.is_some_and(|latest| latest.complete);
        let stored: SessionGaze = api.get(&format!("{path}/gaze")).await?;
        let lag_ms = stored.calibration.map_or(0.0, |_| AnalysisSettings::default().camera_lag_ms);

        // Camera frames are far more than a millisecond apart.
        let mut times_stored = HashMap::<usize, usize>::new();
        for point in &stored.points {
            let time_ms = point.time_ms + lag_ms - delivered.offset_ms;
            let index = delivered.times_ms.partition_point(|&sent_ms| sent_ms < time_ms - 0.01);
            match delivered.times_ms.get(index) {
                Some(sent_ms) if (sent_ms - time_ms).abs() < 0.01 => {
                    *times_stored.entry(index).or_default() += 1
                }
                _ => self.doubled += 1,
            }
        }
        self.sessions += 1;
        self.sent += delivered.times_ms.len();
        self.lost += delivered.times_ms.len() - times_stored.len();
        self.doubled += times_stored.values().map(|times| times - 1).sum::<usize>();
        self.resent += delivered.reconnections;
        self.uncalibrated += usize::from(!calibrated);
        Ok(())
    }
}
