//! Fixations in noisy, irregular gaze.
//!
//! A webcam's noise exceeds any velocity threshold. So the gaze is cut where that lowers its
//! dispersion by more than the person's own noise would (optimal partitioning; Jackson et al.
//! 2005). Every other limit is a time or an angle, never a count of samples.

use super::{GazeSample, centroid, distance_mm, median};
use crate::geometry::{Screen, ScreenPx};

/// A cut must save this many times the noise's variance.
const CUT_PENALTY: f64 = 11.0;
/// In deviations of the noise. A fast camera can resolve less, but what it finds is mostly drift.
const SMALLEST_SACCADE: f64 = 2.2;
/// Pieces are at most this long, which keeps the search linear. They are joined again after.
const LONGEST_PIECE_MS: f64 = 1500.0;
/// Neighbours are merged only if less than this lies between them.
const MERGE_PAUSE_MS: f64 = 100.0;
/// A longer time between two samples is a gap even at a low rate.
const MAX_INTERVAL_MS: f64 = 250.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fixation {
    pub start_ms: f64,
    pub end_ms: f64,
    pub point: ScreenPx,
}

/// The limits that an analyst chooses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixationLimits {
    pub min_duration_ms: f64,
    /// A fixation lasts through a gap up to this long, such as a blink.
    pub max_gap_ms: f64,
    /// Neighbours are one fixation if closer than this, or than the noise lets one tell.
    pub merge_distance_deg: f64,
}

impl Default for FixationLimits {
    fn default() -> Self {
        Self { min_duration_ms: 100.0, max_gap_ms: 250.0, merge_distance_deg: 1.0 }
    }
}

/// Tuned to one person.
#[derive(Clone, Copy, Debug)]
pub struct FixationFilter {
    /// The deviation of each coordinate from one sample to the next.
    noise_px: f64,
    px_per_deg: f64,
    interval_ms: f64,
    limits: FixationLimits,
}

type Timed = (f64, ScreenPx);

fn timed(samples: &[GazeSample]) -> Vec<Timed> {
    samples.iter().filter_map(|sample| Some((sample.time_ms, sample.gaze.point()?))).collect()
}

impl FixationFilter {
    /// Measures the noise on a whole session, and has the default limits.
    pub fn new(screen: &Screen, samples: &[GazeSample]) -> Self {
        let distance_mm = distance_mm(samples).unwrap_or(Screen::TYPICAL_DISTANCE_MM);
        Self::with_limits(screen, samples, distance_mm, FixationLimits::default())
    }

    /// `distance_mm` is that of the eyes from the screen.
    pub fn with_limits(
        screen: &Screen,
        samples: &[GazeSample],
        distance_mm: f64,
        limits: FixationLimits,
    ) -> Self {
        let px_per_deg = distance_mm * 1_f64.to_radians() * screen.width_px / screen.width_mm;
        let points = timed(samples);
        let step_px = median(points.windows(2).map(|pair| pair[0].1.distance(pair[1].1)));
        // The median distance between two points with Gaussian noise is 1.665 deviations.
        let noise_px = (step_px.unwrap_or(0.0) / 1.665).max(0.1 * px_per_deg);
        let interval_ms = median(points.windows(2).map(|pair| pair[1].0 - pair[0].0));
        Self { noise_px, px_per_deg, interval_ms: interval_ms.unwrap_or(0.0), limits }
    }

    pub fn fixations(&self, samples: &[GazeSample]) -> Vec<Fixation> {
        let points = timed(samples);
        // The usual time between two samples is no gap, however short a gap is allowed.
        let max_gap_ms = self.limits.max_gap_ms.max((1.5 * self.interval_ms).min(MAX_INTERVAL_MS));
        let stretches = points.chunk_by(|a, b| b.0 - a.0 <= max_gap_ms);
        stretches.flat_map(|stretch| self.in_stretch(stretch)).collect()
    }

    fn in_stretch(&self, points: &[Timed]) -> Vec<Fixation> {
        let nearest_px = (self.limits.merge_distance_deg * self.px_per_deg)
            .max(SMALLEST_SACCADE * self.noise_px);
        // A sample stands for the time up to halfway to its neighbours.
        let edge_ms = |index: usize| match (index.checked_sub(1), points.get(index)) {
            (Some(before), Some(after)) => points[before].0.midpoint(after.0),
            (Some(before), None) => points[before].0 + self.interval_ms / 2.0,
            (None, _) => points[0].0 - self.interval_ms / 2.0,
        };
        // Pieces of one long fixation are merged first, and the minimum applies to the whole.
        let min_piece_ms = self.limits.min_duration_ms.min(MERGE_PAUSE_MS);
        let mut fixations: Vec<Fixation> = Vec::new();
        for piece in self.cuts(points).windows(2) {
            let (start_ms, end_ms) = (edge_ms(piece[0]), edge_ms(piece[1]));
            if piece[1] - piece[0] < 2 || end_ms - start_ms < min_piece_ms - 1.0 {
                continue;
            }
            let point = centroid(points[piece[0]..piece[1]].iter().map(|timed| timed.1));
            match fixations.last_mut() {
                Some(last)
                    if last.point.distance(point) < nearest_px
                        && start_ms - last.end_ms < MERGE_PAUSE_MS =>
                {
                    let share = (end_ms - start_ms) / (end_ms - last.start_ms);
                    last.point.x += share * (point.x - last.point.x);
                    last.point.y += share * (point.y - last.point.y);
                    last.end_ms = end_ms;
                }
                _ => fixations.push(Fixation { start_ms, end_ms, point }),
            }
        }
        fixations.retain(|each| each.end_ms - each.start_ms >= self.limits.min_duration_ms - 1.0);
        fixations
    }

    /// Where the pieces begin, and then the end.
    fn cuts(&self, points: &[Timed]) -> Vec<usize> {
        let penalty = CUT_PENALTY * self.noise_px.powi(2);
        // For each number of points, their least cost and where their last piece then begins.
        let mut best = vec![(0.0, 0)];
        for (last, &(end_ms, origin)) in points.iter().enumerate() {
            let (mut x, mut y, mut squares, mut least) = (0.0, 0.0, 0.0, (f64::INFINITY, last));
            for first in (0..=last).rev().take_while(|&i| end_ms - points[i].0 <= LONGEST_PIECE_MS)
            {
                let (across, down) = (points[first].1.x - origin.x, points[first].1.y - origin.y);
                (x, y, squares) = (x + across, y + down, squares + across * across + down * down);
                let dispersion = squares - (x * x + y * y) / (last - first + 1) as f64;
                let cost = best[first].0 + dispersion + penalty;
                if cost < least.0 {
                    least = (cost, first);
                } else if cost > least.0 + penalty {
                    // No longer piece can win: cutting it here would cost only one penalty.
                    break;
                }
            }
            best.push(least);
        }
        let earlier = |&cut: &usize| (cut > 0).then(|| best[cut].1);
        let mut cuts: Vec<usize> = std::iter::successors(Some(points.len()), earlier).collect();
        cuts.reverse();
        cuts
    }
}
