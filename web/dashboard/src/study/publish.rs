//! A study's heading: its state, its link and its preview.

use tacit_protocol::study::{StudyChange, StudyState};

use super::Open;
use super::builder::Draft;
use crate::api;
use crate::ui::*;

pub fn head(draft: Draft) -> AnyView {
    let (study, task) = (draft.study, Task::new());
    let switch = move |state| {
        task.run(async move {
            if state == StudyState::Open {
                draft.save().await?;
            }
            let change = StudyChange { state: Some(state), ..StudyChange::default() };
            study.remote.set(api::patch(study.path(""), change).await?);
            Ok(())
        });
    };
    let head = live(move || {
        let summary = &study.get().summary;
        let detail = views![
            super::state_badge(summary.state),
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

/// The participants' link, with the placeholders that the recruitment platform fills in.
pub fn participant_link(study: Open) -> AnyView {
    use tacit_protocol::study::Platform::{Link, Prolific, Qualtrics, Sona};
    let study = study.get();
    let recruitment = &study.design.recruitment;
    let parameter = |name: &String| match recruitment.platform {
        Prolific => format!("{name}={{{{%{name}%}}}}"),
        Sona => format!("{name}=%{}%", name.to_uppercase()),
        Qualtrics => format!("{name}=${{e://Field/{name}}}"),
        Link => format!("{name}={}", name.to_uppercase()),
    };
    let query = recruitment.parameters().iter().map(parameter).collect::<Vec<_>>().join("&");
    let separator = if query.is_empty() { "" } else { "?" };
    let link = format!("{}{separator}{query}", api::absolute(&study.summary.link));
    let host = window().location().hostname().unwrap_or_default();
    let caveat = if study.summary.state != StudyState::Open {
        Some("Nobody can join until the study is open.")
    } else if matches!(host.as_str(), "localhost" | "127.0.0.1" | "[::1]") {
        Some("This link works only on this computer. For others, serve Tacit over HTTPS.")
    } else if !window().is_secure_context() {
        Some("Browsers allow the camera only over HTTPS, which this address does not use.")
    } else {
        None
    };
    views![copyable("Participants' link", link), caveat.map(|text| notice(Tone::Neutral, text))]
}

fn show_link(study: Open) {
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
            super::builder::site_warnings(draft.study),
            row(starts),
        ]
    });
}
