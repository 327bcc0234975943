//! Times the same things on small and on large input.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use reqwest::Method;
use serde::Serialize;
use tacit_gaze::statistics::median;
use tacit_tests::Api;

/// Each case's readings, on the small input and on the large.
#[derive(Default)]
pub struct Sizes(BTreeMap<String, [Vec<f64>; 2]>);

/// Medians.
#[derive(Serialize)]
pub struct Pair {
    pub small: f64,
    pub large: f64,
    pub growth: f64,
}

impl Sizes {
    pub fn note(&mut self, case: &str, size: usize, reading: f64) {
        self.0.entry(case.to_owned()).or_default()[size].push(reading);
    }

    /// Notes the milliseconds that `work` takes.
    pub async fn time<T>(
        &mut self,
        case: &str,
        size: usize,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let started = Instant::now();
        let value = work.await.map_err(|error| error.context(case.to_owned()))?;
        self.note(case, size, started.elapsed().as_secs_f64() * 1000.0);
        Ok(value)
    }

    /// Prints them as a table too.
    pub fn medians(self, title: &str) -> BTreeMap<String, Pair> {
        eprintln!("\n{title:60}{:>10}{:>10}{:>8}", "small", "large", "growth");
        let pair = |(case, readings): (String, [Vec<f64>; 2])| {
            let [small, large] = readings.map(|readings| median(readings).unwrap_or(f64::NAN));
            eprintln!("{case:60}{small:10.1}{large:10.1}{:8.1}", large / small);
            (case, Pair { small, large, growth: large / small })
        };
        self.0.into_iter().map(pair).collect()
    }
}

/// Reads the answer at a path of the server to its end.
pub async fn fetch(api: &Api, path: &str) -> Result<()> {
    let mut response = api.raw(Method::GET, path).send().await?.error_for_status()?;
    while response.chunk().await?.is_some() {}
    Ok(())
}

/// Runs a command that takes a path last, and gives its peak memory in megabytes.
pub async fn run(mut command: Command, path: &Path) -> Result<f64> {
    let mut process = command.arg(path).env("TACIT_LOG", "warn").stdout(Stdio::null()).spawn()?;
    let mut peak_mb = 0.0;
    while process.try_wait()?.is_none() {
        peak_mb = crate::peak_mb(process.id()).unwrap_or(peak_mb);
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    ensure!(process.wait()?.success(), "{command:?} failed");
    Ok(peak_mb)
}
