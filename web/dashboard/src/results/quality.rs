//! The table of sessions, with each one's quality.

use tacit_protocol::Paged;
use tacit_protocol::analysis::{Grade, SessionQuality};

use super::exclusions;
use crate::study::Filter;
use crate::ui::address::OFFSET;
use crate::ui::*;
use crate::{api, session};

pub fn page(filter: Filter) -> AnyView {
    filter.view(|filter| {
        views![sessions(filter), filter.is_editable().then(|| session::previews(filter.study))]
    })
}

fn sessions(filter: Filter) -> AnyView {
    let address = filter.study.address;
    let grade = address.parameter("grade", &[OFFSET]).map(
        |name| Grade::ALL.into_iter().find(|grade| Some(grade.name()) == name.as_deref()),
        |name, grade| *name = grade.map(|grade| grade.name().to_owned()),
    );
    let excluded = address.parameter("excluded", &[OFFSET]).parsed::<bool>();
    let pager = Pager::in_address(address);
    let rows = Remote::<Paged<SessionQuality>>::at(move || {
        let wanted = [
            ("grade", grade.get().map(format::name)),
            ("excluded", excluded.get().map(|excluded| excluded.to_string())),
        ];
        pager.query(api::query(filter.path("/quality"), &wanted))
    });
    let reload = move || rows.reload();
    let content = rows.refreshing(5, |_| true).view(move |page| {
        if page.total == 0 {
            return match (grade.peek(), excluded.peek(), filter.condition.peek()) {
                (None, None, None) => empty(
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
            table(&columns, page.items.iter().map(|row| line(filter, row, reload))),
            guessed
                .then(|| muted("~ The screen's size is a guess, so these degrees are estimates.")),
            pager.view(page),
        ]
    });
    let mut grades = choices([(None, "All")]);
    grades.extend(Grade::ALL.map(|grade| (Some(grade), format::label(grade))));
    let kinds = choices([(None, "All"), (Some(false), "Not excluded"), (Some(true), "Excluded")]);
    let rules =
        || button("Exclusion rules").on(move || exclusions::edit_rules(filter.study, reload));
    let controls = views![
        Field::new("Grade").select(grades, grade),
        Field::new("Show").select(kinds, excluded),
        button("Find by id").on(move || session::find(filter.study)),
        filter.is_editable().then(rules),
    ];
    card_with(
        "Sessions",
        "Error is measured on validation targets, or expected without them.",
        controls,
        content,
    )
}

fn line(
    filter: Filter,
    row: &SessionQuality,
    reload: impl Fn() + Copy + Send + Sync + 'static,
) -> Vec<AnyView> {
    let about = if row.degrees_estimated { "~" } else { "" };
    let degrees =
        |error| format::or_missing(error, |error| format!("{about}{}", format::degrees(error)));
    let state = (!row.is_completed()).then(|| session::state_badge(row.state, row.outcome));
    let reasons = view! { <small class="reasons">{session::reasons(row)}</small> };
    let other_method = row.method.filter(|method| *method != filter.method());
    let other_method = other_method.map(|method| badge(Tone::Neutral, format!("By {method}")));
    cells![
        filter.study.link(format!("/sessions/{}", row.session_id), &row.pseudonym),
        muted(format::moment(row.started_at)),
        row.condition.clone().unwrap_or_else(|| format::MISSING.into()),
        views![
            crate::ui::row(views![row.grade.map(session::grade_badge), state, other_method]),
            reasons
        ],
        degrees(row.measured_error_deg),
        degrees(row.expected_error_deg),
        format::or_missing(row.data_loss, format::fine_percent),
        format::or_missing(row.rate_hz, format::hertz),
        session::standing(row, filter.is_editable(), reload),
    ]
}
