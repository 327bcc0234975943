//! The frame that shows a website, and the record of what the script inside it reports.

use js_sys::{Date, Object};
use leptos::prelude::window;
use tacit_gaze::geometry::{PagePx, ScreenPx, ScreenRect};
use tacit_protocol::event::EventKind;
use tacit_protocol::page::View;
use tacit_protocol::site_message::{Briefing, SiteMessage, SiteReport};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{HtmlIFrameElement, MessageEvent};

use super::site_faults::SiteFaults;
use crate::browser::{self, Events};
use crate::presenter::Presenter;

pub const BAR_HEIGHT_PX: f64 = 52.0;
/// A report that claims to be older has met a clock that was set, or a site that changes `Date`.
const MAX_AGE_MS: f64 = 10_000.0;
/// What follows a press is recorded at least this much later, so that the press does not meet it.
const AFTER_PRESS_MS: f64 = 1.0;

pub struct SiteFrame {
    frame: HtmlIFrameElement,
    messages: Events,
    page_width: Option<u32>,
    /// A [`Briefing`], as it is sent.
    briefing: JsValue,
    only_briefed: bool,
    /// No report is recorded at an earlier time.
    earliest_ms: f64,
    view: Option<View>,
    pub faults: SiteFaults,
}

impl SiteFrame {
    pub fn new(frame: HtmlIFrameElement, page_width: Option<u32>, briefing: &Briefing) -> Self {
        Self {
            frame,
            messages: Events::on(&window(), &["message"]),
            page_width,
            briefing: serde_json::to_string(briefing).unwrap_or_default().into(),
            only_briefed: briefing.only_known,
            earliest_ms: 0.0,
            view: None,
            faults: SiteFaults::new(),
        }
    }

    pub fn has_reported(&self) -> bool {
        self.view.is_some()
    }

    /// The frame's place on the screen, and how much it is shrunk so that a fixed width fits.
    fn placement(&self) -> (ScreenRect, f64) {
        let window = browser::viewport();
        let page_width = self.page_width.map_or(window.width, f64::from);
        let width = page_width.min(window.width);
        let (left, height) = ((window.width - width) / 2.0, window.height - BAR_HEIGHT_PX);
        (ScreenRect { left, top: BAR_HEIGHT_PX, width, height }, width / page_width)
    }

    /// Places the frame, at the start and after each interruption.
    pub fn fit(&mut self, presenter: &Presenter) {
        let (viewport, scale) = self.placement();
        let ScreenRect { left, top, width, height } = viewport;
        let sizes =
            [("left", left), ("top", top), ("width", width / scale), ("height", height / scale)];
        for (property, pixels) in sizes {
            browser::set_style(&self.frame, property, &format!("{pixels}px"));
        }
        browser::set_style(&self.frame, "scale", &scale.to_string());
        self.frame.focus().ok();
        self.earliest_ms = browser::now_ms();
        if let Some(view) = &mut self.view {
            *view = View { viewport, scale, ..*view };
            presenter.record(self.earliest_ms, EventKind::View(*view));
        }
        // A long pause may have lost the latest reports.
        self.brief();
    }

    /// The site may have gone to any origin, and a hosted one has none.
    fn brief(&self) {
        if let Some(site) = self.frame.content_window() {
            site.post_message(&self.briefing, "*").ok();
        }
    }

    async fn next_report(&mut self) -> Option<SiteReport> {
        let event: MessageEvent = self.messages.next().await.unchecked_into();
        let report: SiteReport = serde_json::from_str(&event.data().as_string()?).ok()?;
        let is_from_site = match event.source() {
            Some(source) => {
                self.frame.content_window().is_some_and(|site| Object::is(&site, &source))
            }
            // A page that has gone is no longer a source, and its last press needs its last layout.
            None => matches!(
                report.message,
                SiteMessage::Layout { .. }
                    | SiteMessage::View { .. }
                    | SiteMessage::Press { .. }
                    | SiteMessage::Leave
            ),
        };
        is_from_site.then_some(report)
    }

    /// Records the site's next message, at the time of which it speaks.
    pub async fn hear(&mut self, presenter: &Presenter) {
        let Some(SiteReport { unix_ms, briefed, message }) = self.next_report().await else {
            return;
        };
        let (viewport, scale) = self.placement();
        let event = match message {
            SiteMessage::Hello => return self.brief(),
            SiteMessage::Fault { text } => return self.faults.add(&text),
            SiteMessage::Press { x, y } => {
                let point = ScreenPx::new(viewport.left + x * scale, viewport.top + y * scale);
                EventKind::Press { point }
            }
            SiteMessage::Leave => {
                self.view = None;
                EventKind::Paused
            }
            // The script reports all of it again once it is briefed.
            _ if self.only_briefed && !briefed => return,
            SiteMessage::Page { url } => EventKind::Page { url },
            SiteMessage::Layout { elements, paint } => EventKind::PaintedLayout { elements, paint },
            SiteMessage::Terms { hashes } => EventKind::SiteTerms { hashes },
            SiteMessage::View { scroll_x, scroll_y, page_width, page_height } => {
                let scroll = PagePx::new(scroll_x, scroll_y);
                let view = View { viewport, scale, scroll, page_width, page_height };
                EventKind::View(*self.view.insert(view))
            }
        };
        let age_ms = Some(Date::now() - unix_ms).filter(|age| (0.0..MAX_AGE_MS).contains(age));
        let time_ms = (browser::now_ms() - age_ms.unwrap_or(0.0)).max(self.earliest_ms);
        let is_press = matches!(event, EventKind::Press { .. });
        self.earliest_ms = if is_press { time_ms + AFTER_PRESS_MS } else { time_ms };
        presenter.record(time_ms, event);
    }
}
