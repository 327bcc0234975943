//! One person's gaze on a stimulus, as it moves.

use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::statistics::mean;

use super::canvas::{Drawn, Pen};

const TAIL_MS: f64 = 500.0;
/// The dot is the mean of this much gaze, and is gone after a gap as long.
const DOT_MS: f64 = 150.0;

#[derive(Clone, Default, PartialEq)]
pub struct Trail {
    /// In order of time.
    pub points: Vec<(f64, StimulusPoint)>,
    /// On a page: from each time on, the top and bottom of the part that was in the window.
    pub windows: Vec<(f64, f64, f64)>,
}

/// Colours that are far apart for neighbouring numbers.
pub fn colour(person: usize, opacity: f64) -> String {
    format!("oklch(0.68 0.17 {} / {opacity})", (195 + person * 137) % 360)
}

impl Trail {
    fn between(&self, from_ms: f64, to_ms: f64) -> impl Iterator<Item = StimulusPoint> {
        let index = |time_ms| self.points.partition_point(|(at, _)| *at <= time_ms);
        self.points[index(from_ms)..index(to_ms)].iter().map(|(_, point)| *point)
    }

    /// Where the dot is.
    pub fn at(&self, time_ms: f64) -> Option<StimulusPoint> {
        let recent = || self.between(time_ms - DOT_MS, time_ms);
        recent().next()?;
        Some(StimulusPoint::new(mean(recent().map(|at| at.x)), mean(recent().map(|at| at.y))))
    }

    pub fn window_at(&self, time_ms: f64) -> Option<(f64, f64)> {
        let next = self.windows.partition_point(|(start_ms, ..)| *start_ms <= time_ms);
        self.windows.get(next.saturating_sub(1)).map(|(_, top, bottom)| (*top, *bottom))
    }

    /// Draws the gaze at one moment. Seen `alone`, it has a tail, and what was scrolled out of the
    /// window is dimmed.
    pub fn draw(&self, pen: &Pen, time_ms: f64, person: usize, alone: bool) -> Drawn {
        if alone {
            if let Some((top, bottom)) = self.window_at(time_ms) {
                for (from, to) in [(0.0, top), (bottom, 1.0)] {
                    pen.rectangle(
                        StimulusPoint::new(0.0, from),
                        StimulusPoint::new(1.0, to),
                        "#0b1a2180",
                    );
                }
            }
            pen.line(self.between(time_ms - TAIL_MS, time_ms), 2.0, &colour(person, 0.8));
        }
        let radius = if alone { 18.0 } else { 11.0 };
        self.at(time_ms).map_or(Ok(()), |point| pen.disc(point, radius, &colour(person, 0.7)))
    }
}
