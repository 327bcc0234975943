//! Tells one monitor from another, though zooming changes the number of CSS pixels on both.

use leptos::prelude::window;

use crate::browser;

/// As a page sees it in full screen.
#[derive(Clone, Copy)]
pub struct Display {
    shape: f64,
    /// In CSS pixels, which Chromium and Safari keep under zoom, and in the device's, which Firefox does.
    widths: [f64; 2],
}

impl Display {
    pub fn current() -> Self {
        let window_px = browser::viewport();
        let reported = window().screen().and_then(|screen| screen.width());
        let width = reported.map_or(window_px.width, f64::from);
        Self {
            shape: window_px.width / window_px.height,
            widths: [width, width * window().device_pixel_ratio()],
        }
    }

    pub fn width_px(self) -> f64 {
        self.widths[0]
    }

    /// A browser's bar changes the shape by less than 16:10 differs from 16:9.
    pub fn is_same(self, other: Self) -> bool {
        let near = |a: f64, b: f64, limit: f64| (a / b).ln().abs() < limit;
        near(self.shape, other.shape, 0.08)
            && (0..2).any(|unit| near(self.widths[unit], other.widths[unit], 0.02))
    }
}
