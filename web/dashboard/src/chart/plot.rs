//! Marks on two axes.

use super::{Axis, series_class};
use crate::ui::*;

const LEFT: f64 = 44.0;
const RIGHT: f64 = 14.0;
const TOP: f64 = 26.0;
const BOTTOM: f64 = 42.0;

pub struct Plot {
    x: Axis,
    y: Axis,
    width: f64,
    height: f64,
    marks: Vec<AnyView>,
}

impl Plot {
    /// A plot for a card that is half a page wide.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, width: 540.0, height: 250.0, marks: Vec::new() }
    }

    /// For a card that spans the page.
    pub fn wide(self) -> Self {
        Self { width: 1120.0, height: 280.0, ..self }
    }

    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (
            LEFT + self.x.fraction(x) * (self.width - LEFT - RIGHT),
            self.height - BOTTOM - self.y.fraction(y) * (self.height - TOP - BOTTOM),
        )
    }

    /// A path through `points`, broken wherever one is not finite.
    fn path(&self, points: impl Iterator<Item = (f64, f64)>) -> String {
        let mut pen = 'M';
        let mut path = String::new();
        for point in points {
            if point.0.is_finite() && point.1.is_finite() {
                let (x, y) = self.place(point);
                path += &format!("{pen}{x:.1} {y:.1}");
                pen = 'L';
            } else {
                pen = 'M';
            }
        }
        path
    }

    fn mark(&mut self, kind: &str, series: usize, path: String, tip: Option<String>) {
        let class = format!("{kind} {}", series_class(series));
        let tip = tip.map(|tip| leptos::svg::title().child(tip));
        self.marks.push(view! { <path class=class d=path>{tip}</path> }.into_any());
    }

    pub fn line(&mut self, series: usize, points: &[(f64, f64)]) {
        self.mark("line", series, self.path(points.iter().copied()), None);
    }

    /// Those parts of a line that lie within the axes.
    pub fn clipped_line(&mut self, series: usize, points: &[(f64, f64)]) {
        let part = |pair: &[(f64, f64)]| {
            let (from, to) = (pair[0], pair[1]);
            let (x, y) = (self.x.within(from.0, to.0)?, self.y.within(from.1, to.1)?);
            let (start, end) = (x.0.max(y.0), x.1.min(y.1));
            let at =
                |share: f64| (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share);
            (start < end).then(|| self.path([at(start), at(end)].into_iter()))
        };
        let path = points.windows(2).filter_map(part).collect();
        self.mark("line", series, path, None);
    }

    /// The area between a low and a high value at each x.
    pub fn band(&mut self, series: usize, spans: &[(f64, f64, f64)]) {
        let lows = spans.iter().map(|&(x, low, _)| (x, low));
        let highs = spans.iter().rev().map(|&(x, _, high)| (x, high));
        self.mark("band", series, self.path(lows.chain(highs)), None);
    }

    fn rectangle(&self, x: (f64, f64), y: (f64, f64)) -> String {
        self.path([(x.0, y.0), (x.0, y.1), (x.1, y.1), (x.1, y.0)].into_iter()) + "Z"
    }

    pub fn bar(&mut self, series: usize, x: (f64, f64), height: f64, tip: String) {
        self.mark("bar", series, self.rectangle(x, (0.0, height)), Some(tip));
    }

    /// A rectangle that shows also if it has no height or width.
    pub fn region(&mut self, series: usize, x: (f64, f64), y: (f64, f64)) {
        self.mark("region", series, self.rectangle(x, y), None);
    }

    /// One cell of a surface, as strong as `strength` from 0 to 1.
    pub fn cell(&mut self, x: (f64, f64), y: (f64, f64), strength: f64) {
        let path = self.rectangle(x, y);
        self.marks.push(view! { <path class="cell" d=path fill-opacity=strength /> }.into_any());
    }

    pub fn dot(&mut self, series: usize, point: (f64, f64), tip: String) {
        self.mark("dot", series, self.path([point].into_iter()) + "h0", Some(tip));
    }

    /// The figure; `summary` is what a screen reader says of it.
    pub fn view(self, summary: &str) -> AnyView {
        let label = |(x, y): (f64, f64), anchor: &'static str, text: String| {
            view! { <text x=x y=y text-anchor=anchor>{text}</text> }.into_any()
        };
        let mut frame = Vec::new();
        for (value, text) in self.y.ticks() {
            let rule = self.path([(self.x.low, value), (self.x.high, value)].into_iter());
            frame.push(view! { <path class="rule" d=rule /> }.into_any());
            frame.push(label((LEFT - 8.0, self.place((0.0, value)).1 + 4.0), "end", text));
        }
        for (value, text) in self.x.ticks() {
            let at = (self.place((value, 0.0)).0, self.height - BOTTOM + 18.0);
            frame.push(label(at, "middle", text));
        }
        frame.push(label((0.0, 11.0), "start", self.y.title.into()));
        let middle = (LEFT + self.width - RIGHT) / 2.0;
        frame.push(label((middle, self.height - 4.0), "middle", self.x.title.into()));
        let view_box = format!("0 0 {} {}", self.width, self.height);
        view! { <svg class="chart" viewBox=view_box role="img" aria-label=summary.to_owned()>{frame}{self.marks}</svg> }
            .into_any()
    }
}

pub fn legend<S: Into<String>>(series: impl IntoIterator<Item = (usize, S)>) -> AnyView {
    let entry = |(series, name): (usize, S)| {
        view! { <span class=series_class(series)>{name.into()}</span> }.into_any()
    };
    block("legend", list(series.into_iter().map(entry)))
}
