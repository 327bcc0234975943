//! How the areas of interest (AOIs) were looked at, by condition.

use tacit_protocol::analysis::{Area, AreaResult, AreaResults, ConditionResult, Estimate};

use crate::chart::{Axis, Plot, Span, legend, span_rows};
use crate::results::estimates::{draw_shares, figure, range};
use crate::results::surfaces::Shown;
use crate::ui::*;

struct Measure {
    name: &'static str,
    unit: &'static str,
    /// From the API's unit to `unit`.
    scale: f64,
    decimals: usize,
    of: fn(&ConditionResult) -> &Option<Estimate>,
}

const MEASURES: [Measure; 5] = [
    Measure { name: "Dwell", unit: "seconds", scale: 1e-3, decimals: 2, of: |all| &all.dwell_ms },
    Measure {
        name: "First fixation",
        unit: "seconds, of those who looked",
        scale: 1e-3,
        decimals: 2,
        of: |all| &all.first_fixation_ms,
    },
    Measure { name: "Visits", unit: "visits", scale: 1.0, decimals: 1, of: |all| &all.visits },
    Measure {
        name: "Looked at all",
        unit: "% of participants",
        scale: 100.0,
        decimals: 0,
        of: |all| &all.looked,
    },
    Measure {
        name: "Share",
        unit: "% of fixation time",
        scale: 100.0,
        decimals: 0,
        of: |all| &all.share,
    },
];

pub fn cards(shown: Shown, saved: Bind<Vec<Area>>) -> AnyView {
    when(
        move || !saved.with(Vec::is_empty),
        move || {
            let results = Remote::<AreaResults>::at(move || {
                saved.with(|_| ());
                shown.path("/area-results")
            });
            let (measure, area) = (Bind::new(0), Bind::new(None));
            let spans = results.view(move |results| {
                if results.areas.iter().all(|area| area.conditions.is_empty()) {
                    return empty(
                        Icon::Eye,
                        "No gaze yet",
                        "The areas are saved, and wait for it.",
                    );
                }
                let results = results.clone();
                live(move || {
                    let measure = &MEASURES[measure.get()];
                    views![compare(&results, measure), differences(&results, measure)]
                })
            });
            let course = live(move || {
                results.get().map_or_else(nothing, |results| over_time(&results, area.get()))
            });
            let names = saved.keyed(
                |areas| areas.into_iter().map(|area| area.name).collect::<Vec<_>>(),
                move |names| {
                    area.set(names.first().cloned());
                    let mut options = choices([(None, "All")]);
                    options.extend(names.into_iter().map(|name| (Some(name.clone()), name)));
                    Field::new("Area").select(options, area)
                },
            );
            let measures = segmented(
                "Measure",
                choices(MEASURES.iter().map(|one| one.name).enumerate()),
                measure,
            );
            views![
                card_with(
                    "Results",
                    "Means over participants, with 95% confidence intervals.",
                    measures,
                    spans
                ),
                card_with("Share of looks over time", "", names, course),
            ]
        },
    )
}

fn title(area: &AreaResult, result: &ConditionResult) -> String {
    let condition = result.condition.iter().map(|name| format!(" · {name}"));
    condition.fold(area.name.clone(), |title, condition| title + &condition)
}

fn differences(results: &AreaResults, measure: &Measure) -> AnyView {
    let line = |area: &AreaResult, difference: &ConditionResult| {
        let [first, other] = [&area.conditions[0], difference]
            .map(|one| one.condition.as_deref().unwrap_or(format::MISSING));
        let estimate = (measure.of)(difference).as_ref();
        cells![
            area.name.clone(),
            format!("{other} less {first}"),
            format::or_missing(estimate, |it| figure(it, measure.scale, measure.decimals))
        ]
    };
    let lines = results
        .areas
        .iter()
        .flat_map(|area| area.differences.iter().map(move |one| line(area, one)));
    match Vec::from_iter(lines) {
        lines if lines.is_empty() => nothing(),
        lines => {
            table(&Column::many(&["Area", "Comparison"], &["Difference (95% interval)"]), lines)
        }
    }
}

fn compare(results: &AreaResults, measure: &Measure) -> AnyView {
    let mut conditions: Vec<_> =
        results.areas.iter().flat_map(|area| &area.conditions).map(|one| &one.condition).collect();
    conditions.sort();
    conditions.dedup();
    let span = |area: &AreaResult, result: &ConditionResult| {
        let (estimate, decimals) = ((measure.of)(result).as_ref(), measure.decimals);
        let figure = format::or_missing(estimate, |estimate| {
            format!("{} · n = {}", figure(estimate, measure.scale, decimals), estimate.participants)
        });
        Span {
            label: title(area, result) + if area.too_small { " (too small)" } else { "" },
            series: conditions.binary_search(&&result.condition).unwrap_or_default(),
            values: estimate.map(|estimate| range(estimate, measure.scale)),
            figure,
        }
    };
    let spans = results
        .areas
        .iter()
        .flat_map(|area| area.conditions.iter().map(move |result| span(area, result)));
    span_rows(measure.unit, spans.collect())
}

fn over_time(results: &AreaResults, only: Option<String>) -> AnyView {
    let areas =
        results.areas.iter().filter(|area| only.as_ref().is_none_or(|name| *name == area.name));
    let lines = areas.flat_map(|area| {
        area.conditions.iter().map(move |result| (title(area, result), &result.share_over_time[..]))
    });
    let (names, curves): (Vec<_>, Vec<_>) = lines.unzip();
    let seconds = |bins: f64| bins * results.bin_ms / 1e3;
    let times = curves.iter().map(|shares| seconds(shares.len() as f64 - 0.5));
    let mut plot =
        Plot::new(Axis::from_zero("Time (s)", times), Axis::from_zero("Share (%)", [100.0])).wide();
    draw_shares(&mut plot, &curves, seconds);
    views![plot.view("Each area's share of looks over time"), legend(names.into_iter().enumerate())]
}
