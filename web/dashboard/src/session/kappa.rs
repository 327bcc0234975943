//! Wang and Ji's search for kappa: its objective, its feasible region and its path.

use tacit_gaze::methods::wang_ji::{EyeModel, Kappa, KappaRegion, KappaSearch};

use crate::chart::{Axis, Plot, legend};
use crate::ui::*;

/// The colours of the marks.
const REGION: usize = 1;
const PATH: usize = 2;
const KAPPA: usize = 3;
/// The close-up leaves at least this much beside the feasible region.
const MIN_MARGIN_DEG: f64 = 0.5;
/// The shading has this many cells along each axis.
const CELLS: u32 = 20;

/// The low and the high end.
type Range = (f64, f64);

pub fn view(model: &EyeModel, figures: &mut Vec<(&str, String)>) -> AnyView {
    let kappa = model.kappa;
    figures.extend([
        ("Kappa, yaw", format::degrees(kappa.yaw_deg)),
        ("Kappa, pitch", format::degrees(kappa.pitch_deg)),
        ("Gains", format!("{:.2}, {:.2}", model.gains[0], model.gains[1])),
    ]);
    let Some(search) = &model.search else { return nothing() };
    let ending = if search.converged { "" } else { ", not converged" };
    let (yaw, pitch) = sides(search.feasible_region);
    figures.extend([
        ("Iterations", format!("{}{ending}", search.iterations)),
        ("Feasible yaw", extent(yaw)),
        ("Feasible pitch", extent(pitch)),
    ]);
    let figure = |title: &'static str, window: (Range, Range)| {
        let summary = format!("{title}: the objective, the feasible region and kappa");
        block(
            "stack",
            views![view! { <h3>{title}</h3> }, plot(search, kappa, window).view(&summary)],
        )
    };
    let plots = views![
        figure("Close-up", (around(yaw, kappa.yaw_deg), around(pitch, kappa.pitch_deg))),
        figure("Within the bounds", sides(search.bounds)),
    ];
    let about = "The shading is Wang and Ji's objective; darker is lower. The feasible region is \
        where the gaze also stays on the screen. If only one yaw or one pitch is feasible, the \
        region is a line or a point.";
    views![
        block("halves", plots),
        legend([(REGION, "Feasible region"), (PATH, "Path of the search"), (KAPPA, "Kappa")]),
        prose(about),
    ]
}

/// Yaw and pitch.
fn sides(KappaRegion { low, high }: KappaRegion) -> (Range, Range) {
    ((low.yaw_deg, high.yaw_deg), (low.pitch_deg, high.pitch_deg))
}

fn extent((low, high): Range) -> String {
    let (low, high) = (format::degrees(low), format::degrees(high));
    if low == high { format!("Only {low}") } else { format!("{low} to {high}") }
}

/// A range that holds a side of the region and kappa, with a margin.
fn around((low, high): Range, kappa_deg: f64) -> Range {
    let (low, high) = (low.min(kappa_deg), high.max(kappa_deg));
    let margin = ((high - low) / 4.0).max(MIN_MARGIN_DEG);
    (low - margin, high + margin)
}

fn plot(search: &KappaSearch, kappa: Kappa, (yaw, pitch): (Range, Range)) -> Plot {
    let at = |kappa: &Kappa| (kappa.yaw_deg, kappa.pitch_deg);
    let x = Axis::covering("Yaw (°)", [yaw.0, yaw.1, kappa.yaw_deg]);
    let y = Axis::covering("Pitch (°)", [pitch.0, pitch.1, kappa.pitch_deg]);
    let (across, upward) = ((x.low, x.high), (y.low, y.high));
    let mut plot = Plot::new(x, y);
    shade(&mut plot, search, across, upward);
    let (yaw, pitch) = sides(search.feasible_region);
    plot.region(REGION, yaw, pitch);
    plot.clipped_line(PATH, &search.path.iter().map(at).collect::<Vec<_>>());
    plot.dot(KAPPA, at(&kappa), "Kappa".into());
    plot
}

fn shade(plot: &mut Plot, search: &KappaSearch, across: Range, upward: Range) {
    let steps = |(low, high): Range| {
        let edge = move |index: u32| low + (high - low) * f64::from(index) / f64::from(CELLS);
        (0..CELLS).map(move |index| (edge(index), edge(index + 1)))
    };
    let cells = steps(across).flat_map(|x| steps(upward).map(move |y| (x, y)));
    let cell = |(x, y): (Range, Range)| {
        Some((x, y, objective(search, x.0.midpoint(x.1), y.0.midpoint(y.1))?))
    };
    let cells: Vec<_> = cells.filter_map(cell).collect();
    let values = || cells.iter().map(|(.., value)| *value);
    let (min, max) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    for &(x, y, value) in &cells {
        let height = ((value - min) / (max - min).max(1e-9)).sqrt();
        plot.cell(x, y, 0.03 + 0.45 * (1.0 - height));
    }
}

/// The objective between the points of its grid. It is quadratic, so parabolas through the nearest
/// three points along each axis give it exactly. `None` outside the bounds.
fn objective(search: &KappaSearch, yaw_deg: f64, pitch_deg: f64) -> Option<f64> {
    let (yaw, pitch) = sides(search.bounds);
    parabola(search.objective.len(), pitch, pitch_deg, |row| {
        let row = &search.objective[row];
        parabola(row.len(), yaw, yaw_deg, |column| Some(row[column].into()))
    })
}

/// Interpolates among `count` values that lie evenly from one end of a range to the other.
fn parabola(
    count: usize,
    (low, high): Range,
    at: f64,
    value: impl Fn(usize) -> Option<f64>,
) -> Option<f64> {
    if count < 3 || !(low..high).contains(&at) {
        return None;
    }
    let place = (at - low) / (high - low) * (count - 1) as f64;
    let middle = (place.round() as usize).clamp(1, count - 2);
    let (before, here, after) = (value(middle - 1)?, value(middle)?, value(middle + 1)?);
    let step = place - middle as f64;
    Some(here + step * (after - before) / 2.0 + step * step * (after - 2.0 * here + before) / 2.0)
}
