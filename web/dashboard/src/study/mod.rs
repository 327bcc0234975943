//! One study: its heading, its tabs, and what they all need.

mod builder;
mod jobs;
mod manage;
mod publish;

use std::sync::Arc;

use tacit_protocol::account::Role;
use tacit_protocol::stimulus::{Stimulus, StimulusState};
use tacit_protocol::study::{Study, StudyState};
use uuid::Uuid;

pub use publish::participant_link;

use crate::results::{self, Lens};
use crate::ui::*;
use crate::{session, shell};

/// The open study, for the pages within it. They are built only once it has loaded.
#[derive(Clone, Copy)]
pub struct Open {
    pub id: Uuid,
    pub is_owner: bool,
    pub stimuli: Remote<Vec<Stimulus>>,
    remote: Remote<Study>,
    latest: Memo<Arc<Study>>,
}

impl Open {
    /// The study as last saved.
    pub fn get(self) -> Arc<Study> {
        self.latest.get()
    }

    /// A path below the study, both in the API and in the dashboard.
    pub fn path(self, rest: &str) -> String {
        format!("/studies/{}{rest}", self.id)
    }

    pub fn stimulus(self, id: Uuid) -> Option<Stimulus> {
        self.stimuli.get()?.iter().find(|stimulus| stimulus.id == id).cloned()
    }

    /// `controls`, if the reader may change the study.
    pub fn for_owner(self, controls: impl FnOnce() -> AnyView) -> AnyView {
        if self.is_owner { controls() } else { nothing() }
    }

    /// Chooses one condition or all; nothing if the study has none.
    pub fn condition_filter(self, condition: Bind<Option<String>>) -> AnyView {
        let names = self.get().design.conditions.clone();
        if names.is_empty() {
            return nothing();
        }
        let mut options = choices([(None, "All")]);
        options.extend(names.into_iter().map(|name| (Some(name.clone()), name)));
        Field::new("Condition").select(options, condition)
    }
}

pub fn state_badge(state: StudyState) -> AnyView {
    let tone = match state {
        StudyState::Draft => Tone::Warning,
        StudyState::Open => Tone::Good,
        StudyState::Closed => Tone::Neutral,
    };
    badge(tone, format::label(state))
}

pub fn page(id: Uuid) -> AnyView {
    let remote = Remote::<Study>::at(move || format!("/studies/{id}")).refreshing(5, |_| true);
    let stimuli = Remote::<Vec<Stimulus>>::all(move || format!("/studies/{id}/stimuli"))
        .refreshing(1, |all| all.iter().any(|one| one.state == StimulusState::Processing));
    remote.once(move |study| {
        let first = Arc::new(study.clone());
        let latest = Memo::new(move |_| remote.get().unwrap_or_else(|| first.clone()));
        let is_owner = study.summary.role == Role::Owner;
        frame(Open { id, is_owner, stimuli, remote, latest })
    })
}

fn frame(study: Open) -> AnyView {
    let (draft, lens) = (builder::Draft::of(study), Lens::on(study));
    let (tab, item) = (shell::segment(2), shell::segment(3));
    let navigation = live(move || {
        let current = tab();
        let entry = |(path, name)| (study.path(&format!("/{path}")), name, current == path);
        let entries = [
            ("", "Overview"),
            ("design", "Design"),
            ("sessions", "Sessions"),
            ("gaze", "Gaze"),
            ("areas", "Areas"),
            ("exports", "Exports"),
            ("manage", "Manage"),
        ];
        tabs("tabs", "Study", entries.map(entry).into())
    });
    let content = keyed(
        move || (tab(), item()),
        move |(tab, item)| match (tab.as_str(), item.parse()) {
            ("sessions", Ok(id)) => session::page(study, id),
            ("", _) => results::overview::page(lens),
            ("sessions", _) => results::quality::page(lens),
            ("gaze", _) => results::gaze::page(lens),
            ("areas", _) => results::areas::page(lens),
            ("exports", _) => results::exports::page(lens),
            ("design", _) => builder::page(draft, &item),
            ("manage", _) => manage::page(study),
            _ => shell::not_found(),
        },
    );
    let shows_results = move || !matches!(tab().as_str(), "design" | "manage") && item().is_empty();
    let navigation =
        block("tabbar", views![navigation, when(shows_results, move || lens.controls())]);
    let (head, alarm) = (publish::head(draft), jobs::alarm(study));
    views![head, navigation, alarm, content, draft.save_bar()]
}
