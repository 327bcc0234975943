//! Compiles the browser apps to WebAssembly with a Cargo of their own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";

/// Builds `apps` in `target_dir` and gives each one's module. `.cargo/config.toml` turns SIMD on.
pub fn apps<'a>(
    workspace: &Path,
    target_dir: &Path,
    apps: &[&'a str],
    release: bool,
) -> Result<Vec<(&'a str, PathBuf)>> {
    if apps.is_empty() {
        return Ok(Vec::new());
    }
    let profile = if release { "web" } else { "web-dev" };
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(workspace).stdout(io::stderr());
    cargo.args(["build", "--message-format", "short", "--target", TARGET, "--profile", profile]);
    cargo.arg("--target-dir").arg(target_dir);
    // Naming every package keeps the libraries' features the same whichever apps are built.
    cargo.args(crate::APPS.map(|app| format!("--package=tacit-{app}")));
    cargo.args(apps.iter().map(|app| format!("--bin=tacit-{app}")));
    // These are meant for the server's target.
    for inherited in ["CARGO_ENCODED_RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "RUSTFLAGS"] {
        cargo.env_remove(inherited);
    }
    ensure!(
        cargo.status().context("cannot start Cargo")?.success(),
        "the browser apps did not build. If the errors above say that the `{TARGET}` target is \
         missing, run `rustup target add {TARGET}`, or build with `./dev`"
    );
    let built = target_dir.join(TARGET).join(profile);
    Ok(apps.iter().map(|&app| (app, built.join(format!("tacit-{app}.wasm")))).collect())
}
