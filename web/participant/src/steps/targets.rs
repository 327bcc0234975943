//! Targets to look at: still ones in random order, or one that moves.

use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::event::{EventKind, TargetPurpose};
use tacit_protocol::study::{TargetPattern, Text};
use web_sys::HtmlElement;

use super::playhead::Playhead;
use super::{Ended, read};
use crate::presenter::{Act, Presenter};
use crate::texts::say;
use crate::{browser, ui};

/// A target's ring closes over this time, which draws the eye to its centre.
const CLOSING_MS: f64 = 450.0;

pub async fn run(presenter: &Presenter, pattern: TargetPattern, purpose: TargetPurpose) -> Ended {
    let is_moving = pattern == TargetPattern::Moving;
    let body = if is_moving { Text::MovingTargetBody } else { Text::TargetsBody };
    read(presenter, say(Text::TargetsTitle), say(body), Text::Start).await?;

    let mark: HtmlElement = browser::element("div", "placed target");
    mark.set_hidden(true);
    let _scene = ui::scene("dusk", &mark);
    let mark = Mark { element: mark, purpose };
    if is_moving {
        return presenter.play(&mut Moving { mark, playhead: Playhead::default() }).await;
    }
    let mut remaining = pattern.points();
    remaining.sort_by_cached_key(|_| js_sys::Math::random().to_bits());
    presenter.play(&mut Still { mark, remaining }).await
}

struct Mark {
    element: HtmlElement,
    purpose: TargetPurpose,
}

impl Mark {
    fn show(&self, presenter: &Presenter, time_ms: f64, point: StimulusPoint, moving: bool) {
        let point = browser::viewport().screen_from_stimulus(point);
        browser::place(&self.element, point);
        self.element.set_hidden(false);
        presenter.record(time_ms, EventKind::Target { purpose: self.purpose, point, moving });
    }
}

struct Still {
    mark: Mark,
    remaining: Vec<StimulusPoint>,
}

impl Act for Still {
    type Output = f64;

    /// An interrupted target is shown again in full.
    async fn play(&mut self, presenter: &Presenter) -> Ended {
        let mut time_ms = browser::next_frame().await;
        while let Some(&point) = self.remaining.last() {
            let start_ms = time_ms;
            self.mark.show(presenter, time_ms, point, false);
            while time_ms - start_ms < TargetPattern::TARGET_MS - browser::FRAME_MS / 2.0 {
                let open = (1.0 - (time_ms - start_ms) / CLOSING_MS).max(0.0).powi(2);
                browser::set_style(&self.mark.element, "--open", &format!("{open:.3}"));
                time_ms = browser::next_frame().await;
            }
            self.remaining.pop();
        }
        Ok(time_ms)
    }
}

struct Moving {
    mark: Mark,
    playhead: Playhead,
}

impl Act for Moving {
    type Output = f64;

    async fn play(&mut self, presenter: &Presenter) -> Ended {
        loop {
            let time_ms = browser::next_frame().await;
            self.playhead.start(time_ms);
            match self.playhead.at(time_ms) {
                TargetPattern::MOVING_MS.. => return Ok(time_ms),
                moved_ms => {
                    self.mark.show(presenter, time_ms, TargetPattern::moving_point(moved_ms), true);
                }
            }
        }
    }

    fn pause(&mut self, time_ms: f64) {
        self.playhead.pause(time_ms);
    }
}
