//! Builds the browser apps into a folder of files that `src/assets.rs` serves under `/app/`.
//!
//! `TACIT_WEB_APPS=participant,worker` builds only those apps, and an empty value none.
//!
//! A release build embeds the folder. A development build reads it at each request, and leaves a
//! copy of this program in `target/web/rebuild`, which brings the apps up to date under a running
//! server.

#[path = "build/bundle.rs"]
mod bundle;
#[path = "build/compile.rs"]
mod compile;
#[path = "build/script.rs"]
mod script;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use bundle::Bundle;

/// The folders of `web/` that hold a program, each in a package named `tacit-FOLDER`.
const APPS: [&str; 4] = ["dashboard", "module", "participant", "worker"];

fn main() -> Result<()> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no workspace")?;
    let release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    let out_dir = env::var_os("OUT_DIR").map(PathBuf::from);
    // `OUT_DIR` changes with the set of packages built; these folders outlive it.
    let folder = match out_dir.as_deref().and_then(|out_dir| out_dir.ancestors().nth(3)) {
        Some(profile_dir) if release => profile_dir.join("web"),
        _ => workspace.join("target/web"),
    };
    let bundle = Bundle::open(&folder, release)?;
    let apps = chosen_apps()?;

    if out_dir.is_some() {
        println!("cargo::rustc-env=TACIT_WEB_FILES={}", bundle.files().display());
        println!("cargo::rerun-if-env-changed=TACIT_WEB_APPS");
        if cfg!(clippy) {
            return Ok(());
        }
        if !apps.is_empty() {
            for input in ["Cargo.lock", "Cargo.toml", "crates", "web"] {
                println!("cargo::rerun-if-changed={}", workspace.join(input).display());
            }
        }
        if !release {
            fs::copy(env::current_exe()?, folder.join("rebuild"))?;
        }
    }

    for package in fs::read_dir(workspace.join("web"))? {
        bundle.add_static_files(&package?.path())?;
    }
    bundle.add_bytes("site/observer.js", script::join(&workspace.join("web/site/observer"))?)?;
    for (app, wasm) in compile::apps(workspace, &folder, &apps, release)? {
        bundle.add_program(app, &wasm).with_context(|| format!("cannot bind the {app} app"))?;
    }
    Ok(())
}

fn chosen_apps() -> Result<Vec<&'static str>> {
    let Ok(list) = env::var("TACIT_WEB_APPS") else { return Ok(APPS.to_vec()) };
    let names: Vec<_> = list.split(',').filter(|name| !name.is_empty()).collect();
    ensure!(
        names.iter().all(|name| APPS.contains(name)),
        "TACIT_WEB_APPS is `{list}`, but the apps are {}",
        APPS.join(",")
    );
    Ok(APPS.into_iter().filter(|app| names.contains(app)).collect())
}
