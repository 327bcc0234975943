//! Unsaved changes to a study.

use std::collections::HashMap;
use std::sync::LazyLock;

use tacit_protocol::study::{Design, Study, StudyChange, StudySettings};
use uuid::Uuid;

use crate::api;
use crate::study::OpenStudy;
use crate::ui::*;

#[derive(Clone, PartialEq)]
struct Document {
    name: String,
    design: Design,
    settings: StudySettings,
}

#[derive(Clone, PartialEq)]
struct Edit {
    /// What the changes were made to.
    base: Document,
    base_revision: u32,
    changed: Document,
}

/// Changes outlive their page, so that neither a detour nor an expired sign-in loses them.
static UNSAVED: LazyLock<ArcStoredValue<HashMap<Uuid, Edit>>> = LazyLock::new(|| {
    window_event_listener(leptos::ev::beforeunload, |event| {
        if !UNSAVED.read_value().is_empty() {
            event.prevent_default();
        }
    });
    ArcStoredValue::default()
});

#[derive(Clone, Copy)]
pub struct Draft {
    pub study: OpenStudy,
    pub name: Bind<String>,
    pub design: Bind<Design>,
    pub settings: Bind<StudySettings>,
    edit: Bind<Edit>,
}

impl Edit {
    fn of(study: &Study) -> Self {
        let Study { summary, design, settings, .. } = study.clone();
        let base = Document { name: summary.name, design, settings };
        Self { changed: base.clone(), base, base_revision: summary.revision }
    }

    fn is_changed(&self) -> bool {
        self.changed != self.base
    }

    /// Only what differs, so that a colleague's change to the rest survives.
    fn change(&self) -> StudyChange {
        let Document { name, design, settings } = self.changed.clone();
        let design = (design != self.base.design).then_some(design);
        StudyChange {
            name: (name != self.base.name).then_some(name),
            state: None,
            base_revision: design.is_some().then_some(self.base_revision),
            design,
            settings: (settings != self.base.settings).then_some(settings),
        }
    }

    fn faults(&self) -> Vec<String> {
        let Document { design, settings, .. } = &self.changed;
        let steps = design.steps.iter().enumerate();
        let unfilled = steps
            .filter(|(_, step)| (*step).clone().uploads_mut().any(|id| id.is_nil()))
            .map(|(index, _)| format!("Step {}: choose or upload a file.", index + 1));
        let faults = design.faults().into_iter().chain(settings.faults());
        unfilled.chain(faults.map(|fault| fault.message)).collect()
    }
}

impl Draft {
    pub fn of(study: OpenStudy) -> Self {
        let kept = UNSAVED.read_value().get(&study.id).filter(|_| study.is_owner).cloned();
        let edit = Bind::new(kept.unwrap_or_else(|| Edit::of(&study.get())));
        Effect::new(move || {
            let saved = Edit::of(&study.get());
            if !edit.peek().is_changed() {
                edit.set(saved);
            }
        });
        Effect::new(move || match edit.get() {
            edit if edit.is_changed() => drop(UNSAVED.write_value().insert(study.id, edit)),
            _ => Self::forget(study.id),
        });
        Self {
            study,
            name: edit.part(|edit| &mut edit.changed.name),
            design: edit.part(|edit| &mut edit.changed.design),
            settings: edit.part(|edit| &mut edit.changed.settings),
            edit,
        }
    }

    pub fn forget(study: Uuid) {
        UNSAVED.write_value().remove(&study);
    }

    pub fn forget_all() {
        UNSAVED.write_value().clear();
    }

    /// The names of the studies that have unsaved changes.
    pub fn unsaved_studies() -> Vec<String> {
        UNSAVED.read_value().values().map(|edit| edit.base.name.clone()).collect()
    }

    pub fn is_changed(self) -> bool {
        self.edit.with(Edit::is_changed)
    }

    pub async fn save(self) -> api::Result<()> {
        let sent = self.edit.peek();
        if !sent.is_changed() {
            return Ok(());
        }
        if let faults @ [_, ..] = sent.faults().as_slice() {
            return Err(api::invalid(faults[..faults.len().min(5)].join("\n")));
        }
        let saved: Study = api::patch(self.study.path(""), sent.change()).await?;
        Self::forget(self.study.id);
        self.edit.update(|edit| {
            let typed_meanwhile = (edit.changed != sent.changed).then(|| edit.changed.clone());
            *edit = Edit::of(&saved);
            if let Some(changed) = typed_meanwhile {
                edit.changed = changed;
            }
        });
        self.study.set(saved);
        overlay::toast("Saved");
        Ok(())
    }

    pub fn save_bar(self) -> AnyView {
        let bar = move || {
            let task = Task::new();
            let sessions = self.study.get().summary.sessions;
            let text = match sessions.running + sessions.finished + sessions.abandoned {
                0 => "You have unsaved changes.",
                _ => "You have unsaved changes. Earlier sessions keep the design that they saw.",
            };
            let buttons = views![
                button("Discard").on(move || self.edit.set(Edit::of(&self.study.get()))),
                button("Save")
                    .primary()
                    .disabled(move || task.busy())
                    .on(move || task.run(self.save())),
            ];
            block(
                "savebar",
                views![task.error(), block("toolbar", views![prose(text), row(buttons)])],
            )
        };
        when(move || self.is_changed(), bar)
    }
}
