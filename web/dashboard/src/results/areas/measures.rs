//! How the areas of interest (AOIs) were looked at, by condition.

use tacit_protocol::analysis::{Area, AreaResult, AreaResults, ConditionResult, Estimate};

use crate::chart::{Axis, Plot, Span, legend, span_rows};
use crate::results::surfaces::Shown;
use crate::ui::*;

/// With more lines than this, their intervals would hide one another.
const MAX_BANDS: usize = 4;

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
                live(move || compare(&results, &MEASURES[measure.get()]))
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

/// The low end, the mean and the high end.
fn range(estimate: &Estimate, scale: f64) -> [f64; 3] {
    [estimate.low, None, estimate.high].map(|end| end.unwrap_or(estimate.mean) * scale)
}

fn compare(results: &AreaResults, measure: &Measure) -> AnyView {
    let mut conditions: Vec<_> =
        results.areas.iter().flat_map(|area| &area.conditions).map(|one| &one.condition).collect();
    conditions.sort();
    conditions.dedup();
    let span = |area: &AreaResult, result: &ConditionResult| {
        let (estimate, decimals) = ((measure.of)(result).as_ref(), measure.decimals);
        let figure = format::or_missing(estimate, |estimate| {
            let [low, mean, high] = range(estimate, measure.scale);
            let interval =
                estimate.low.map(|_| format!(" ({low:.decimals$} to {high:.decimals$})"));
            format!(
                "{mean:.decimals$}{} · n = {}",
                interval.unwrap_or_default(),
                estimate.participants
            )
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
    let course = |result: &ConditionResult| -> Vec<(f64, Option<[f64; 3]>)> {
        let bins = result.share_over_time.iter().enumerate();
        bins.map(|(bin, share)| {
            (
                (bin as f64 + 0.5) * results.bin_ms / 1e3,
                share.as_ref().map(|share| range(share, 100.0)),
            )
        })
        .collect()
    };
    let lines: Vec<_> = areas
        .flat_map(|area| {
            area.conditions.iter().map(move |result| (title(area, result), course(result)))
        })
        .collect();
    let times = lines.iter().flat_map(|(_, course)| course.last()).map(|(seconds, _)| *seconds);
    let mut plot =
        Plot::new(Axis::from_zero("Time (s)", times), Axis::from_zero("Share (%)", [100.0])).wide();
    for (series, (_, course)) in lines.iter().enumerate() {
        for stretch in course.split(|(_, share)| share.is_none()) {
            let known =
                || stretch.iter().filter_map(|(seconds, share)| Some((*seconds, (*share)?)));
            if lines.len() <= MAX_BANDS {
                plot.band(
                    series,
                    &known().map(|(x, [low, _, high])| (x, low, high)).collect::<Vec<_>>(),
                );
            }
            plot.line(series, &known().map(|(x, [_, mean, _])| (x, mean)).collect::<Vec<_>>());
        }
    }
    views![
        plot.view("Each area's share of looks over time"),
        legend(lines.into_iter().map(|(name, _)| name).enumerate())
    ]
}
