//! SVG figures of panels side by side.

use std::ops::Range;

use plotters::prelude::*;

const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(60, 60, 60),
];
const PANEL: (u32, u32) = (330, 290);

#[derive(Clone, Copy)]
pub enum Mark {
    Line,
    Dots,
    /// A large dot.
    Point,
    /// A faint line with no colour of its own.
    Contour,
}

pub type Points = Vec<(f64, f64)>;

pub struct Panel {
    title: String,
    axes: [(&'static str, Range<f64>); 2],
    series: Vec<(String, Mark, Points)>,
}

impl Panel {
    pub fn new(
        title: impl ToString,
        x: (&'static str, Range<f64>),
        y: (&'static str, Range<f64>),
    ) -> Self {
        Self { title: title.to_string(), axes: [x, y], series: Vec::new() }
    }

    /// The screen, in fractions, with y down.
    pub fn screen(title: impl ToString) -> Self {
        Self::new(title, ("screen x", -0.1..1.1), ("screen y", 1.1..-0.1))
    }

    /// A series without a name stays out of the legend.
    pub fn with(
        mut self,
        name: &str,
        mark: Mark,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        self.series.push((name.to_owned(), mark, points.into_iter().collect()));
        self
    }
}

/// Writes `docs/papers/NAME.svg`, with the first panel's legend underneath.
pub fn draw(name: &str, panels: &[Panel]) -> anyhow::Result<()> {
    std::fs::create_dir_all("docs/papers")?;
    let (path, width) = (format!("docs/papers/{name}.svg"), PANEL.0 * panels.len() as u32);
    let root = SVGBackend::new(&path, (width, PANEL.1 + 26)).into_drawing_area();
    root.fill(&WHITE)?;
    let (plots, legend) = root.split_vertically(PANEL.1);
    for (index, (panel, area)) in
        panels.iter().zip(plots.split_evenly((1, panels.len()))).enumerate()
    {
        let [(x_name, x), (y_name, y)] = panel.axes.clone();
        let mut chart = ChartBuilder::on(&area)
            .caption(&panel.title, ("sans-serif", 17))
            .margin(10)
            .x_label_area_size(36)
            .y_label_area_size(42)
            .build_cartesian_2d(x, y)?;
        (chart.configure_mesh().x_desc(x_name).y_desc(y_name).x_labels(7).y_labels(7))
            .x_label_formatter(&|value| format!("{}", (value * 100.0).round() / 100.0))
            .label_style(("sans-serif", 14))
            .max_light_lines(0)
            .bold_line_style(RGBColor(232, 232, 232))
            .draw()?;
        let (mut colours, mut legend_x) = (COLOURS.iter().cycle(), 50);
        for (name, mark, points) in &panel.series {
            let colour = match mark {
                Mark::Contour => &RGBColor(185, 185, 185),
                _ => colours.next().unwrap_or(&BLACK),
            };
            let points = points.iter().copied();
            match mark {
                Mark::Line => chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?,
                Mark::Contour => chart.draw_series(LineSeries::new(points, colour))?,
                Mark::Dots => chart
                    .draw_series(points.map(|at| Circle::new(at, 2, colour.mix(0.6).filled())))?,
                Mark::Point => {
                    chart.draw_series(points.map(|at| Circle::new(at, 5, colour.filled())))?
                }
            };
            if index == 0 && !name.is_empty() {
                legend.draw(&Circle::new((legend_x, 11), 5, colour.filled()))?;
                legend.draw(&Text::new(name.clone(), (legend_x + 10, 5), ("sans-serif", 15)))?;
                legend_x += 34 + 6 * name.len() as i32;
            }
        }
    }
    Ok(root.present()?)
}
