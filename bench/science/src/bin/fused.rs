//! How long `fused` takes on one thread, for simulated sessions at 30 Hz.

use std::time::Instant;

use anyhow::ensure;
use serde_json::json;
use tacit_bench_science::session::{Session, fit};
use tacit_gaze::{Method, warmup};
use tacit_sim::WebcamSubject;

fn seconds(minutes: f64, cohort: bool) -> anyhow::Result<f64> {
    let session =
        Session::new(1).warmup(0.7).video(60.0 * minutes - warmup::DURATION_MS / 1000.0, cohort);
    let mut viewing = session.viewing(&WebcamSubject::new(1).record(&session.path));
    viewing.stimuli[1].cohort = std::mem::take(&mut viewing.stimuli[1].reference);
    (0..3).try_fold(f64::MAX, |least, _| {
        let start = Instant::now();
        ensure!(fit(Method::Fused, &viewing).reason.is_none(), "the fit failed");
        Ok(least.min(start.elapsed().as_secs_f64()))
    })
}

fn main() -> anyhow::Result<()> {
    let [short_s, long_s, cohort_s] =
        [seconds(3.0, false)?, seconds(30.0, false)?, seconds(3.0, true)?];
    let result = json!({
        "ratio": 180.0 / short_s,
        "three_minutes_s": short_s,
        "thirty_minutes_s": long_s,
        "three_minutes_with_cohort_s": cohort_s,
    });
    println!("{result:#}");
    tacit_bench_science::write_result("fused", &result)
}
