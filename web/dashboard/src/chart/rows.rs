//! Charts with one labelled row for each thing, in HTML so that long labels wrap.

use super::{Axis, series_class};
use crate::ui::*;

fn percent(fraction: f64) -> String {
    format!("{:.2}%", fraction * 100.0)
}

fn chart_row(label: AnyView, track: AnyView, figure: String) -> AnyView {
    view! { <div class="chart-row"><span>{label}</span>{track}<span class="figure">{figure}</span></div> }
        .into_any()
}

/// Bars, each with its label, its length from 0 to 1, and its figure.
pub fn bar_rows(rows: impl IntoIterator<Item = (AnyView, f64, String)>) -> AnyView {
    let bar = |(label, fraction, figure)| {
        let track =
            view! { <span class="track filled"><i style:width=percent(fraction)></i></span> };
        chart_row(label, track.into_any(), figure)
    };
    block("chart-rows", list(rows.into_iter().map(bar)))
}

/// A value with an interval around it.
pub struct Span {
    pub label: String,
    pub series: usize,
    /// The low end, the value and the high end, if they are known.
    pub values: Option<[f64; 3]>,
    pub figure: String,
}

/// Intervals on one scale, which starts at zero.
pub fn span_rows(unit: &'static str, spans: Vec<Span>) -> AnyView {
    let axis = Axis::from_zero(unit, spans.iter().filter_map(|span| Some(span.values?[2])));
    let at = |value| axis.fraction(value);
    let ticks = axis.ticks().map(|(value, text)| {
        view! { <span style:left=percent(at(value))>{text}</span> }.into_any()
    });
    let scale = chart_row(nothing(), block("scale", list(ticks)), unit.into());
    let span = |span: Span| {
        let marks = span.values.map(|[low, value, high]| {
            view! {
                <i style:left=percent(at(low)) style:width=percent(at(high) - at(low))></i>
                <b style:left=percent(at(value))></b>
            }
        });
        let track =
            view! { <span class=format!("track {}", series_class(span.series))>{marks}</span> };
        chart_row(span.label.into_any(), track.into_any(), span.figure)
    };
    block("chart-rows", views![list(spans.into_iter().map(span)), scale])
}
