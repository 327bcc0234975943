//! A website in a frame, under a bar with the task. A script inside it reports what it shows.

use futures::FutureExt;
use leptos::prelude::*;
use tacit_protocol::site_message::Briefing;
use tacit_protocol::study::Text;
use web_sys::{HtmlIFrameElement, Url};

use super::Ended;
use super::playhead::Playhead;
use super::site_frame::{BAR_HEIGHT_PX, SiteFrame};
use crate::browser::{self, Sleep, first};
use crate::presenter::{Act, Presenter};
use crate::texts::say;
use crate::ui::{self, Asked, Layer};

/// The time limit runs from the site's first report, or after this long without one.
const LOADING_PATIENCE_MS: f64 = 15_000.0;

pub async fn run(
    presenter: &Presenter,
    url: &str,
    task: &str,
    limit_ms: f64,
    page_width: Option<u32>,
    briefing: &Briefing,
) -> Ended {
    let frame: HtmlIFrameElement = browser::element("iframe", "site");
    frame.set_title(task);
    frame.set_attribute("sandbox", sandbox(url)).ok();
    frame.set_attribute("allow", "camera 'none'; microphone 'none'; fullscreen 'none'").ok();
    frame.set_attribute("referrerpolicy", "no-referrer").ok();
    frame.set_src(url);
    let site = SiteFrame::new(frame.clone(), page_width, briefing);
    let _scene = ui::scene("browsing", &frame);

    let seconds_left = ArcRwSignal::new((limit_ms / 1_000.0).ceil() as u32);
    let (task, clock) = (task.to_owned(), seconds_left.clone());
    let restart = {
        let (frame, url) = (frame.clone(), url.to_owned());
        Box::new(move || frame.set_src(&url))
    };
    let bar = Layer::Page.ask(move |reply| {
        let time = move || format!("{}:{:02}", clock.get() / 60, clock.get() % 60);
        view! {
            <header class="task-bar" style:height=format!("{BAR_HEIGHT_PX}px")>
                <p title=task.clone()>{task.clone()}</p>
                <span role="timer" aria-label=say(Text::TimeLeft)>{time}</span>
                {ui::button("", Text::StartPage, Signal::stored(true), restart)}
                {reply.button("primary", Text::TaskDone, ())}
            </header>
        }
        .into_any()
    });
    let (playhead, opened_ms) = (Playhead::default(), browser::now_ms());
    presenter.play(&mut Visit { site, bar, playhead, opened_ms, limit_ms, seconds_left }).await
}

/// A site elsewhere keeps its own origin. One on this server gets none, and so no way into Tacit.
fn sandbox(url: &str) -> &'static str {
    let origin = Url::new(url).map(|url| url.origin());
    if origin.is_ok_and(|origin| Ok(origin) != window().location().origin()) {
        "allow-scripts allow-forms allow-same-origin"
    } else {
        "allow-scripts allow-forms"
    }
}

struct Visit {
    site: SiteFrame,
    bar: Asked<()>,
    playhead: Playhead,
    opened_ms: f64,
    limit_ms: f64,
    seconds_left: ArcRwSignal<u32>,
}

impl Act for Visit {
    type Output = f64;

    async fn play(&mut self, presenter: &Presenter) -> Ended {
        self.site.fit(presenter);
        loop {
            let time_ms = browser::now_ms();
            if self.site.has_reported() || time_ms - self.opened_ms > LOADING_PATIENCE_MS {
                let has_begun = self.playhead.start(time_ms) == Some(0.0);
                if has_begun && !self.site.has_reported() {
                    self.site.faults.add("The site has not reported, so no gaze is placed on it.");
                }
            }
            let left_ms = self.limit_ms - self.playhead.at(time_ms);
            if left_ms <= 0.0 {
                return Ok(time_ms);
            }
            self.seconds_left.set((left_ms / 1_000.0).ceil() as u32);
            let change =
                first(self.site.hear(presenter), Sleep::new((left_ms % 1_000.0) as u32 + 1));
            let is_done = first(self.bar.answer().map(|()| true), change.map(|()| false)).await;
            if is_done {
                return Ok(browser::now_ms());
            }
        }
    }

    fn pause(&mut self, time_ms: f64) {
        self.playhead.pause(time_ms);
    }
}
