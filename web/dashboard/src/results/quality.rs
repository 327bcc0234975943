//! The table of sessions, with each one's quality.

use tacit_protocol::Paged;
use tacit_protocol::analysis::{Grade, SessionQuality};

use super::{Lens, exclusions};
use crate::ui::*;
use crate::{api, session};

pub fn grade_badge(grade: Grade) -> AnyView {
    let tone = match grade {
        Grade::Good => Tone::Good,
        Grade::Fair => Tone::Accent,
        Grade::Poor => Tone::Warning,
        Grade::Unusable => Tone::Bad,
    };
    badge(tone, format::label(grade))
}

pub fn page(lens: Lens) -> AnyView {
    lens.tab(|lens| {
        views![sessions(lens), lens.is_editable().then(|| session::previews(lens.study))]
    })
}

fn sessions(lens: Lens) -> AnyView {
    let (pager, grade, excluded) =
        (Pager::new(), Bind::new(None::<Grade>), Bind::new(None::<bool>));
    let rows = Remote::<Paged<SessionQuality>>::at(move || {
        let filter = [
            ("grade", grade.get().map(format::name)),
            ("excluded", excluded.get().map(|excluded| excluded.to_string())),
        ];
        pager.query(api::query(lens.path("/quality"), &filter))
    });
    let reload = move || rows.reload();
    let content = rows.refreshing(5, |_| true).view(move |page| {
        if page.total == 0 {
            return match (grade.peek(), excluded.peek()) {
                (None, None) => empty(
                    Icon::People,
                    "No sessions yet",
                    "They appear here as people take the study.",
                ),
                _ => empty(Icon::People, "No such sessions", "None passes the filters."),
            };
        }
        let columns = [
            Column::text("Subject").sorted(pager, "pseudonym"),
            Column::text("Started").sorted(pager, "started"),
            Column::text("Condition").sorted(pager, "condition"),
            Column::text("Quality").sorted(pager, "grade"),
            Column::end("Measured").sorted(pager, "measured_error"),
            Column::end("Expected").sorted(pager, "expected_error"),
            Column::end("Data loss").sorted(pager, "data_loss"),
            Column::end("Rate").sorted(pager, "rate"),
            Column::end("In the results"),
        ];
        let guessed = page.items.iter().any(|row| row.degrees_estimated);
        views![
            table(&columns, page.items.iter().map(|row| line(lens, row, reload))),
            guessed
                .then(|| muted("~ The screen's size is a guess, so these degrees are estimates.")),
            pager.view(page),
        ]
    });
    let mut grades = choices([(None, "All")]);
    grades.extend(Grade::ALL.map(|grade| (Some(grade), format::label(grade))));
    let kinds = choices([(None, "All"), (Some(false), "Not excluded"), (Some(true), "Excluded")]);
    let rules = || button("Exclusion rules").on(move || exclusions::edit_rules(lens.study, reload));
    let controls = views![
        Field::new("Grade").select(grades, pager.filter(grade)),
        Field::new("Show").select(kinds, pager.filter(excluded)),
        button("Find by id").on(move || session::find(lens.study)),
        lens.is_editable().then(rules),
    ];
    card_with(
        "Sessions",
        "Error is measured on validation targets, or expected without them.",
        controls,
        content,
    )
}

fn line(
    lens: Lens,
    row: &SessionQuality,
    reload: impl Fn() + Copy + Send + Sync + 'static,
) -> Vec<AnyView> {
    let about = if row.degrees_estimated { "~" } else { "" };
    let degrees =
        |error| format::or_missing(error, |error| format!("{about}{}", format::degrees(error)));
    let state = (!row.is_completed()).then(|| session::state_badge(row.state, row.outcome));
    let reasons = view! { <small class="reasons">{reasons(row)}</small> };
    cells![
        link(lens.study.path(&format!("/sessions/{}", row.session_id)), &row.pseudonym),
        muted(format::moment(row.started_at)),
        row.condition.clone().unwrap_or_else(|| format::MISSING.into()),
        views![crate::ui::row(views![row.grade.map(grade_badge), state]), reasons],
        degrees(row.measured_error_deg),
        degrees(row.expected_error_deg),
        format::or_missing(row.data_loss, format::percent),
        format::or_missing(row.rate_hz, format::hertz),
        exclusions::standing(row, lens.is_editable(), reload),
    ]
}

/// Why a session is excluded, and what keeps its grade down.
pub fn reasons(row: &SessionQuality) -> String {
    let mut reasons = row.exclusion.as_ref().map(|why| why.reasons.clone()).unwrap_or_default();
    let further: Vec<_> =
        row.reasons.iter().filter(|why| !reasons.contains(why)).cloned().collect();
    reasons.extend(further);
    reasons.join(" ")
}
