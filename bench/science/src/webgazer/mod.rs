//! WebGazer, the peer, fetched from npm and run in Chromium.

mod accuracy;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::routing::get;
use tacit_tests::loopback::{self, typed};

pub use accuracy::{Accuracy, accuracy};

pub const VERSION: &str = "3.5.3";

/// WebGazer needs WebGL, which Chromium does not emulate unasked.
pub const SOFTWARE_WEBGL: &str = "--enable-unsafe-swiftshader";

/// The folder that a site would serve, downloaded on first need.
fn files() -> Result<PathBuf> {
    let folder = Path::new("target/bench").join(format!("webgazer-{VERSION}"));
    if !folder.exists() {
        std::fs::create_dir_all("target/bench")?;
        let scratch = tempfile::tempdir_in("target/bench")?;
        let (package, archive) = (format!("webgazer@{VERSION}"), format!("webgazer-{VERSION}.tgz"));
        for (program, arguments) in
            [("npm", &["pack", "--silent", &package][..]), ("tar", &["xzf", &archive])]
        {
            let output = Command::new(program).args(arguments).current_dir(&scratch).output();
            let output = output.with_context(|| format!("WebGazer is fetched with {program}"))?;
            ensure!(output.status.success(), "{program} failed to fetch WebGazer");
        }
        std::fs::rename(scratch.path().join("package/dist"), &folder)?;
    }
    Ok(folder)
}

/// Serves WebGazer's files, and at `/` a page that has loaded it.
pub fn site() -> Result<Router> {
    let page =
        async || typed("page.html", "<!doctype html><script src=webgazer.js></script><body>");
    Ok(loopback::folder(files()?).route("/", get(page)))
}
