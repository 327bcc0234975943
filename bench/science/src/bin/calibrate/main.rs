//! `choi` on five minutes of samples, against the same steps in scikit-learn, one thread each.

use std::path::Path;
use std::time::Instant;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tacit_bench_science::python::Python;
use tacit_bench_science::write_result;
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::methods::choi::cells;
use tacit_gaze::methods::{Parameters, Settings};
use tacit_gaze::statistics::mean;
use tacit_gaze::viewing::Content;
use tacit_gaze::{Method, calibrate};
use tacit_sim::{LAPTOP, trajectory};

const WATCHED_MS: f64 = 300_000.0;
const RUNS: usize = 3;

#[derive(Deserialize)]
struct PeerFit {
    seconds: f64,
    clusters: usize,
    /// In fractions of the screen, for each sample.
    gaze: Vec<[f64; 2]>,
}

#[derive(Serialize)]
struct Side {
    seconds: f64,
    clusters: usize,
    error_deg: f64,
}

fn main() -> anyhow::Result<()> {
    let python = Python::with(&["scikit-learn==1.9.1"])?;
    let (recording, viewing) = trajectory(1, WATCHED_MS, 0.3);
    let settings = Settings::default();
    let timed = (0..RUNS).map(|_| {
        let started = Instant::now();
        let calibration = calibrate(Method::Choi, &viewing, &settings).calibration;
        (started.elapsed().as_secs_f64(), calibration)
    });
    let (seconds, calibration) = timed.min_by(|a, b| a.0.total_cmp(&b.0)).context("no run")?;
    let (Some(Parameters::GaussianProcess(model)), Content::Maps(maps)) =
        (&calibration.parameters, &viewing.stimuli[0].content)
    else {
        anyhow::bail!("choi failed: {:?}", calibration.message);
    };
    let error_deg = recording.error_deg(&calibration, 0.0..WATCHED_MS).context("no gaze")?;
    let ours = Side { seconds, clusters: model.clusters.len(), error_deg };

    let open: Vec<_> = (recording.during(0.0..WATCHED_MS))
        .filter_map(|(sample, truth)| Some((cells(sample.webcam()?), sample.time_ms, truth)))
        .collect();
    let frame = |time_ms| maps.frames().partition_point(|frame| frame.time_ms <= time_ms) - 1;
    let saliency: Vec<_> = maps.frames().iter().map(|frame| frame.saliency()).collect();
    let input = json!({
        "settings": settings.choi,
        "runs": RUNS,
        "cells": open.iter().map(|sample| sample.0).collect::<Vec<_>>(),
        "frames": open.iter().map(|sample| frame(sample.1)).collect::<Vec<_>>(),
        "columns": saliency[0].width(),
        "maps": saliency.iter().map(|map| map.values()).collect::<Vec<_>>(),
    });
    let peer: PeerFit =
        python.call(Path::new("bench/science/src/bin/calibrate/peer.py"), &input)?;
    let errors = peer.gaze.iter().zip(&open).map(|([x, y], (.., truth))| {
        let gaze = ScreenPx::new(x * LAPTOP.width_px, y * LAPTOP.height_px);
        LAPTOP.angle_deg(truth.eye, gaze, truth.gaze)
    });
    let theirs = Side { seconds: peer.seconds, clusters: peer.clusters, error_deg: mean(errors) };
    let ratio = theirs.seconds / ours.seconds;
    let result =
        json!({ "samples": open.len(), "ours": ours, "scikit_learn": theirs, "ratio": ratio });
    println!("{result:#}");
    write_result("calibrate", &result)
}
