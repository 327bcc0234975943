//! Small SVG charts, coloured by the stylesheet.

mod axis;
mod plot;
mod rows;

pub use axis::Axis;
pub use plot::{Plot, legend};
pub use rows::{Span, bar_rows, span_rows};

/// How many series colours the stylesheet has, as the classes `series-0` and so on.
const SERIES: usize = 8;

/// The two kinds of error keep their colours on every page.
pub const MEASURED: usize = 0;
pub const EXPECTED: usize = 2;

pub fn series_class(series: usize) -> String {
    format!("series-{}", series % SERIES)
}
