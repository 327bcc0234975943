//! A web page as a backdrop: its recorded layout, and over that the hosted page itself.

use std::collections::HashMap;

use leptos::html::Div;
use tacit_gaze::attention::BoxKind;
use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::page::Element;
use tacit_protocol::site_message::SiteMessage;
use web_sys::{HtmlImageElement, Url};

use super::canvas::{Drawn, Pen};
use crate::api;
use crate::ui::*;

#[derive(Clone, PartialEq)]
pub struct Page {
    /// Its address on this server, if it is hosted here.
    hosted_at: Option<String>,
    elements: Vec<Element>,
}

/// An element's corners, in fractions of a page of this size.
pub fn corners(element: &Element, width: f64, height: f64) -> (StimulusPoint, StimulusPoint) {
    let corner = |x: f32, y: f32| StimulusPoint::new(f64::from(x) / width, f64::from(y) / height);
    let Element { left, top, .. } = *element;
    (corner(left, top), corner(left + element.width, top + element.height))
}

impl Page {
    /// The page at `address` within the site at `home`. Only what this server hosts is ever
    /// loaded, and the address, which a participant sent, cannot lead out of the site.
    pub fn new(home: &str, address: &str, elements: Vec<Element>) -> Self {
        let home = home.starts_with('/').then(|| api::absolute(home));
        let hosted_at = home.and_then(|home| {
            Some(Url::new_with_base(address, &home).ok()?.href())
                .filter(|url| url.starts_with(&home))
        });
        Self { hosted_at, elements }
    }

    /// If the site is an uploaded screenshot: the picture's address, and where it lay.
    pub(super) fn screenshot(&self) -> Option<(String, &Element)> {
        let mut content = self.elements.iter().filter(|element| element.kind != BoxKind::Container);
        let only = content
            .next()
            .filter(|first| first.selector == "#screenshot" && content.next().is_none())?;
        Some((Url::new_with_base("screenshot", self.hosted_at.as_ref()?).ok()?.href(), only))
    }

    pub(super) fn draw(
        &self,
        pen: &Pen,
        width: f64,
        height: f64,
        screenshot: Option<HtmlImageElement>,
    ) -> Drawn {
        const TEXT_PX: f64 = 14.0;
        pen.fill("#fff");
        if let (Some(picture), Some((_, element))) = (screenshot, self.screenshot()) {
            let (from, to) = corners(element, width, height);
            return pen.image(picture.as_ref(), from, to);
        }
        for element in &self.elements {
            let (from, to) = corners(element, width, height);
            let colour = match element.kind {
                BoxKind::Container => "#12262e07",
                BoxKind::Text => "#e9eef0",
                BoxKind::Heading => "#d5dee1",
                BoxKind::Image => "#c5d3d9",
                BoxKind::Control => "#c6e5e5",
            };
            pen.rectangle(from, to, colour);
            if element.kind != BoxKind::Container {
                let room = (f64::from(element.width) / TEXT_PX / 0.55) as usize;
                let label: String = element.label.chars().take(room).collect();
                let centre = StimulusPoint::new((from.x + to.x) / 2.0, (from.y + to.y) / 2.0);
                pen.text(centre, TEXT_PX * 1000.0 / width, "#3d545d", &label)?;
            }
        }
        Ok(())
    }

    /// Whether nearly all that both layouts hold is in the same place.
    fn agrees_with(&self, elements: &[Element]) -> bool {
        const NEAR_PX: f32 = 24.0;
        let recorded: HashMap<_, _> =
            self.elements.iter().map(|one| (&one.selector, one)).collect();
        let pairs = elements
            .iter()
            .filter(|one| !one.fixed)
            .filter_map(|one| Some((one, recorded.get(&one.selector)?)));
        let moved = pairs.clone().filter(|(a, b)| (a.left - b.left).hypot(a.top - b.top) > NEAR_PX);
        moved.count() * 10 <= pairs.count()
    }

    /// The page, laid out at its recorded size and scaled to `frame`, and the switch that hides it.
    pub(super) fn site_view(
        &self,
        width: f64,
        height: f64,
        frame: NodeRef<Div>,
    ) -> (AnyView, AnyView) {
        let Some(url) = self.hosted_at.clone() else { return (nothing(), nothing()) };
        let (wanted, agrees, scale) = (Bind::new(true), Bind::new(true), RwSignal::new(1.0));
        let (recorded, site) = (self.clone(), NodeRef::new());
        listen_to_site(site, move |message| {
            if let SiteMessage::Layout { elements, .. } = message {
                agrees.set(recorded.agrees_with(&elements));
            }
        });
        let measure = move || {
            if let Some(frame) = frame.try_get_untracked().flatten() {
                scale.set(f64::from(frame.client_width()) / width);
            }
        };
        let listener = window_event_listener(leptos::ev::resize, move |_| measure());
        on_cleanup(move || listener.remove());
        request_animation_frame(measure);
        let site = view! {
            <iframe
                node_ref=site
                sandbox="allow-scripts"
                src=url
                title="The page"
                inert
                style:visibility=move || if wanted.get() && agrees.get() { "visible" } else { "hidden" }
                style:width=format!("{width}px")
                style:height=format!("{height}px")
                style:scale=move || scale.get().to_string()
                on:load=move |_| measure()
            ></iframe>
        };
        let switch = keyed(
            move || agrees.get(),
            move |agrees| match agrees {
                true => Field::new("Show the page itself, not its recorded layout").check(wanted),
                false => muted(
                    "This is the recorded layout. Loaded afresh, the page does not line up with it.",
                ),
            },
        );
        (site.into_any(), switch)
    }
}
