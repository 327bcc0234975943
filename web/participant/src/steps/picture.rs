//! A picture, for a set time.

use tacit_protocol::event::EventKind;
use tacit_protocol::stimulus::Media;
use tacit_protocol::study::Text;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlImageElement;

use super::playhead::Playhead;
use super::{Ended, letterboxed};
use crate::browser::{self, FRAME_MS};
use crate::presenter::{Act, Presenter, Stop};
use crate::ui;

pub async fn run(presenter: &Presenter, media: &Media, duration_ms: f64) -> Ended {
    let image: HtmlImageElement = browser::element("img", "stimulus");
    image.set_hidden(true);
    image.set_draggable(false);
    image.set_src(&media.url);
    let _scene = ui::scene("neutral", &image);
    // Decoding first lets it appear in the very frame that is recorded.
    JsFuture::from(image.decode()).await.map_err(|_| Stop::Trouble(Text::MediaFailed.into()))?;
    presenter.play(&mut Picture { image, media, duration_ms, playhead: Playhead::default() }).await
}

struct Picture<'a> {
    image: HtmlImageElement,
    media: &'a Media,
    duration_ms: f64,
    playhead: Playhead,
}

impl Act for Picture<'_> {
    type Output = f64;

    async fn play(&mut self, presenter: &Presenter) -> Ended {
        loop {
            let time_ms = browser::next_frame().await;
            if let Some(media_ms) = self.playhead.start(time_ms) {
                self.image.set_hidden(false);
                presenter.record(
                    time_ms,
                    EventKind::Showing { media_ms, rect: letterboxed(self.media) },
                );
            } else if self.playhead.at(time_ms) >= self.duration_ms - FRAME_MS / 2.0 {
                return Ok(time_ms);
            }
        }
    }

    fn pause(&mut self, time_ms: f64) {
        self.image.set_hidden(true);
        self.playhead.pause(time_ms);
    }
}
