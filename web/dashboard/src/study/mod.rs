//! The open study, as all the pages within it need it.

mod filter;
mod link;

use std::sync::Arc;

use tacit_protocol::account::Role;
use tacit_protocol::stimulus::{Stimulus, StimulusState};
use tacit_protocol::study::{Study, StudyState};
use uuid::Uuid;

pub use filter::{CONDITION, Filter, PARTICIPANT, SURFACE};
pub use link::participant_link;

use crate::ui::*;

/// The open study, for the pages within it. They are built only once it has loaded.
#[derive(Clone, Copy)]
pub struct OpenStudy {
    pub id: Uuid,
    pub is_owner: bool,
    pub stimuli: Remote<Vec<Stimulus>>,
    pub address: Address,
    remote: Remote<Study>,
    latest: Memo<Arc<Study>>,
}

impl OpenStudy {
    /// What `content` makes of the study, once it has loaded.
    pub fn load(id: Uuid, content: fn(Self) -> AnyView) -> AnyView {
        let remote = Remote::<Study>::at(move || format!("/studies/{id}")).refreshing(5, |_| true);
        let stimuli = Remote::<Vec<Stimulus>>::all(move || format!("/studies/{id}/stimuli"))
            .refreshing(1, |all| all.iter().any(|one| one.state == StimulusState::Processing));
        let address = Address::current();
        remote.once(move |study| {
            let first = Arc::new(study.clone());
            let latest = Memo::new(move |_| remote.get().unwrap_or_else(|| first.clone()));
            let is_owner = study.summary.role == Role::Owner;
            content(Self { id, is_owner, stimuli, address, remote, latest })
        })
    }

    /// The study as last saved.
    pub fn get(self) -> Arc<Study> {
        self.latest.get()
    }

    /// Takes the study as the server gave it back after a change.
    pub fn set(self, study: Study) {
        self.remote.set(study);
    }

    /// A path below the study in the API.
    pub fn path(self, rest: &str) -> String {
        format!("/studies/{}{rest}", self.id)
    }

    /// The address of a page of the study, with all that is chosen now.
    pub fn href(self, rest: &str) -> String {
        self.address.with(&self.path(rest), &[])
    }

    /// A link to such an address, which follows what is chosen.
    pub fn link(self, rest: String, text: &str) -> AnyView {
        let text = text.to_owned();
        live(move || link(self.href(&rest), &text))
    }

    pub fn stimulus(self, id: Uuid) -> Option<Stimulus> {
        self.stimuli.get()?.iter().find(|stimulus| stimulus.id == id).cloned()
    }

    /// `controls`, if the reader may change the study.
    pub fn for_owner(self, controls: impl FnOnce() -> AnyView) -> AnyView {
        if self.is_owner { controls() } else { nothing() }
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
