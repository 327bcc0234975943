//! Choosing one of the stimuli and pages that were seen, and putting it on a stage.

use std::sync::Arc;

use tacit_protocol::analysis::{Background, ElementLooks, Surface};

use super::Lens;
use crate::stage::{Backdrop, Page, Scene, Stage};
use crate::ui::*;

/// The chosen surface.
#[derive(Clone, Copy)]
pub struct Shown {
    pub lens: Lens,
    pub surface: StoredValue<Surface>,
    /// Of a page; none otherwise.
    pub elements: StoredValue<Vec<ElementLooks>>,
    pub stage: Stage,
}

impl Shown {
    /// A path below the surface that asks for the lens's data.
    pub fn path(self, rest: &str) -> String {
        surface_path(self.lens, &self.surface.read_value(), rest)
    }

    pub fn download_button(self, what: impl Fn() -> String + 'static) -> AnyView {
        self.stage.download_button(move || format!("{} {}", self.surface.read_value().name, what()))
    }
}

fn surface_path(lens: Lens, surface: &Surface, rest: &str) -> String {
    lens.path(&format!("/surfaces/{}{rest}", js_sys::encode_uri_component(&surface.id)))
}

pub fn no_gaze() -> AnyView {
    let help = "A session appears here once it has ended and is calibrated, unless it is excluded.";
    block("card", empty(Icon::Eye, "No gaze yet", help))
}

/// A row of the surfaces, and what `content` makes of the chosen one.
pub fn choose(lens: Lens, content: fn(Shown) -> AnyView) -> AnyView {
    let surfaces = Remote::<Vec<Surface>>::all(move || lens.path("/surfaces"));
    let show = move |all: Option<Arc<Vec<Surface>>>| {
        let Some(all) = all else { return nothing() };
        let usual = all.iter().position(|one| one.background != Background::Warmup).unwrap_or(0);
        if all.is_empty() {
            return no_gaze();
        }
        let (read, written) = (all.clone(), all.clone());
        let chosen = lens.surface.map(
            move |id| read.iter().position(|one| Some(&one.id) == id.as_ref()).unwrap_or(usual),
            move |id, index| *id = Some(written[index].id.clone()),
        );
        let names = all.iter().map(|one| one.name.clone()).enumerate().collect();
        let picker = match all.len() {
            ..=8 => segmented("Stimulus", names, chosen),
            _ => block("toolbar", Field::new("Stimulus").select(names, chosen)),
        };
        views![
            picker,
            keyed(move || chosen.get(), move |index| load(lens, all[index].clone(), content))
        ]
    };
    views![surfaces.status(), keyed(move || surfaces.get(), show)]
}

fn load(lens: Lens, surface: Surface, content: fn(Shown) -> AnyView) -> AnyView {
    if !matches!(surface.background, Background::Page { .. }) {
        return content(shown(lens, surface, Vec::new()));
    }
    let path = surface_path(lens, &surface, "/elements");
    Remote::all(move || path.clone())
        .once(move |all| content(shown(lens, surface.clone(), all.clone())))
}

fn shown(lens: Lens, surface: Surface, elements: Vec<ElementLooks>) -> Shown {
    let backdrop = match surface.background.clone() {
        Background::Warmup => Backdrop::Warmup,
        Background::Picture { url } => Backdrop::Picture(url),
        Background::Video { url } => Backdrop::Video(url),
        Background::Page { url } => Backdrop::Page(Page::new(
            "/sites/",
            &url,
            elements.iter().map(|looks| looks.element.clone()).collect(),
        )),
    };
    let scene = Scene { width: surface.width, height: surface.height, backdrop };
    let stage = Stage::new(scene, surface.duration_ms);
    Shown { lens, surface: StoredValue::new(surface), elements: StoredValue::new(elements), stage }
}
