//! A study's heading: its state, its link and its preview.

use tacit_protocol::study::{StudyChange, StudyState};

use crate::api;
use crate::builder::{self, Draft};
use crate::study::{OpenStudy, participant_link, state_badge};
use crate::ui::*;

pub fn head(draft: Draft) -> AnyView {
    let (study, task) = (draft.study, Task::new());
    let switch = move |state| {
        task.run(async move {
            if state == StudyState::Open {
                draft.save().await?;
            }
            let change = StudyChange { state: Some(state), ..StudyChange::default() };
            study.set(api::patch(study.path(""), change).await?);
            Ok(())
        });
    };
    let head = live(move || {
        let summary = &study.get().summary;
        let detail = views![
            state_badge(summary.state),
            muted(format!(
                "{} finished · {} running · revision {}{}",
                summary.sessions.finished,
                summary.sessions.running,
                summary.revision,
                if study.is_owner { "" } else { " · view only" },
            )),
        ];
        let (next, toggle) = match summary.state {
            StudyState::Draft => (StudyState::Open, button("Open study").primary()),
            StudyState::Open => (StudyState::Closed, button("Close study")),
            StudyState::Closed => (StudyState::Open, button("Reopen study")),
        };
        let actions = views![
            study.for_owner(|| button("Preview").icon(Icon::Eye).on(move || preview(draft))),
            button("Link").icon(Icon::Link).on(move || show_link(study)),
            study.for_owner(|| toggle.disabled(move || task.busy()).on(move || switch(next))),
        ];
        heading(&summary.name, detail, actions)
    });
    views![head, task.error()]
}

fn show_link(study: OpenStudy) {
    overlay::open("Participants' link", move || {
        let about = "Send it out, or paste it into your recruitment platform.";
        views![prose(about), participant_link(study)]
    });
}

fn preview(draft: Draft) {
    overlay::open("Preview", move || {
        let study = draft.study.get();
        let start = |label: String, condition: Option<&String>| {
            let link = api::query(study.preview_link.clone(), &[("condition", condition.cloned())]);
            button(label).primary().opens(link)
        };
        let starts = match study.design.conditions.as_slice() {
            [] => start("Start the preview".into(), None),
            names => list(names.iter().map(|name| start(format!("Preview {name}"), Some(name)))),
        };
        let unsaved = "Your unsaved changes are not in the preview.";
        views![
            prose("Take the study as a participant would. A preview enters no result."),
            draft.is_changed().then(|| notice(Tone::Warning, unsaved)),
            builder::site_warnings(draft.study),
            row(starts),
        ]
    });
}
