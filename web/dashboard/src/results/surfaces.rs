//! Choosing one of the stimuli and pages that were seen, and showing it.

use std::sync::Arc;

use tacit_protocol::analysis::{Background, ElementLooks, Surface};

use crate::stimulus::{Backdrop, Page, Scene, StimulusView};
use crate::study::{Filter, PARTICIPANT, SURFACE};
use crate::ui::*;

/// The chosen surface.
#[derive(Clone, Copy)]
pub struct Shown {
    pub filter: Filter,
    pub surface: StoredValue<Surface>,
    /// Of a page; none otherwise.
    pub elements: StoredValue<Vec<ElementLooks>>,
    pub stimulus: StimulusView,
}

impl Shown {
    /// A path below the surface that asks for the chosen data.
    pub fn path(self, rest: &str) -> String {
        self.path_of_group(rest, self.filter.condition.get())
    }

    pub fn path_of_group(self, rest: &str, group: Option<String>) -> String {
        self.filter.path_of_group(&below(&self.surface.read_value(), rest), group)
    }

    /// A further view of the same stimulus.
    pub fn another(self) -> StimulusView {
        shown(self.filter, self.surface.get_value(), self.elements.get_value()).stimulus
    }

    /// The file's name says what is shown, and of which data.
    pub fn download_button(self, what: impl Fn() -> String + 'static) -> AnyView {
        self.stimulus.download_button(move || {
            let title = format!("{} {}", self.surface.read_value().name, what());
            self.filter.description().fold(title, |name, part| format!("{name}, {part}"))
        })
    }
}

fn below(surface: &Surface, rest: &str) -> String {
    format!("/surfaces/{}{rest}", js_sys::encode_uri_component(&surface.id))
}

pub fn no_gaze() -> AnyView {
    let help = "A session appears here once it has ended and is calibrated, unless it is excluded.";
    block("card", empty(Icon::Eye, "No gaze yet", help))
}

/// A row of the surfaces, and what `content` makes of the chosen one.
pub fn choose(filter: Filter, content: fn(Shown) -> AnyView) -> AnyView {
    let surfaces = Remote::<Vec<Surface>>::all(move || filter.path("/surfaces"));
    let show = move |all: Option<Arc<Vec<Surface>>>| {
        let Some(all) = all else { return nothing() };
        let usual = all.iter().position(|one| one.background != Background::Warmup).unwrap_or(0);
        if all.is_empty() {
            return no_gaze();
        }
        let (read, written) = (all.clone(), all.clone());
        let chosen = filter.study.address.parameter(SURFACE, &[PARTICIPANT]).map(
            move |id| read.iter().position(|one| Some(&one.id) == id.as_ref()).unwrap_or(usual),
            move |id, index| *id = Some(written[index].id.clone()),
        );
        let names = all.iter().map(|one| one.name.clone()).enumerate().collect();
        let picker = match all.len() {
            ..=8 => segmented("Stimulus", names, chosen),
            _ => block("toolbar", Field::new("Stimulus").select(names, chosen)),
        };
        let show = move |index: usize| {
            views![left_out(&all[index]), load(filter, all[index].clone(), content)]
        };
        views![picker, keyed(move || chosen.get(), show)]
    };
    views![surfaces.status(), keyed(move || surfaces.get(), show)]
}

fn left_out(surface: &Surface) -> AnyView {
    let Surface { trials, excluded_trials, .. } = *surface;
    if excluded_trials == 0 {
        return nothing();
    }
    let text = format!(
        "Left out here for being cut short or having too little gaze: {excluded_trials} of {}.",
        format::count(trials + excluded_trials, "trial"),
    );
    notice(Tone::Neutral, text)
}

fn load(filter: Filter, surface: Surface, content: fn(Shown) -> AnyView) -> AnyView {
    if !matches!(surface.background, Background::Page { .. }) {
        return content(shown(filter, surface, Vec::new()));
    }
    let path = filter.path(&below(&surface, "/elements"));
    Remote::all(move || path.clone())
        .once(move |all| content(shown(filter, surface.clone(), all.clone())))
}

fn shown(filter: Filter, surface: Surface, elements: Vec<ElementLooks>) -> Shown {
    let backdrop = match surface.background.clone() {
        Background::Warmup => Backdrop::Warmup,
        Background::Picture { url } => Backdrop::Picture(url),
        Background::Video { url } => Backdrop::Video(url),
        Background::Page { url } => Backdrop::Page(Page::new(
            "/sites/",
            &url,
            elements.iter().map(|fixated| fixated.element.clone()).collect(),
        )),
    };
    let scene = Scene { width: surface.width, height: surface.height, backdrop };
    let stimulus = StimulusView::new(scene, surface.duration_ms);
    Shown {
        filter,
        surface: StoredValue::new(surface),
        elements: StoredValue::new(elements),
        stimulus,
    }
}
