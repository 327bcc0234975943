//! The warm-up: a firefly on the path that the calibrator expects.

use tacit_gaze::warmup::DURATION_MS;
use tacit_protocol::event::EventKind;
use tacit_protocol::study::Text;

use super::Ended;
use super::firefly::Firefly;
use super::playhead::Playhead;
use crate::presenter::{Act, Presenter, Stop};
use crate::{browser, ui};

pub async fn run(presenter: &Presenter) -> Ended {
    let firefly = Firefly::new().ok_or(Stop::Trouble(Text::UnsupportedBrowser.into()))?;
    let _scene = ui::scene("dusk", firefly.canvas());
    presenter.play(&mut Warmup { firefly, playhead: Playhead::default() }).await
}

struct Warmup {
    firefly: Firefly,
    playhead: Playhead,
}

impl Act for Warmup {
    type Output = f64;

    async fn play(&mut self, presenter: &Presenter) -> Ended {
        let rect = browser::viewport();
        self.firefly.fit(rect);
        loop {
            let time_ms = browser::next_frame().await;
            if let Some(media_ms) = self.playhead.start(time_ms) {
                presenter.record(time_ms, EventKind::Showing { media_ms, rect });
            }
            match self.playhead.at(time_ms) {
                DURATION_MS.. => return Ok(time_ms),
                media_ms => self.firefly.draw(rect, media_ms),
            }
        }
    }

    fn pause(&mut self, time_ms: f64) {
        self.playhead.pause(time_ms);
    }
}
