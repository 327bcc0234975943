//! Whether a study's data is good, at a glance.

use tacit_protocol::Paged;
use tacit_protocol::analysis::{ConditionCounts, Distribution, MethodSummary, Overview, StepReach};
use tacit_protocol::participation::{CheckCounts, CheckStage};
use tacit_protocol::session::Session;

use crate::chart::{Axis, EXPECTED, MEASURED, Plot, Span, bar_rows, span_rows};
use crate::study::{Filter, OpenStudy, participant_link};
use crate::ui::*;
use crate::{api, session};

pub fn page(filter: Filter) -> AnyView {
    filter.view(|filter| {
        let overview =
            Remote::<Overview>::at(move || filter.path("/overview")).refreshing(5, |_| true);
        let figures = overview.view(move |overview| match overview.total.started {
            0 if filter.is_frozen() || filter.condition.with(Option::is_some) => {
                block("card", empty(Icon::People, "No sessions", "The chosen data holds none."))
            }
            0 => welcome(filter.study),
            _ => figures(overview),
        });
        views![
            figures,
            (!filter.is_frozen()).then(|| views![camera_checks(filter), latest(filter)])
        ]
    })
}

fn welcome(study: OpenStudy) -> AnyView {
    let help = "Design the study, preview it, open it, and send out this link.";
    let content = views![
        empty(Icon::People, "Nobody has taken part yet", help),
        live(move || participant_link(study)),
    ];
    block("card", content)
}

fn camera_checks(filter: Filter) -> AnyView {
    let checks = Remote::<CheckCounts>::at(move || filter.study.path("/camera-checks"));
    checks.refreshing(5, |_| true).view(|checks| {
        let all: u32 = checks.stages.iter().map(|count| count.browsers).sum();
        if all == 0 {
            return nothing();
        }
        let rows = checks.stages.iter().map(|count| {
            let label = match count.stage {
                CheckStage::Waiting => "Camera not yet started",
                CheckStage::CameraRefused => "Camera not allowed",
                CheckStage::CameraFailed => "No working camera",
                CheckStage::TrackerFailed => "Tracker failed",
                CheckStage::NoFace => "No face found",
                CheckStage::FaceSeen => "Face found, but did not go on",
            };
            (label.into_any(), share(count.browsers, all), count.browsers.to_string())
        });
        let about = format!(
            "{} agreed to take part and went no further, or not yet. They have no session and no condition.",
            format::count(all, "visitor")
        );
        card("Drop-outs at the camera check", &about, bar_rows(rows))
    })
}

fn latest(filter: Filter) -> AnyView {
    let path = move || {
        api::query(filter.study.path("/sessions?limit=6"), &[("condition", filter.condition.get())])
    };
    let sessions = Remote::<Paged<Session>>::at(path).refreshing(3, |_| true);
    sessions.view(move |page| {
        if page.total == 0 {
            return nothing();
        }
        let all = live(move || button("All sessions").to(filter.study.href("/sessions")));
        card_with(
            "Latest sessions",
            "Live, as they run.",
            all,
            session::table_of(filter.study, &page.items),
        )
    })
}

fn figures(overview: &Overview) -> AnyView {
    let Overview { total, measured_error_deg: measured, expected_error_deg: expected, .. } =
        overview;
    let median = |errors: &Option<Distribution>| {
        format::or_missing(errors.as_ref(), |errors| format::degrees(errors.median))
    };
    let excluded = total.excluded_by_rule + total.excluded_by_hand;
    let stats = views![
        stat(
            "Started",
            total.started.to_string(),
            format!("{} running, {} dropped out", total.running, total.dropped_out)
        ),
        stat("In the results", total.included.to_string(), format!("{excluded} excluded")),
        stat("Measured error", median(measured), "Median, on validation targets"),
        stat("Expected error", median(expected), "Median; an estimate without targets"),
    ];
    let reach =
        [measured, expected].into_iter().flatten().map(|errors| errors.max).fold(4.0, f64::max);
    let charts = views![
        card(
            "Measured error",
            &format!("Each included session's mean error per sample, by {}.", overview.method),
            histogram(
                measured.as_ref(),
                MEASURED,
                reach,
                "It needs a session that reached validation."
            ),
        ),
        card(
            "Expected error",
            "What each calibration predicts of itself. This is not a measurement.",
            histogram(
                expected.as_ref(),
                EXPECTED,
                reach,
                "It needs a session calibrated by fused."
            ),
        ),
        card(
            "Where people drop out",
            "How many reached each step, of those who were given it.",
            funnel(&overview.steps)
        ),
        block(
            "stack fill",
            views![
                card(
                    "Quality grades",
                    "Of all graded sessions, excluded or not.",
                    grades(overview)
                ),
                card(
                    "Methods side by side",
                    "Measured error: the median and the middle half.",
                    methods(&overview.methods)
                ),
            ]
        ),
    ];
    let simulated =
        "This study holds simulated participants. Their figures say nothing about real people.";
    views![
        overview.simulated.then(|| notice(Tone::Warning, simulated)),
        block("stats", stats),
        block("halves", charts),
        conditions(overview),
    ]
}

