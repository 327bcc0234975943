//! A website in a frame, under a bar with the task. A script inside it reports what it shows.

use futures::FutureExt;
use js_sys::Object;
use leptos::prelude::*;
use tacit_gaze::geometry::{PagePx, ScreenPx, ScreenRect};
use tacit_protocol::event::EventKind;
use tacit_protocol::page::View;
use tacit_protocol::site_message::SiteMessage;
use tacit_protocol::study::Text;
use wasm_bindgen::JsCast;
use web_sys::{HtmlIFrameElement, MessageEvent, Url};

use super::Ended;
use super::playhead::Playhead;
use super::site_faults::SiteFaults;
use crate::browser::{self, Events, Sleep, first};
use crate::stage::{Act, Stage};
use crate::texts::say;
use crate::ui::{self, Asked, Layer};

const BAR_HEIGHT_PX: f64 = 52.0;
/// The time limit runs from the site's first report, or after this long without one.
const LOADING_PATIENCE_MS: f64 = 15_000.0;

pub async fn run(
    stage: &Stage,
    url: &str,
    task: &str,
    limit_ms: f64,
    page_width: Option<u32>,
) -> Ended {
    let frame: HtmlIFrameElement = browser::element("iframe", "site");
    frame.set_title(task);
    frame.set_attribute("sandbox", sandbox(url)).ok();
    frame.set_attribute("allow", "camera 'none'; microphone 'none'; fullscreen 'none'").ok();
    frame.set_attribute("referrerpolicy", "no-referrer").ok();
    frame.set_src(url);
    let messages = Events::on(&window(), &["message"]);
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
    let site = Site { frame, messages, page_width, view: None, faults: SiteFaults::new() };
    let (playhead, opened_ms) = (Playhead::default(), browser::now_ms());
    stage.play(&mut Visit { site, bar, playhead, opened_ms, limit_ms, seconds_left }).await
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
    site: Site,
    bar: Asked<()>,
    playhead: Playhead,
    opened_ms: f64,
    limit_ms: f64,
    seconds_left: ArcRwSignal<u32>,
}

impl Act for Visit {
    type Output = f64;

    async fn play(&mut self, stage: &Stage) -> Ended {
        self.site.fit(stage);
        loop {
            let time_ms = browser::now_ms();
            if self.site.view.is_some() || time_ms - self.opened_ms > LOADING_PATIENCE_MS {
                let has_begun = self.playhead.start(time_ms) == Some(0.0);
                if has_begun && self.site.view.is_none() {
                    self.site.faults.add("The site has not reported, so no gaze is placed on it.");
                }
            }
            let left_ms = self.limit_ms - self.playhead.at(time_ms);
            if left_ms <= 0.0 {
                return Ok(time_ms);
            }
            self.seconds_left.set((left_ms / 1_000.0).ceil() as u32);
            let change = first(self.site.hear(stage), Sleep::new((left_ms % 1_000.0) as u32 + 1));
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

struct Site {
    frame: HtmlIFrameElement,
    messages: Events,
    page_width: Option<u32>,
    view: Option<View>,
    faults: SiteFaults,
}

impl Site {
    /// The frame's place on the screen, and how much it is shrunk so that a fixed width fits.
    fn placement(&self) -> (ScreenRect, f64) {
        let window = browser::viewport();
        let page_width = self.page_width.map_or(window.width, f64::from);
        let width = page_width.min(window.width);
        let (left, height) = ((window.width - width) / 2.0, window.height - BAR_HEIGHT_PX);
        (ScreenRect { left, top: BAR_HEIGHT_PX, width, height }, width / page_width)
    }

    fn fit(&mut self, stage: &Stage) {
        let (viewport, scale) = self.placement();
        let ScreenRect { left, top, width, height } = viewport;
        let sizes =
            [("left", left), ("top", top), ("width", width / scale), ("height", height / scale)];
        for (property, pixels) in sizes {
            browser::set_style(&self.frame, property, &format!("{pixels}px"));
        }
        browser::set_style(&self.frame, "scale", &scale.to_string());
        self.frame.focus().ok();
        if let Some(view) = &mut self.view {
            *view = View { viewport, scale, ..*view };
            stage.record_now(EventKind::View(*view));
        }
    }

    /// Records the site's next message.
    async fn hear(&mut self, stage: &Stage) {
        let event: MessageEvent = self.messages.next().await.unchecked_into();
        let message = event.data().as_string().and_then(|text| serde_json::from_str(&text).ok());
        let Some(message) = message else { return };
        let is_from_site = match event.source() {
            Some(source) => {
                self.frame.content_window().is_some_and(|site| Object::is(&site, &source))
            }
            // A page that has gone is no longer a source.
            None => matches!(message, SiteMessage::Leave | SiteMessage::Press { .. }),
        };
        if !is_from_site {
            return;
        }
        let (viewport, scale) = self.placement();
        stage.record_now(match message {
            SiteMessage::Page { url } => EventKind::Page { url },
            SiteMessage::Layout { elements } => EventKind::Layout { elements },
            SiteMessage::View { scroll_x, scroll_y, page_width, page_height } => {
                let scroll = PagePx::new(scroll_x, scroll_y);
                let view = View { viewport, scale, scroll, page_width, page_height };
                EventKind::View(*self.view.insert(view))
            }
            SiteMessage::Press { x, y } => {
                let point = ScreenPx::new(viewport.left + x * scale, viewport.top + y * scale);
                EventKind::Press { point }
            }
            SiteMessage::Fault { text } => return self.faults.add(&text),
            SiteMessage::Leave => {
                self.view = None;
                EventKind::Paused
            }
        });
    }
}
