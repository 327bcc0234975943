//! A study's tabs, and which page each leads to.

use uuid::Uuid;

use super::heading;
use crate::builder::{self, Draft};
use crate::study::{Filter, OpenStudy};
use crate::ui::*;
use crate::{manage, results, session};

const TABS: [(&str, &str); 8] = [
    ("", "Overview"),
    ("design", "Design"),
    ("sessions", "Sessions"),
    ("gaze", "Gaze"),
    ("areas", "Areas"),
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
        tabs("tabs", "Study", TABS.map(entry).into())
    });
    let content = keyed(
        move || (tab(), item()),
        move |(tab, item)| match (tab.as_str(), item.parse()) {
            ("sessions", Ok(id)) => session::page(filter, id),
            ("", _) => results::overview::page(filter),
            ("sessions", _) => results::quality::page(filter),
            ("gaze", _) => results::gaze::page(filter),
            ("areas", _) => results::areas::page(filter),
            ("analysis", _) => results::settings::page(filter),
            ("exports", _) => results::exports::page(filter),
            ("design", _) => builder::page(draft, &item),
            ("manage", _) => manage::page(study),
            _ => not_found(),
        },
    );
    let shows_results = move || !matches!(tab().as_str(), "design" | "analysis" | "manage");
    let controls = move || {
        let condition = when(move || item().is_empty(), move || filter.condition_control());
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