fn histogram(errors: Option<&Distribution>, series: usize, reach: f64, help: &str) -> AnyView {
    let Some(errors) = errors else { return empty(Icon::Target, "Not known yet", help) };
    let limit = Distribution::BIN * Distribution::BINS as f64;
    let counts = errors.histogram.iter().map(|count| f64::from(*count));
    let mut plot = Plot::new(
        Axis::from_zero("Error (°)", [(reach + Distribution::BIN).min(limit)]),
        Axis::from_zero("Sessions", counts.clone()).whole(),
    );
    for (bin, count) in counts.enumerate().filter(|(_, count)| *count > 0.0) {
        let (from, to) = (bin as f64 * Distribution::BIN, (bin + 1) as f64 * Distribution::BIN);
        let range =
            if to < limit { format!("{from}° to {to}°") } else { format!("{from}° and more") };
        plot.bar(series, (from, to), count, format!("{range}: {count}"));
    }
    let summary = format!(
        "{}: median {:.1}°, middle half {:.1}° to {:.1}°, worst {:.1}°.",
        format::count(errors.count, "session"),
        errors.median,
        errors.lower_quartile,
        errors.upper_quartile,
        errors.max,
    );
    views![plot.view(&summary), muted(summary)]
}

fn share(part: u32, whole: u32) -> f64 {
    f64::from(part) / f64::from(whole.max(1))
}

fn funnel(steps: &[StepReach]) -> AnyView {
    bar_rows(steps.iter().map(|step| {
        let left = if step.left_here > 0 {
            format!("{} left here · ", step.left_here)
        } else {
            String::new()
        };
        let figure = format!("{left}{} of {}", step.reached, step.assigned);
        (step.name.clone().into_any(), share(step.reached, step.assigned), figure)
    }))
}

fn grades(overview: &Overview) -> AnyView {
    let graded = overview.grades.iter().map(|count| count.sessions).sum();
    bar_rows(overview.grades.iter().map(|count| {
        (
            session::grade_badge(count.grade),
            share(count.sessions, graded),
            count.sessions.to_string(),
        )
    }))
}

fn methods(methods: &[MethodSummary]) -> AnyView {
    let span = |summary: &MethodSummary| {
        let errors = summary.measured_error_deg.as_ref();
        let median = format::or_missing(errors, |errors| format::degrees(errors.median));
        Span {
            label: summary.method.to_string(),
            series: MEASURED,
            values: errors
                .map(|errors| [errors.lower_quartile, errors.median, errors.upper_quartile]),
            figure: format!("{median} · {} of {} ready", summary.ready, summary.fitted),
        }
    };
    match methods {
        [] => muted("No session has been fitted yet."),
        methods => span_rows("degrees", methods.iter().map(span).collect()),
    }
}

fn conditions(overview: &Overview) -> AnyView {
    let line = |counts: &ConditionCounts| {
        let figures = [
            counts.started,
            counts.completed,
            counts.dropped_out,
            counts.excluded_by_rule,
            counts.excluded_by_hand,
            counts.included,
        ];
        let name = counts.condition.clone().unwrap_or_else(|| "Everyone".into());
        [name]
            .into_iter()
            .chain(figures.map(|figure| figure.to_string()))
            .map(IntoAny::into_any)
            .collect()
    };
    let titles = [
        "Started",
        "Completed",
        "Dropped out",
        "Excluded by rule",
        "Excluded by hand",
        "In the results",
    ];
    let rows = overview.conditions.iter().chain([&overview.total]).map(line);
    let about = "Uneven losses between conditions can bias a comparison.";
    card("Losses by condition", about, table(&Column::many(&["Condition"], &titles), rows))
}
