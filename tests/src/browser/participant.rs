//! What a participant does, with a drawn face in front of the camera.

use anyhow::{Result, ensure};
use serde_json::json;
use tacit_gaze::geometry::{Screen, StimulusPoint};
use tacit_protocol::study::Text;
use tacit_sim::face::DrawnFace;

use super::Browser;

/// The face is drawn exactly for this many gaze points each way, and blended between them.
const POSES: u32 = 5;

impl Browser {
    /// Opens a page whose camera shows a drawn face in front of `screen`.
    pub async fn visit_with_face(&self, url: &str, screen: Screen) -> Result<()> {
        self.goto(url).await?;
        let face = DrawnFace::new(screen);
        let lines = || (0..POSES).map(|line| f64::from(line) / f64::from(POSES - 1));
        let pose = |x, y| face.ellipses(screen.rect().screen_from_stimulus(StimulusPoint { x, y }));
        let poses: Vec<Vec<_>> = lines().map(|y| lines().map(|x| pose(x, y)).collect()).collect();
        self.execute(include_str!("face.js"), vec![]).await?;
        let arguments = vec![json!(poses), json!(face.width), json!(face.height)];
        self.execute("drawnFace.install(...arguments)", arguments).await?;
        Ok(())
    }

    /// Where the face looks while there is no firefly and no target, in fractions of the screen.
    pub async fn look_at(&self, StimulusPoint { x, y }: StimulusPoint) -> Result<()> {
        self.execute("drawnFace.gaze = [...arguments]", vec![json!(x), json!(y)]).await?;
        Ok(())
    }

    pub async fn show_face(&self, present: bool) -> Result<()> {
        self.execute("drawnFace.present = arguments[0]", vec![json!(present)]).await?;
        Ok(())
    }

    /// Fails unless the drawn face's camera was on, and is now off.
    pub async fn expect_camera_off(&self) -> Result<()> {
        let states: Vec<String> = self.evaluate("drawnFace.tracks.map(t => t.readyState)").await?;
        ensure!(!states.is_empty() && states.iter().all(|it| it == "ended"), "cameras: {states:?}");
        Ok(())
    }

    /// Presses the button with a participant's text in English.
    pub async fn choose(&self, text: Text) -> Result<()> {
        self.press(text.english()).await
    }

    /// Waits for the first paragraph of a participant's text in English.
    pub async fn read(&self, text: Text) -> Result<()> {
        self.wait_for_text(text.english().lines().next().unwrap_or_default()).await
    }

    /// From the consent page into full screen.
    pub async fn begin_study(&self) -> Result<()> {
        self.choose(Text::ConsentAgree).await?;
        self.pass_camera_check().await
    }

    /// From the camera page into full screen.
    pub async fn pass_camera_check(&self) -> Result<()> {
        self.read(Text::EyesOwn).await?;
        self.choose(Text::Continue).await?;
        self.choose(Text::StartFullScreen).await
    }
}
