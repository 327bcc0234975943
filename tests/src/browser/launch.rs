//! Starts a headless browser and its driver.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tacit_media::programs;
use thirtyfour::{Capabilities, WebDriver};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Chromium,
    Firefox,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub engine: Engine,
    /// The size of the screen, and of the window, in CSS pixels.
    pub size: (u32, u32),
    /// Device pixels to a CSS pixel.
    pub pixel_ratio: f64,
    /// Further command-line arguments for the browser.
    pub arguments: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { engine: Engine::Chromium, size: (1280, 800), pixel_ratio: 1.0, arguments: vec![] }
    }
}

/// Starts the driver, which is killed when its [`Child`] is dropped, and a browser that keeps
/// its files in `scratch`.
pub(super) async fn launch(options: &Options, scratch: &Path) -> Result<(Child, WebDriver)> {
    let (driver, announcement, capabilities) = match options.engine {
        Engine::Chromium => ("chromedriver", "successfully on port ", chromium(options, scratch)?),
        Engine::Firefox => ("geckodriver", "Listening on 127.0.0.1:", firefox(options)?),
    };
    let mut process = Command::new(program(&[driver])?)
        .arg("--port=0")
        .env("TMPDIR", scratch)
        .env("MOZ_HEADLESS_WIDTH", options.size.0.to_string())
        .env("MOZ_HEADLESS_HEIGHT", options.size.1.to_string())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()?;
    let mut lines = BufReader::new(process.stdout.take().context("no output")?).lines();
    let port = loop {
        let Some(line) = lines.next_line().await? else { bail!("{driver} stopped at once") };
        if let Some((_, port)) = line.split_once(announcement) {
            break port.trim_end_matches('.').to_owned();
        }
    };
    tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
    let capabilities =
        Capabilities::from(serde_json::from_value::<serde_json::Map<_, _>>(capabilities)?);
    // A dropped driver quits while its runtime is blocked, where no pooled connection would work.
    let client = reqwest::Client::builder().pool_max_idle_per_host(0).no_proxy().tls_certs_only([]);
    let client = client.timeout(super::PATIENCE).build()?;
    let driver = WebDriver::builder(format!("http://127.0.0.1:{port}"), capabilities);
    Ok((process, driver.client(client).await?))
}

fn program(names: &[&str]) -> Result<PathBuf> {
    let found = names.iter().find_map(|name| programs::find(name));
    found.with_context(|| format!("browser tests need {} on PATH", names.join(" or ")))
}

fn chromium(options: &Options, scratch: &Path) -> Result<Value> {
    let Options { size: (width, height), pixel_ratio, .. } = *options;
    let (device_width, device_height) =
        (f64::from(width) * pixel_ratio, f64::from(height) * pixel_ratio);
    let mut arguments = vec![
        format!("--user-data-dir={}", scratch.join("profile").display()),
        format!("--window-size={width},{height}"),
        format!("--screen-info={{{device_width}x{device_height} devicePixelRatio={pixel_ratio}}}"),
    ];
    arguments.extend(
        [
            "--headless",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-dev-shm-usage",
            "--disable-gpu",
            "--disable-infobars",
            "--disable-quic",
            "--disable-sync",
            "--mute-audio",
            "--no-first-run",
            // The browser then ends with its driver.
            "--remote-debugging-pipe",
        ]
        .map(String::from),
    );
    if rustix::process::geteuid().is_root() {
        arguments.push("--no-sandbox".into());
    }
    arguments.extend(options.arguments.iter().cloned());
    let binary = program(&["chromium", "chromium-browser", "google-chrome"])?;
    Ok(json!({
        "browserName": "chrome",
        "goog:loggingPrefs": { "browser": "ALL" },
        "goog:chromeOptions": {
            "binary": binary,
            "args": arguments,
            "prefs": { "download.default_directory": scratch.join(super::DOWNLOADS) },
        },
    }))
}

fn firefox(options: &Options) -> Result<Value> {
    let arguments = [vec!["-headless".to_owned()], options.arguments.clone()].concat();
    Ok(json!({
        "browserName": "firefox",
        "moz:firefoxOptions": {
            "binary": program(&["firefox-esr", "firefox"])?.canonicalize()?,
            "args": arguments,
            "prefs": { "layout.css.devPixelsPerPx": options.pixel_ratio.to_string() },
        },
    }))
}
