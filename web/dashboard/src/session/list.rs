//! Sessions as they happen, before they are graded.

use tacit_protocol::Paged;
use tacit_protocol::session::{Session, Subject};
use tacit_protocol::study::Step;

use crate::api;
use crate::study::OpenStudy;
use crate::ui::*;

/// Goes to a person's latest session, given the id by which their platform knows them.
pub fn find(study: OpenStudy) {
    overlay::open("Find a participant", move || {
        let (id, go) = (Bind::new(String::new()), address::navigator());
        form("Find", Field::new("Recruitment id").required().text(id), move || async move {
            let unknown =
                || api::invalid("Nobody in this study has that id, or it has been deleted.");
            let filter = [("external_id", Some(id.peek().trim().to_owned()))];
            let subjects: Paged<Subject> =
                api::get(api::query(study.path("/subjects"), &filter)).await?;
            let subject = subjects.items.first().ok_or_else(unknown)?.id;
            let sessions: Paged<Session> =
                api::get(study.path(&format!("/sessions?subject_id={subject}"))).await?;
            let session = sessions.items.first().ok_or_else(unknown)?.id;
            go(&untrack(|| study.href(&format!("/sessions/{session}"))));
            overlay::close();
            Ok(())
        })
    });
}

/// The latest previews, if there are any.
pub fn previews(study: OpenStudy) -> AnyView {
    let sessions =
        Remote::<Paged<Session>>::at(move || study.path("/sessions?preview=true&limit=10"));
    sessions.refreshing(5, |_| true).view(move |page| match page.total {
        0 => nothing(),
        _ => card("Latest previews", "They enter no result.", table_of(study, &page.items)),
    })
}

pub fn table_of(study: OpenStudy, sessions: &[Session]) -> AnyView {
    let current = study.get();
    let line = |session: &Session| {
        let reached = session.last_step.as_ref().map(|id| {
            let place = session.steps.iter().position(|step| step == id).map_or(0, |at| at + 1);
            let title = current.design.step(id).map_or(id.as_str(), Step::title);
            format!("{place} of {}: {title}", session.steps.len())
        });
        let calibration = session.calibration.as_ref();
        let expected = calibration.and_then(|calibration| calibration.expected_error);
        cells![
            study.link(format!("/sessions/{}", session.id), &session.pseudonym),
            super::state_badge(session.state, session.outcome),
            reached,
            format::moment(session.started_at),
            calibration.map(|calibration| super::calibration_badge(calibration.state)),
            format::or_missing(expected, |error| format::degrees(error.mean_deg)),
        ]
    };
    let columns =
        Column::many(&["Subject", "State", "Step", "Started", "Calibration"], &["Expected error"]);
    table(&columns, sessions.iter().map(line))
}
