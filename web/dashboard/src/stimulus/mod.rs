//! A stimulus with gaze drawn over it.

pub mod canvas;
pub mod heat;
mod page;
mod player;
pub mod trail;

use leptos::html::{Canvas, Div, Img};
use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::warmup;
use wasm_bindgen::JsValue;

use canvas::{Drawn, Pen, canvas};
pub use page::{Page, corners};
pub use player::Player;

use crate::ui::*;

/// Canvases are this wide, unless that would make them too large to redraw at each frame.
const CANVAS_WIDTH: f64 = 1600.0;
const CANVAS_PIXELS: f64 = 8e6;
const CANVAS_HEIGHT: f64 = 16_000.0;
/// Of a page, about as much shows at once as in a laptop's window.
const WINDOW_ASPECT: f64 = 1.6;

#[derive(Clone, PartialEq)]
pub struct Scene {
    pub width: f64,
    pub height: f64,
    pub backdrop: Backdrop,
}

#[derive(Clone, PartialEq)]
pub enum Backdrop {
    Video(String),
    Picture(String),
    Page(Page),
    Warmup,
    /// Each from its start to its end, in milliseconds.
    Targets(Vec<(f64, f64, StimulusPoint)>),
}

#[derive(Clone, Copy)]
pub struct StimulusView {
    pub player: Player,
    scene: StoredValue<Scene>,
    frame: NodeRef<Div>,
    picture: NodeRef<Img>,
    drawing: NodeRef<Canvas>,
    marks: NodeRef<Canvas>,
    /// That of a page, once it has loaded.
    screenshot: RwSignal<Option<web_sys::HtmlImageElement>, LocalStorage>,
}

impl Scene {
    fn canvas_size(&self) -> (f64, f64) {
        let aspect = self.width / self.height;
        let width = CANVAS_WIDTH.min((CANVAS_PIXELS * aspect).sqrt()).min(CANVAS_HEIGHT * aspect);
        (width.max(1.0), (width / aspect).max(1.0))
    }
}

impl StimulusView {
    pub fn new(scene: Scene, duration_ms: f64) -> Self {
        Self {
            player: Player::new(duration_ms),
            scene: StoredValue::new(scene),
            frame: NodeRef::new(),
            picture: NodeRef::new(),
            drawing: NodeRef::new(),
            marks: NodeRef::new(),
            screenshot: RwSignal::new_local(None),
        }
    }

    /// The stimulus, then what `draw` draws, then `above`.
    pub fn view(
        self,
        label: &str,
        draw: impl Fn(&Pen) -> Drawn + 'static,
        above: AnyView,
    ) -> AnyView {
        let scene = self.scene.get_value();
        let (size, aspect) = (scene.canvas_size(), scene.width / scene.height);
        let drawn = || {
            canvas(self.drawing, size, "The stimulus".into(), move |pen| self.draw_backdrop(pen))
        };
        let (mut below, mut fitted, surface) = (nothing(), aspect, NodeRef::new());
        let broken = Bind::new(false);
        let failure =
            || notice(Tone::Bad, "The stimulus cannot be loaded. Reload the page to try again.");
        let backdrop = match scene.backdrop {
            Backdrop::Video(url) => {
                view! { <video node_ref=self.player.video src=url prop:muted=true playsinline preload="auto" on:error=move |_| broken.set(true)></video> }
                    .into_any()
            }
            Backdrop::Picture(url) => view! { <img node_ref=self.picture src=url alt="The stimulus" on:error=move |_| broken.set(true) /> }.into_any(),
            Backdrop::Page(page) => {
                let site;
                (site, below) = match page.screenshot() {
                    Some((url, _)) => {
                        let keep = move |event: web_sys::Event| self.screenshot.set(Some(event_target(&event)));
                        (view! { <img hidden src=url alt="" on:load=keep /> }.into_any(), nothing())
                    }
                    None => page.site_view(scene.width, scene.height, surface),
                };
                fitted = aspect.max(WINDOW_ASPECT);
                views![drawn(), site]
            }
            Backdrop::Warmup | Backdrop::Targets(_) => drawn(),
        };
        view! {
            <div class="stimulus" node_ref=self.frame>
                <div
                    class="surface"
                    node_ref=surface
                    style:width=format!("min(100%, 70vh * {fitted})")
                    style:aspect-ratio=aspect.to_string()
                >
                    {backdrop}
                    {canvas(self.marks, size, label.into(), draw)}
                    {above}
                </div>
            </div>
            {below}
            {when(move || broken.get(), failure)}
        }
        .into_any()
    }

    fn draw_backdrop(self, pen: &Pen) -> Drawn {
        let scene = self.scene.read_value();
        let target = match &scene.backdrop {
            Backdrop::Page(page) => {
                return page.draw(pen, scene.width, scene.height, self.screenshot.get());
            }
            Backdrop::Warmup => Some(warmup::position(self.player.time_ms.get())),
            Backdrop::Targets(targets) => {
                let now = self.player.time_ms.get();
                targets.iter().find(|(start, end, _)| (*start..*end).contains(&now)).map(|t| t.2)
            }
            Backdrop::Video(_) | Backdrop::Picture(_) => None,
        };
        pen.fill("#16303a");
        target.map_or(Ok(()), |point| pen.disc(point, 9.0, "#ffd166"))
    }

    /// Whether the stimulus changes with time.
    pub fn moves(self) -> bool {
        !matches!(self.scene.read_value().backdrop, Backdrop::Picture(_) | Backdrop::Page(_))
    }

    /// Scrolls a tall stimulus along with the top and bottom that `window` gives for each time.
    pub fn follow(self, window: impl Fn(f64) -> Option<(f64, f64)> + 'static) {
        Effect::new(move || {
            let (Some((top, bottom)), Some(frame)) =
                (window(self.player.time_ms.get()), self.frame.get())
            else {
                return;
            };
            let both = (top + bottom) * f64::from(frame.scroll_height())
                - f64::from(frame.client_height());
            frame.scroll_to_with_x_and_y(0.0, both / 2.0);
        });
    }

    /// The fraction of the stimulus's height that is in the middle of its frame.
    pub fn middle(self) -> f64 {
        self.frame.get_untracked().map_or(0.5, |frame| {
            f64::from(frame.scroll_top() + frame.client_height() / 2)
                / f64::from(frame.scroll_height())
        })
    }

    /// Saves what is showing. A page is saved as its recorded layout, which alone may be read back.
    pub fn download_button(self, name: impl Fn() -> String + 'static) -> AnyView {
        let save = move || {
            let (width, height) = self.scene.read_value().canvas_size();
            let pen = Pen::blank(width, height)?;
            let layers: [Option<JsValue>; 4] = [
                self.player.video.get().map(Into::into),
                self.picture.get().map(Into::into),
                self.drawing.get().map(Into::into),
                self.marks.get().map(Into::into),
            ];
            layers.iter().flatten().try_for_each(|layer| pen.cover(layer))?;
            pen.download(&name())
        };
        button("Download PNG").icon(Icon::Download).on(move || {
            if save().is_err() {
                overlay::toast("The picture cannot be saved until the stimulus has loaded.");
            }
        })
    }
}
