//! Every view, export and backup of the demo study with 20 sessions and with 1,000.
//!
//! The two are on two servers that are asked in turn, so that other load slows both alike.

mod lab;

use anyhow::Result;
use clap::Parser;
use serde_json::{Value, json};
use tacit_bench_system::sizes::{Sizes, fetch, run};
use tacit_demo::PARTICIPANTS;
use tacit_protocol::API;

use crate::lab::Lab;

/// These draw on all of the study's sessions.
const RESULTS: [&str; 12] = [
    "{study}/overview",
    "{study}/quality?limit=25&sort=measured_error",
    "{study}/quality?session={session_id}",
    "{study}/surfaces",
    "{study}/methods-paragraph",
    "{video}/heatmap",
    "{video}/heatmap?from_ms=4000&to_ms=6000",
    "{video}/area-results",
    "{video}/trials?limit=25",
    "{shop}/heatmap",
    "{shop}/elements",
    "{shop}/area-results",
];
const OTHERS: [&str; 24] = [
    "/studies",
    "{study}",
    "{study}/sessions?limit=6",
    "{study}/sessions?preview=true&limit=10",
    "{study}/subjects?external_id=someone",
    "{study}/stimuli",
    "{study}/revisions/1",
    "{study}/members",
    "{study}/audit",
    "{study}/jobs?limit=1",
    "{study}/analyses",
    "{study}/exclusion-rules",
    "{video}/areas",
    "{session}",
    "{session}/runs",
    "{session}/report",
    "{session}/learning-curve",
    "{session}/gaze",
    "{session}/timeline",
    "{session}/calibration",
    "{session}/calibrations",
    "{subject}",
    "{subject}/calibration",
    "{calibration}",
];

#[derive(Parser)]
struct Options {
    #[arg(long, default_value_t = 1000)]
    sessions: u64,
    /// How often each view is timed after each kind of change
    #[arg(long, default_value_t = 7)]
    repeats: usize,
}

struct Side {
    size: usize,
    lab: Lab,
    places: Vec<(String, String)>,
}

impl Side {
    async fn new(size: usize, lab: Lab, sessions: u64) -> Result<Self> {
        lab.recruit(PARTICIPANTS..sessions).await?;
        lab.server.sql("vacuum analyze")?;
        Ok(Self { size, places: lab.places().await?, lab })
    }

    fn path(&self, route: &str) -> String {
        let fill = |route: String, (name, place): &(String, String)| {
            route.replace(&format!("{{{name}}}"), place)
        };
        self.places.iter().fold(route.to_owned(), fill)
    }

    async fn get(&self, route: &str) -> Result<()> {
        fetch(&self.lab.api, &format!("{API}{}", self.path(route))).await
    }

    async fn time(&self, times: &mut Sizes, route: &str) -> Result<()> {
        times.time(route, self.size, self.get(route)).await
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let Options { sessions, repeats } = Options::parse();
    let [small, large] = Lab::pair().await?;
    let mut sides =
        [Side::new(0, small, PARTICIPANTS).await?, Side::new(1, large, sessions).await?];
    let [mut again, mut excluded, mut grown, mut first, mut other, mut memory] =
        std::array::from_fn(|_| Sizes::default());
    let turns = || sides.iter().cycle().take(2 * repeats);
    for route in RESULTS.into_iter().chain(OTHERS) {
        for side in (0..5).flat_map(|_| turns()) {
            side.get(route).await?;
            side.time(&mut again, route).await?;
        }
    }
    for route in RESULTS {
        for side in turns() {
            let api = &side.lab.api;
            let subject = side.lab.recruit(0..1).await?.concat();
            side.time(&mut grown, route).await?;
            let exclusion = side.path("{session}/exclusion");
            let exclude = json!({ "excluded": true });
            other.time("exclude a session", side.size, api.put::<()>(&exclusion, &exclude)).await?;
            side.time(&mut excluded, route).await?;
            api.delete(&exclusion).await?;
            other.time("erase a subject", side.size, api.delete(&subject)).await?;
            side.lab.settle().await?;
            side.get(route).await?;
        }
    }
    for side in &mut sides {
        for route in RESULTS {
            side.lab.server.process.stop()?;
            side.lab.server.start_again()?;
            side.get("{study}").await?;
            side.time(&mut first, route).await?;
        }
        whole_study(side, &mut other, &mut memory).await?;
    }
    let [again, excluded, grown] = [
        (again, "ms, unchanged"),
        (excluded, "ms after an exclusion"),
        (grown, "ms after a new session"),
    ]
    .map(|(times, title)| times.medians(title));
    let views = again.values().chain(excluded.values()).chain(grown.values());
    let figures = json!({
        "sessions": [PARTICIPANTS, sessions],
        "most_growth": views.map(|pair| pair.growth).fold(0.0, f64::max),
        "unchanged_ms": again,
        "after_an_exclusion_ms": excluded,
        "after_a_new_session_ms": grown,
        "after_a_restart_ms": first.medians("ms after a restart"),
        "other_ms": other.medians("ms"),
        "peak_mb": memory.medians("peak MB"),
    });
    tacit_bench_science::write_result("views", &figures)
}

/// What has to touch every session. It ends with the study erased and restored.
async fn whole_study(side: &Side, times: &mut Sizes, memory: &mut Sizes) -> Result<()> {
    let (Lab { server, api, study, .. }, size) = (&side.lab, side.size);
    let (analyses, name) = (format!("{study}/analyses"), json!({ "name": "Frozen" }));
    times.time("freeze an analysis", size, api.post::<Value>(&analyses, &name)).await?;
    let (areas, results) = (side.path("{video}/areas"), "{video}/area-results");
    side.get(results).await?;
    api.put::<Value>(&areas, &json!({ "areas": tacit_demo::areas("picture") })).await?;
    times.time("area results after editing the areas", size, side.get(results)).await?;
    side.time(times, "{study}/export").await?;
    memory.note(
        "the server, after that export",
        size,
        tacit_bench_system::peak_mb(server.process.id())?,
    );

    let folder = tempfile::tempdir()?;
    for (words, file) in [
        ("export demo --format csv --out", "csv"),
        ("export demo --format parquet --out", "parquet"),
        ("export demo --format bids --out", "bids"),
        ("backup --study demo --out", "study.tar"),
        ("restore", "study.tar"),
    ] {
        if words == "restore" {
            times.time("erase the study", size, api.delete(study)).await?;
        }
        let command = server.command(&words.split(' ').collect::<Vec<_>>())?;
        let peak_mb = times.time(words, size, run(command, &folder.path().join(file))).await?;
        memory.note(words, size, peak_mb);
    }
    Ok(())
}
