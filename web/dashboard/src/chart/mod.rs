//! Small SVG charts, coloured by the stylesheet.

mod axis;
mod plot;
mod rows;

pub use axis::Axis;
pub use plot::{Plot, legend};
pub use rows::{Span, bar_rows, span_rows};

/// How many series colours the stylesheet has, as the classes `series-0` and so on.
const SERIES: usize = 8;

pub fn series_class(series: usize) -> String {
    format!("series-{}", series % SERIES)
}
