//! Sessions as they happen, before they are graded.

use tacit_protocol::Paged;
use tacit_protocol::session::Session;

use crate::study::{Open, steps};
use crate::ui::*;

/// The latest previews, if there are any.
pub fn previews(study: Open) -> AnyView {
    let sessions =
        Remote::<Paged<Session>>::at(move || study.path("/sessions?preview=true&limit=10"));
    sessions.refreshing(5, |_| true).view(move |page| match page.total {
        0 => nothing(),
        _ => card("Latest previews", "They enter no result.", table_of(study, &page.items)),
    })
}

pub fn table_of(study: Open, sessions: &[Session]) -> AnyView {
    let current = study.get();
    let line = |session: &Session| {
        let reached = session.last_step.as_ref().map(|id| {
            let place = session.steps.iter().position(|step| step == id).map_or(0, |at| at + 1);
            let title = current.design.step(id).map_or(id.clone(), steps::title);
            format!("{place} of {}: {title}", session.steps.len())
        });
        let calibration = session.calibration.as_ref();
        let expected = calibration.and_then(|calibration| calibration.expected_error);
        cells![
            link(study.path(&format!("/sessions/{}", session.id)), &session.pseudonym),
            super::state_badge(session.state, session.outcome),
            reached,
            format::moment(session.started_at),
            calibration.map(super::calibration_badge),
            format::or_missing(expected, |error| format::degrees(error.mean_deg)),
        ]
    };
    let columns =
        Column::many(&["Subject", "State", "Step", "Started", "Calibration"], &["Expected error"]);
    table(&columns, sessions.iter().map(line))
}
