//! `tacit serve` and `tacit worker`.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, anyhow};
use axum::Router;
use axum::routing::get;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::authoring::sample;
use crate::config::Config;
use crate::http::telemetry;
use crate::{App, accounts, api, http, worker};

/// How long requests and streams get to end once the process is to stop.
const GRACE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Serve {
    /// The address and port to listen on
    #[arg(long, env = "TACIT_LISTEN", default_value = "127.0.0.1:8080", value_name = "ADDR")]
    listen: String,
    /// Leaves the sample study out of a new installation
    #[arg(long, env = "TACIT_NO_SAMPLE")]
    no_sample: bool,
    #[command(flatten)]
    worker: Worker,
}

#[derive(clap::Args)]
pub struct Worker {
    #[command(flatten)]
    config: Config,
    /// How many calibrations run at a time; 0 leaves all jobs to other processes [default: one for each core]
    #[arg(long, env = "TACIT_JOBS", value_name = "N")]
    jobs: Option<usize>,
    /// Serves /metrics without a token on this address
    #[arg(long, env = "TACIT_METRICS_LISTEN", value_name = "ADDR")]
    metrics_listen: Option<String>,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let listener = bind(&self.listen, "--listen").await?;
        let local = listener.local_addr()?;
        // Each participant holds a connection, and the usual soft limit is 1,024.
        let files = getrlimit(Resource::Nofile);
        setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).ok();
        self.worker
            .run_beside(async |app| {
                announce(&app, local, !self.no_sample).await?;
                http::serve(listener, api::router(app.clone()), app.stopping.clone()).await;
                app.streams.close();
                app.streams.wait().await;
                Ok(())
            })
            .await
    }
}

async fn announce(app: &App, local: SocketAddr, with_sample: bool) -> Result<()> {
    let base = match &app.config.public_url {
        Some(url) => url.origin().ascii_serialization(),
        None if local.ip().is_unspecified() => format!("http://localhost:{}", local.port()),
        None => format!("http://{local}"),
    };
    let sample = if with_sample { sample::ensure(app).await? } else { None };
    let mut lines = vec![format!("Tacit is listening on http://{local}")];
    if let Some(link) = accounts::setup_link(&app.db).await? {
        lines.push(format!("Create the first administrator (works once): {base}{link}"));
    }
    if let Some(study) = sample {
        lines.push(format!("Take the sample study: {base}{}", study.link()));
    }
    println!("{}", lines.join("\n"));
    Ok(())
}

impl Worker {
    pub async fn run(self) -> Result<()> {
        self.run_beside(async |_| {
            println!("Tacit is running jobs.");
            Ok(())
        })
        .await
    }

    /// Runs jobs beside `other`, until a signal comes or `other` fails.
    async fn run_beside(self, other: impl AsyncFnOnce(App) -> Result<()>) -> Result<()> {
        let metrics = match &self.metrics_listen {
            Some(address) => Some(bind(address, "--metrics-listen").await?),
            None => None,
        };
        let lanes = self
            .jobs
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let signalled = stop_signal()?;
        App::run(self.config, async |app| {
            tokio::spawn(housekeeping(app.clone()));
            if let Some(listener) = metrics {
                let (app, stopping) = (app.clone(), app.stopping.clone());
                let route = get(move || async move { telemetry::render(&app).await });
                tokio::spawn(http::serve(
                    listener,
                    Router::new().route("/metrics", route),
                    stopping,
                ));
            }
            let work = async {
                if lanes > 0 {
                    worker::work(app.clone(), lanes).await;
                }
                app.stopping.cancelled().await;
                Ok(())
            };
            let deadline = async {
                signalled.cancelled().await;
                tracing::info!("stopping");
                app.stopping.cancel();
                tokio::time::sleep(GRACE).await;
            };
            tokio::select! {
                result = async { tokio::try_join!(work, other(app.clone())) } => result.map(drop),
                () = deadline => Ok(()),
            }
        })
        .await
    }
}

/// Listens from the start, so that an early signal does not leave the private Postgres running.
fn stop_signal() -> Result<CancellationToken> {
    let signalled = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signals, signalled) = (signal(kind)?, signalled.clone());
        tokio::spawn(async move {
            signals.recv().await;
            signalled.cancel();
        });
    }
    Ok(signalled)
}

async fn housekeeping(app: App) {
    loop {
        telemetry::upkeep();
        app.rates.forget_idle();
        tokio::time::sleep(Duration::from_secs(5)).await;
    }
}

async fn bind(address: &str, option: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => {
            anyhow!("{address} is taken by another program. Stop that one, or choose another port with {option}.")
        }
        _ => anyhow!("Tacit cannot listen on {address} ({error}). Give {option} an address such as 127.0.0.1:8080."),
    })
}
