//! A real browser, driven as a person would use it. Every action waits until it is possible.

mod launch;
mod participant;

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use thirtyfour::WebDriver;
pub use thirtyfour::{By, Key, WebElement};
use tokio::process::Child;
use tokio::sync::{Mutex, MutexGuard};

pub use launch::{Engine, Options};

/// How long anything may take on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(120);
const DOWNLOADS: &str = "downloads";

/// Browsers take turns, since one of them can use a small machine up.
static TURN: Mutex<()> = Mutex::const_new(());

/// Dereferences to the [`WebDriver`]. The browser closes when this is dropped.
pub struct Browser {
    driver: WebDriver,
    process: Child,
    scratch: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Deref for Browser {
    type Target = WebDriver;

    fn deref(&self) -> &WebDriver {
        &self.driver
    }
}

impl Browser {
    pub async fn chromium() -> Result<Self> {
        Self::start(&Options::default()).await
    }

    /// Waits until this process has no other browser open.
    pub async fn start(options: &Options) -> Result<Self> {
        let turn = TURN.lock().await;
        let scratch = tempfile::tempdir()?;
        let (process, driver) = launch::launch(options, scratch.path()).await?;
        Ok(Self { driver, process, scratch, _turn: turn })
    }

    /// The process from which all of the browser's descend.
    pub fn driver_pid(&self) -> Option<u32> {
        self.process.id()
    }

    /// Where Chromium saves downloads.
    pub fn downloads(&self) -> PathBuf {
        self.scratch.path().join(DOWNLOADS)
    }

    /// Repeats `attempt` until it succeeds. Failing that, reports the page's text and errors and
    /// saves the screenshot `failure`.
    pub async fn until<T, F>(&self, what: &str, mut attempt: impl FnMut() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let start = Instant::now();
        let error = loop {
            match attempt().await {
                Ok(value) => return Ok(value),
                Err(error) if start.elapsed() > PATIENCE => break error,
                Err(_) => tokio::time::sleep(Duration::from_millis(150)).await,
            }
        };
        let (text, errors) = (self.text().await.ok(), self.errors().await.ok());
        self.shoot("failure").await.ok();
        Err(error.context(format!("waited in vain for {what}\npage: {text:?}\nerrors: {errors:?}")))
    }

    /// The first visible element that matches a CSS selector.
    pub async fn wait_for(&self, selector: &str) -> Result<WebElement> {
        self.until(selector, || self.visible(By::Css(selector))).await
    }

    pub async fn wait_for_text(&self, text: &str) -> Result<()> {
        self.until(text, || async {
            ensure!(self.text().await?.contains(text), "the page does not say it");
            Ok(())
        })
        .await
    }

    /// Clicks the first visible element that matches a CSS selector, once it is enabled.
    pub async fn click(&self, selector: &str) -> Result<()> {
        self.until(selector, || self.try_click(By::Css(selector))).await
    }

    /// Clicks the button, link, label or summary with exactly this text or `aria-label`.
    pub async fn press(&self, label: &str) -> Result<()> {
        let path = format!(
            "//*[self::button or self::a or self::label or self::summary]\
             [normalize-space()=\"{label}\" or @aria-label=\"{label}\"]"
        );
        self.until(label, || self.try_click(By::XPath(path.as_str()))).await
    }

    /// Replaces the text of the field that matches a CSS selector.
    pub async fn fill(&self, selector: &str, text: &str) -> Result<()> {
        let field = self.wait_for(selector).await?;
        field.clear().await?;
        Ok(field.send_keys(text).await?)
    }

    /// All of the page's visible text.
    pub async fn text(&self) -> Result<String> {
        self.evaluate("document.body.innerText").await
    }

    /// The value of a JavaScript expression, awaited if it is a promise.
    pub async fn evaluate<T: DeserializeOwned>(&self, expression: &str) -> Result<T> {
        Ok(self.execute(format!("return ({expression});"), vec![]).await?.convert()?)
    }

    /// Chromium's console errors since the last call: panics, failed requests, policy violations.
    pub async fn errors(&self) -> Result<Vec<String>> {
        let log = self.browser_log().await?.into_iter();
        Ok(log.filter(|entry| entry.level == "SEVERE").map(|entry| entry.message).collect())
    }

    /// Saves a screenshot as `target/screenshots/NAME.png`.
    pub async fn shoot(&self, name: &str) -> Result<PathBuf> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("target/screenshots");
        std::fs::create_dir_all(&folder)?;
        let path = folder.join(format!("{name}.png"));
        self.screenshot(&path).await?;
        Ok(path)
    }

    async fn visible(&self, by: By) -> Result<WebElement> {
        let mut found = None;
        for element in self.find_all(by).await? {
            if element.is_displayed().await? {
                found = Some(element);
                break;
            }
        }
        found.context("no such element is visible")
    }

    async fn try_click(&self, by: By) -> Result<()> {
        let element = self.visible(by).await?;
        ensure!(element.is_enabled().await?, "it is disabled");
        Ok(element.click().await?)
    }
}
