//! The bytes that a browser fetches before tracking starts, for a Tacit study and for WebGazer.

use std::collections::BTreeMap;
use std::io::Read;

use anyhow::Result;
use flate2::Compression;
use flate2::read::GzEncoder;
use serde_json::json;
use tacit_bench_science::webgazer;
use tacit_bench_system::webcam::Participant;
use tacit_bench_system::{peer, report};
use tacit_protocol::study::StepKind;
use tacit_tests::browser::Browser;
use tacit_tests::loopback::Loopback;
use tacit_tests::{Api, Server};

/// A page is not told what its worker fetches.
const WORKER_FILES: [&str; 3] =
    ["/app/worker/start.js", "/app/worker/app.js", "/app/worker/app_bg.wasm"];

#[tokio::main]
async fn main() -> Result<()> {
    let (server, site) =
        (Server::start(&["--no-sample"])?, Loopback::start(webgazer::site()?).await?);
    let scratch = tempfile::tempdir()?;
    let participant =
        Participant::filmed_in(&peer::clip(None, (640, 480), scratch.path())?).await?;

    let study = server.api().create_study("Download").await?;
    participant.begin(&server.api(), &study, vec![StepKind::Warmup]).await?;
    let ours = fetched(&participant.browser, &server.url, &WORKER_FILES).await?;
    peer::time(&participant.browser, &site.url("/"), "peer(640, 480, 1000)").await?;
    let theirs = fetched(&participant.browser, &site.url(""), &[]).await?;

    let [our_bytes, their_bytes] = [&ours, &theirs].map(|files| files.values().sum::<usize>());
    let figures = json!({
        "ratio": their_bytes as f64 / our_bytes as f64,
        "tacit": { "gzipped_bytes": our_bytes, "files": ours },
        "webgazer": { "gzipped_bytes": their_bytes, "files": theirs },
    });
    report("download", &figures)
}

/// Each file that the open page has fetched, and its size under `gzip -9`.
async fn fetched(
    browser: &Browser,
    origin: &str,
    more: &[&str],
) -> Result<BTreeMap<String, usize>> {
    let entries = "performance.getEntries().filter(each => each.responseStatus === 200)";
    let urls: Vec<String> = browser.evaluate(&format!("{entries}.map(each => each.name)")).await?;
    let paths = urls.iter().filter_map(|url| url.strip_prefix(origin)).chain(more.iter().copied());
    let (client, mut sizes) = (Api::new(origin), BTreeMap::new());
    for path in paths.filter(|path| !path.starts_with(tacit_protocol::API)) {
        let response = client.raw(Default::default(), path).send().await?.error_for_status()?;
        let bytes = response.bytes().await?;
        let size = GzEncoder::new(&*bytes, Compression::best()).read_to_end(&mut Vec::new())?;
        sizes.insert(path.to_owned(), size);
    }
    Ok(sizes)
}
