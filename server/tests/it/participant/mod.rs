//! The participant's app in real browsers, whose camera films a drawn face.

mod calibration;
mod interruptions;
mod live_site;
mod obstacles;
mod rooms;
mod timing;
mod trials;
mod whole_study;
mod withdrawal;

use anyhow::{Context, Result, ensure};
use tacit_gaze::geometry::Screen;
use tacit_protocol::calibration::SessionGaze;
use tacit_protocol::session::Session;
use tacit_protocol::study::{
    AnswerFormat, Design, Presentation, Question, Step, StepKind, Study, Text,
};
use tacit_protocol::timeline::Timeline;
use tacit_tests::browser::{Browser, Options};
use tacit_tests::{Api, Server, drawn};

const DIAGONAL_IN: f64 = 15.6;
const CARD_MM: f64 = 85.6;

/// A browser, and a study for it to take.
struct Lab {
    browser: Browser,
    screen: Screen,
    api: Api,
    study: Study,
}

/// What the server holds of one session.
struct Stored {
    session: Session,
    timeline: Timeline,
    gaze: SessionGaze,
}

impl Lab {
    async fn new() -> Result<Self> {
        Self::on(Server::shared()?, &Options::default()).await
    }

    async fn on(server: &Server, options: &Options) -> Result<Self> {
        Self::with(Browser::start(options).await?, server, options).await
    }

    async fn with(browser: Browser, server: &Server, options: &Options) -> Result<Self> {
        let (screen, api) = (screen(options), server.api());
        Ok(Self { browser, screen, study: api.create_study("In a browser").await?, api })
    }

    async fn publish(&mut self, design: Design) -> Result<()> {
        self.study = self.api.open_study(&self.study, design).await?;
        Ok(())
    }

    fn link(&self, query: &str) -> String {
        format!("{}{}{query}", self.api.url, self.study.summary.link)
    }

    async fn visit(&self, query: &str) -> Result<()> {
        self.browser.visit_with_face(&self.link(query), self.screen).await
    }

    /// Publishes steps with no measuring of the screen, and goes to the first of them.
    async fn begin(&mut self, steps: Vec<Step>) -> Result<()> {
        self.publish(unmeasured(steps)).await?;
        self.visit("").await?;
        self.browser.begin_study().await
    }

    async fn give_diagonal(&self) -> Result<()> {
        self.browser.choose(Text::NoCard).await?;
        self.browser.fill("input[inputmode]", &DIAGONAL_IN.to_string()).await?;
        self.browser.choose(Text::Continue).await
    }

    async fn match_card(&self) -> Result<()> {
        let slider = self.browser.wait_for("input[type=range]").await?.to_json()?;
        let slide =
            "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))";
        self.browser.execute(slide, [slider, (CARD_MM / self.screen.width_mm).into()]).await?;
        let drawn_px = self.browser.wait_for(".bank-card").await?.rect().await?.width;
        let drawn_mm = drawn_px * self.screen.width_mm / self.screen.width_px;
        ensure!((drawn_mm - CARD_MM).abs() < 0.5, "the card is drawn {drawn_mm} mm wide");
        self.browser.choose(Text::CardMatches).await
    }

    /// A square video of colour bars, which any screen letterboxes.
    async fn video(&self, seconds: u32) -> Result<StepKind> {
        let clip = drawn("clip.mp4", &format!("testsrc2=s=160x160:r=25:d={seconds}"), &[])?;
        let stimulus = self.api.upload(&self.study, "clip.mp4", clip).await?.id;
        Ok(StepKind::Video { stimulus, muted: false })
    }

    async fn picture(&self, duration_ms: u32) -> Result<StepKind> {
        let picture = crate::fixtures::picture("teal")?;
        let stimulus = self.api.upload(&self.study, "picture.png", picture).await?.id;
        Ok(StepKind::Picture { stimulus, duration_ms })
    }

    async fn sessions(&self) -> Result<Vec<Session>> {
        self.api.list(&format!("/studies/{}/sessions", self.study.summary.id)).await
    }

    /// The study's only session, once it has ended and been calibrated.
    async fn stored(&self) -> Result<Stored> {
        let mut sessions = self.sessions().await?;
        let session = sessions.pop().context("there is no session")?;
        ensure!(sessions.is_empty(), "there are several sessions");
        self.api.final_calibration(session.id).await?;
        let timeline = self.api.get(&format!("/sessions/{}/timeline", session.id)).await?;
        let gaze = self.api.get(&format!("/sessions/{}/gaze", session.id)).await?;
        Ok(Stored { session, timeline, gaze })
    }

    async fn leave_full_screen(&self) -> Result<()> {
        self.browser.evaluate::<()>("document.exitFullscreen()").await?;
        self.browser.read(Text::PausedTitle).await
    }

    /// The time on the clock of the session's first run.
    async fn now_ms(&self) -> Result<f64> {
        self.browser.evaluate("performance.now()").await
    }
}

fn screen(options: &Options) -> Screen {
    let (width, height) = (f64::from(options.size.0), f64::from(options.size.1));
    let mm_per_px = DIAGONAL_IN * 25.4 / width.hypot(height);
    Screen::new(width, height, width * mm_per_px, height * mm_per_px)
}

fn unmeasured(steps: Vec<Step>) -> Design {
    let presentation = Presentation { measure_screen: false, ..Presentation::default() };
    Design { steps, presentation, ..Design::default() }
}

fn page(title: &str) -> StepKind {
    StepKind::Instructions { title: title.to_owned(), text: "Please read on.".to_owned() }
}

fn question(prompt: &str, format: AnswerFormat) -> StepKind {
    StepKind::Question(Question { prompt: prompt.to_owned(), format, required: true })
}
