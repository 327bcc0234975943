//! A video, with the time at which its frames reach the display.

use futures::StreamExt;
use futures::channel::mpsc;
use tacit_protocol::event::EventKind;
use tacit_protocol::stimulus::Media;
use tacit_protocol::study::Text;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DomException, HtmlVideoElement};

use super::{Ended, letterboxed};
use crate::browser::{self, Events, Sleep, first};
use crate::presenter::{Act, Presenter, Stop};
use crate::trouble::Trouble;
use crate::ui::{self, Layer};

/// How often a running video's time is recorded. Asking for each frame would cost a slow computer dear.
const REPORT_EVERY_MS: u32 = 200;

#[wasm_bindgen]
extern "C" {
    type FrameSource;
    #[wasm_bindgen(method, js_name = requestVideoFrameCallback)]
    fn on_next_frame(this: &FrameSource, callback: &JsValue);

    type PresentedFrame;
    #[wasm_bindgen(method, getter, js_name = mediaTime)]
    fn media_s(this: &PresentedFrame) -> f64;
    #[wasm_bindgen(method, getter, js_name = expectedDisplayTime)]
    fn display_ms(this: &PresentedFrame) -> f64;
}

pub async fn run(presenter: &Presenter, media: &Media, muted: bool) -> Ended {
    let element: HtmlVideoElement = browser::element("video", "stimulus");
    element.set_muted(muted);
    for attribute in ["playsinline", "disablepictureinpicture", "disableremoteplayback"] {
        element.set_attribute(attribute, "").ok();
    }
    element.set_src(&media.url);
    let _scene = ui::scene("black", &element);
    presenter.play(&mut Video { element, media }).await
}

struct Video<'a> {
    element: HtmlVideoElement,
    media: &'a Media,
}

impl Act for Video<'_> {
    type Output = f64;

    async fn play(&mut self, presenter: &Presenter) -> Ended {
        first(self.supervise(presenter), self.report_frames(presenter)).await
    }

    fn pause(&mut self, _: f64) {
        self.element.pause().ok();
    }
}

impl Video<'_> {
    /// Keeps it playing to its end, whatever a media key says.
    async fn supervise(&self, presenter: &Presenter) -> Ended {
        let mut events = Events::on(&self.element, &["ended", "error", "pause", "waiting"]);
        loop {
            if let Some(error) = self.element.error() {
                let detail = Some(error.message());
                return Err(Stop::Trouble(Trouble { text: Text::MediaFailed, detail }));
            } else if self.element.ended() {
                return Ok(browser::now_ms());
            } else if self.element.paused() && !self.start().await {
                // Sound needs a fresh click in some browsers.
                let mut click = Layer::Prompt.ask(|reply| {
                    let actions = vec![reply.button("primary", Text::Start, ())];
                    ui::message(Text::VideoTitle, Text::VideoBody, actions)
                });
                click.answer().await;
            } else {
                events.next().await;
                if !self.element.ended() {
                    presenter.record_now(EventKind::Paused);
                }
            }
        }
    }

    /// Whether the browser allowed it.
    async fn start(&self) -> bool {
        let Ok(started) = self.element.play() else { return false };
        let refusal = JsFuture::from(started).await.err();
        let name = refusal.and_then(|error| error.dyn_into::<DomException>().ok());
        name.is_none_or(|error| error.name() != "NotAllowedError")
    }

    async fn report_frames<T>(&self, presenter: &Presenter) -> T {
        let (sender, mut frames) = mpsc::channel(0);
        loop {
            let mut sender = sender.clone();
            let callback = Closure::once_into_js(move |_: f64, frame: PresentedFrame| {
                sender.try_send(frame).ok();
            });
            self.element.unchecked_ref::<FrameSource>().on_next_frame(&callback);
            let frame = frames.select_next_some().await;
            if !self.element.paused() {
                let (media_ms, rect) = (frame.media_s() * 1_000.0, letterboxed(self.media));
                presenter.record(frame.display_ms(), EventKind::Showing { media_ms, rect });
                Sleep::new(REPORT_EVERY_MS).await;
            }
        }
    }
}

impl Drop for Video<'_> {
    fn drop(&mut self) {
        free_decoder(&self.element);
    }
}

/// A page has only a few.
pub fn free_decoder(video: &HtmlVideoElement) {
    video.remove_attribute("src").ok();
    video.load();
}
