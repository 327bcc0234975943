//! A dot that follows the participant's gaze, by their own calibration. Nothing is sent.

use futures::FutureExt;
use leptos::prelude::*;
use tacit_gaze::Calibration;
use tacit_gaze::calibration::State;
use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::study::Text;
use web_sys::HtmlElement;

use crate::browser::{self, Sleep, first};
use crate::camera::{Camera, Equipment};
use crate::storage::Credentials;
use crate::texts::say;
use crate::trouble::Trouble;
use crate::ui::{self, Layer};
use crate::{api, own_gaze};

/// The dot covers two thirds of the way to a new gaze point in this time.
const SMOOTHING_MS: f64 = 130.0;

pub async fn show(credentials: &Credentials, equipment: &Equipment) {
    browser::enter_full_screen().await;
    let dot: HtmlElement = browser::element("div", "placed gaze-dot");
    dot.set_hidden(true);
    let _scene = ui::scene("dusk", &dot);
    let status = ArcRwSignal::new(Text::LiveGazeWaiting);
    let shown = status.clone();
    let mut bar = Layer::Page.ask(move |reply| {
        view! {
            <div class="live-gaze">
                <p role="status">{move || say(shown.get())}</p>
                {reply.button("", Text::Back, ())}
            </div>
        }
        .into_any()
    });
    let follow = async {
        let calibration = calibration(credentials).await?;
        let camera = equipment.open().await?;
        status.set(Text::LiveGazeBody);
        Err::<(), _>(first(follow(&camera, &calibration, &dot), camera.failure()).await)
    };
    let explain = follow.then(|result| {
        result.unwrap_or_else(|trouble: Trouble| status.set(trouble.text));
        futures::future::pending()
    });
    first(bar.answer(), explain).await;
    browser::leave_full_screen();
}

async fn calibration(credentials: &Credentials) -> Result<Calibration, Trouble> {
    loop {
        let document = api::calibration(credentials).await?;
        match document.calibration.state {
            State::Ready => return Ok(document.calibration),
            State::Failed => return Err(Text::LiveGazeFailed.into()),
            State::Collecting => Sleep::new(1_500).await,
        }
    }
}

async fn follow<T>(camera: &Camera, calibration: &Calibration, dot: &HtmlElement) -> T {
    let (mut shown, mut shown_ms) = (StimulusPoint::new(0.5, 0.5), 0.0);
    let mut samples = camera.samples();
    loop {
        let sample = samples.next().await.sample;
        let Some(point) = own_gaze::point(calibration, &sample) else { continue };
        let step = 1.0 - ((shown_ms - sample.time_ms) / SMOOTHING_MS).exp();
        let towards = |from: f64, to: f64| from + (to.clamp(0.0, 1.0) - from) * step;
        shown = StimulusPoint::new(towards(shown.x, point.x), towards(shown.y, point.y));
        shown_ms = sample.time_ms;
        browser::place(dot, browser::viewport().screen_from_stimulus(shown));
        dot.set_hidden(false);
    }
}
