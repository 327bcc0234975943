//! The dashboard in Chromium, used by its labels as an administrator would.

mod accounts;
mod analysis;
pub mod builder;
mod filter;
mod keyframes;
mod polygon;
mod results;
mod stimulus;
pub mod trials;

use std::ops::Deref;

use anyhow::{Context, Result, ensure};
use tacit_gaze::Method;
use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::viewing::StimulusFixation;
use tacit_protocol::event::{EventKind, TargetPurpose};
use tacit_protocol::study::{Design, Step, StepKind, Study, TargetPattern};
use tacit_tests::browser::{Browser, By, Key, WebElement};
use tacit_tests::{Api, PASSWORD, Server, Take};
use tempfile::TempDir;

use crate::fixtures::{adjust, picture};

/// How long [`poster_study`] shows its picture.
const POSTER_MS: u32 = 2_000;

/// A study that is quick to take: nine targets to calibrate on, then one picture.
async fn poster_study(api: &Api, conditions: &[&str]) -> Result<Study> {
    let study = api.create_study("Poster").await?;
    let stimulus = api.upload(&study, "poster.png", picture("gray")?).await?.id;
    let steps = vec![
        Step::new("targets", StepKind::Calibration { pattern: TargetPattern::Nine }),
        Step::new("poster", StepKind::Picture { stimulus, duration_ms: POSTER_MS }),
    ];
    let conditions = conditions.iter().map(|name| name.to_string()).collect();
    let study = api.open_study(&study, Design { steps, conditions, ..Design::default() }).await?;
    adjust(api, &study, |settings| settings.method = Method::Explicit).await
}

/// Somebody takes [`poster_study`], and fixates one point of the picture for `duration_ms`.
/// If that is less than it is to show, they leave then.
async fn view_poster(
    api: &Api,
    study: &Study,
    seed: u64,
    point: StimulusPoint,
    duration_ms: u32,
) -> Result<()> {
    let (mut take, duration_ms) = (Take::new(seed), f64::from(duration_ms));
    take.targets("targets", TargetPurpose::Calibration, &TargetPattern::Nine.points());
    let fixation = StimulusFixation { viewer: 0, start_ms: 0.0, duration_ms, point };
    take.watch("poster", |path| path.replay(&[fixation], path.screen.rect(), duration_ms));
    if duration_ms < POSTER_MS.into() {
        take.events.retain(|event| event.kind != EventKind::StepEnded { step: "poster".into() });
    }
    take.perform(api, &api.join(study, &[]).await?).await.map(drop)
}

pub struct Dashboard {
    pub browser: Browser,
    url: String,
    files: TempDir,
}

impl Deref for Dashboard {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}

impl Dashboard {
    async fn of(server: &Server) -> Result<Self> {
        Self::with(Browser::chromium().await?, server)
    }

    pub fn with(browser: Browser, server: &Server) -> Result<Self> {
        Ok(Self { browser, url: server.url.clone(), files: tempfile::tempdir()? })
    }

    pub async fn sign_in(&self, email: &str) -> Result<()> {
        self.visit("/").await?;
        self.sign_in_here(email).await
    }

    /// Without loading the page afresh.
    async fn sign_in_here(&self, email: &str) -> Result<()> {
        self.enter("Email", email).await?;
        self.enter("Password", PASSWORD).await?;
        self.press("Sign in").await?;
        self.wait_for_text("Sign out").await
    }

    pub async fn visit(&self, path: &str) -> Result<()> {
        Ok(self.goto(format!("{}{path}", self.url)).await?)
    }

    /// The first match of an XPath step, within the dialog if one is open.
    async fn reachable(&self, step: &str) -> Result<WebElement> {
        let path = format!("(//dialog[div/h2] | //main[not(//dialog/div/h2)])//{step}");
        Ok(self.find(By::XPath(path)).await?)
    }

    async fn control(&self, label: &str) -> Result<WebElement> {
        let tags = "self::input or self::textarea or self::select";
        self.reachable(&format!("label[.//span[.=\"{label}\"]]//*[{tags}]")).await
    }

    /// Types over a field's text, and leaves the field.
    async fn enter(&self, label: &str, text: &str) -> Result<()> {
        self.until(label, || async {
            let field = self.control(label).await?;
            field.send_keys(Key::Control + "a").await?;
            Ok(field.send_keys(format!("{text}{}", char::from(Key::Tab))).await?)
        })
        .await
    }

    async fn choose(&self, label: &str, option: &str) -> Result<()> {
        self.until(option, || async {
            let option = By::XPath(format!("option[starts-with(., \"{option}\")]"));
            Ok(self.control(label).await?.find(option).await?.click().await?)
        })
        .await
    }

    /// Waits until a field holds this text, or a select this option.
    async fn shows(&self, label: &str, expected: &str) -> Result<()> {
        const READ: &str = "return arguments[0].selectedOptions?.[0].text ?? arguments[0].value";
        self.until(expected, || async {
            let control = self.control(label).await?.to_json()?;
            let shown: String = self.execute(READ, [control]).await?.convert()?;
            ensure!(shown == expected, "it shows {shown}");
            Ok(())
        })
        .await
    }

    async fn tick(&self, label: &str) -> Result<()> {
        self.until(label, || async { self.hit(self.control(label).await?).await }).await
    }

    /// Presses a button or follows a link of the page, or of the dialog if one is open.
    pub async fn push(&self, label: &str) -> Result<()> {
        let step =
            format!("*[self::button or self::a or self::summary][normalize-space()=\"{label}\"]");
        self.until(label, || async { self.hit(self.reachable(&step).await?).await }).await
    }

    async fn push_in_row(&self, row: &str, label: &str) -> Result<()> {
        let step = format!("tr[contains(., \"{row}\")]//button[.=\"{label}\"]");
        self.until(label, || async { self.hit(self.reachable(&step).await?).await }).await
    }

    /// Presses the button that sends a dialog off, and waits until that has closed.
    async fn confirm(&self, label: &str) -> Result<()> {
        self.wait_for("dialog[open]").await?;
        self.push(label).await?;
        self.holds("!document.querySelector('dialog').open").await
    }

    async fn hit(&self, element: WebElement) -> Result<()> {
        ensure!(element.is_enabled().await?, "it is disabled");
        // At the window's edge it could lie under the bar with the Save button.
        self.execute("arguments[0].scrollIntoView({ block: 'center' })", [element.to_json()?])
            .await?;
        Ok(element.click().await?)
    }

    async fn upload(&self, label: &str, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.files.path().join(name);
        std::fs::write(&path, bytes)?;
        let input = self.until(label, || self.control(label)).await?;
        Ok(input.send_keys(path.display().to_string()).await?)
    }

    /// The text that the open dialog offers for copying.
    async fn offered(&self) -> Result<String> {
        self.wait_for("dialog .copyable input").await?.value().await?.context("it is empty")
    }

    /// Waits until a JavaScript expression is true.
    async fn holds(&self, expression: &str) -> Result<()> {
        self.until(expression, || async {
            ensure!(self.evaluate::<bool>(expression).await?, "it is false");
            Ok(())
        })
        .await
    }

    async fn save(&self) -> Result<()> {
        self.push("Save").await?;
        self.holds("!document.querySelector('.savebar')").await
    }

    /// Fails on a panic or a breach of the content security policy. Refused requests are expected.
    async fn finish(&self) -> Result<()> {
        let mut errors = self.errors().await?;
        errors.retain(|error| !error.contains("responded with a status of 4"));
        ensure!(errors.is_empty(), "the console has errors: {errors:#?}");
        Ok(())
    }
}
