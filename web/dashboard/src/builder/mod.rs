//! The builder: a study's design and settings, edited as a draft and saved together.

mod calibration;
mod conditions;
mod draft;
mod files;
mod flow;
mod general;
mod question;
mod recruitment;
mod step;
mod steps;
mod texts;
mod trials;
mod website;

pub use draft::Draft;
pub use website::site_warnings;

use crate::ui::*;

type Section = (&'static str, &'static str, fn(Draft) -> AnyView);

const SECTIONS: [Section; 6] = [
    ("", "Steps", steps::section),
    ("texts", "Consent and texts", texts::section),
    ("recruitment", "Recruitment", recruitment::section),
    ("calibration", "Calibration", calibration::section),
    ("files", "Files", files::section),
    ("general", "Name and privacy", general::section),
];

pub fn page(draft: Draft, section: &str) -> AnyView {
    let Some((_, _, content)) = SECTIONS.iter().find(|(path, ..)| *path == section) else {
        return not_found();
    };
    let entry = |(path, name, _): Section| {
        (draft.study.href(&format!("/design/{path}")), name, path == section)
    };
    let menu = tabs("menu", "Design", SECTIONS.map(entry).into());
    block("with-menu", views![menu, block("stack", content(draft))])
}

/// Controls that a viewer can read but not use.
fn editable(draft: Draft, controls: AnyView) -> AnyView {
    view! { <fieldset class="stack" disabled=!draft.study.is_owner>{controls}</fieldset> }
        .into_any()
}

/// A card of settings.
fn group(draft: Draft, title: &str, about: &str, controls: AnyView) -> AnyView {
    card(title, about, editable(draft, controls))
}

/// Fields side by side.
fn beside(fields: AnyView) -> AnyView {
    block("fields", fields)
}

fn seconds(milliseconds: Bind<u32>) -> Bind<f64> {
    milliseconds
        .map(|ms| f64::from(ms) / 1000.0, |ms, seconds| *ms = (seconds * 1000.0).round() as u32)
}
