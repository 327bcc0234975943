//! A study's tabs, and which page each leads to.

use tacit_protocol::study::StepKind;
use uuid::Uuid;

use super::heading;
use crate::builder::{self, Draft};
use crate::study::{Filter, OpenStudy};
use crate::ui::*;
use crate::{manage, results, session};

const TABS: [(&str, &str); 10] = [
    ("", "Overview"),
    ("design", "Design"),
    ("sessions", "Sessions"),
    ("gaze", "Gaze"),
    ("areas", "Areas"),
    ("trials", "Trials"),
    ("answers", "Answers"),
    ("analysis", "Analysis"),
    ("exports", "Exports"),
    ("manage", "Manage"),
];

pub fn page(id: Uuid) -> AnyView {
    OpenStudy::load(id, frame)
}

fn frame(study: OpenStudy) -> AnyView {
    let (draft, filter) = (Draft::of(study), Filter::on(study));
    let (tab, item) = (address::segment(2), address::segment(3));
    let navigation = live(move || {
        let current = tab();
        let entry = |(path, name)| (study.href(&format!("/{path}")), name, current == path);
        let has = |is_it: fn(&StepKind) -> bool| {
            study.get().design.steps.iter().any(|step| is_it(&step.kind))
        };
        let is_useful = |(path, _): &(&str, &str)| match *path {
            "trials" => has(|kind| matches!(kind, StepKind::Trials(_))),
            "answers" => has(|kind| matches!(kind, StepKind::Question(_))),
            _ => true,
        };
        tabs("tabs", "Study", TABS.into_iter().filter(is_useful).map(entry).collect())
    });
    let content = keyed(
        move || (tab(), item()),
        move |(tab, item)| match (tab.as_str(), item.parse()) {
            ("sessions", Ok(id)) => session::page(filter, id),
            ("", _) => results::overview::page(filter),
            ("sessions", _) => results::quality::page(filter),
            ("gaze", _) => results::gaze::page(filter),
            ("areas", _) => results::areas::page(filter),
            ("trials", _) => results::experiment::page(filter),
            ("answers", _) => results::answers::page(filter),
            ("analysis", _) => views![results::settings::page(filter), results::tags::card(filter)],
            ("exports", _) => results::exports::page(filter),
            ("design", _) => builder::page(draft, &item),
            ("manage", _) => manage::page(study),
            _ => not_found(),
        },
    );
    let shows_results = move || !matches!(tab().as_str(), "design" | "analysis" | "manage");
    let controls = move || {
        let condition = when(move || item().is_empty(), move || filter.group_controls());
        block("toolbar", views![filter.analysis_control(), condition])
    };
    let shows_present = move || shows_results() && !filter.is_frozen();
    views![
        heading::head(draft),
        block("tabbar", views![navigation, when(shows_results, controls)]),
        manage::jobs::alarm(study),
        when(shows_present, move || results::status::notices(study)),
        when(shows_results, move || filter.amendment()),
        content,
        draft.save_bar(),
    ]
}
