//! When the firefly should come back between two steps.

use std::collections::VecDeque;

use nalgebra::SVector;

use super::LEG_MS;
use crate::sample::HeadPose;
use crate::statistics::median;

/// How long it then stays.
pub const DURATION_MS: f64 = 4.0 * LEG_MS;
/// It stays away for at least this long.
const REST_MS: f64 = 30_000.0;
/// It comes back after this much time with nothing to fit on. Viewing that can be fitted pays that
/// off, so many times as fast.
const UNFITTED_MS: f64 = 120_000.0;
const PAYS_OFF: f64 = 4.0;
/// How the person sits is the median of so many frames.
const FRAMES: usize = 45;
/// What counts as a change: of the head's direction, turn and nod in radians, and of the logarithms
/// of its distance and of the light on it. Following a stimulus turns the head by less.
const CHANGE: [f64; 6] = [0.1, 0.08, 0.25, 0.2, 0.13, 0.45];

type Sitting = SVector<f64, 6>;

#[derive(Default)]
pub struct Refresh {
    recent: VecDeque<Sitting>,
    /// When the firefly last left, and how the person sat then.
    last: Option<(f64, Option<Sitting>)>,
    unfitted_ms: f64,
}

impl Refresh {
    pub fn see(&mut self, head: &HeadPose, face_brightness: f32) {
        let (at, light) = (head.position, face_brightness.max(0.01).ln());
        let sitting = [at.x / at.z, at.y / at.z, head.yaw_rad, head.pitch_rad, at.z.ln(), light];
        self.recent.push_back(SVector::from(sitting).cast());
        self.recent.drain(..self.recent.len().saturating_sub(FRAMES));
    }

    pub fn step_ended(&mut self, duration_ms: f64, was_fitted: bool) {
        let change_ms = duration_ms * if was_fitted { -PAYS_OFF } else { 1.0 };
        self.unfitted_ms = (self.unfitted_ms + change_ms).max(0.0);
    }

    pub fn firefly_left(&mut self, time_ms: f64) {
        (self.last, self.unfitted_ms) = (Some((time_ms, self.sitting())), 0.0);
    }

    /// It is due at once if it has not been there since this was made.
    pub fn is_due(&self, time_ms: f64) -> bool {
        let Some((left_ms, then)) = self.last else { return true };
        let has_changed = |(now, then): (Sitting, Sitting)| {
            (now - then).iter().zip(CHANGE).any(|(change, limit)| change.abs() > limit)
        };
        time_ms - left_ms > REST_MS
            && (self.unfitted_ms > UNFITTED_MS || self.sitting().zip(then).is_some_and(has_changed))
    }

    fn sitting(&self) -> Option<Sitting> {
        let middle = |part: usize| median(self.recent.iter().map(|each| each[part]));
        middle(0).map(|_| Sitting::from_fn(|part, _| middle(part).unwrap_or(0.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::CameraMm;

    /// Whether it is due after 20 s and after 40 s, if the person came to sit so.
    fn due(x_mm: f32, z_mm: f32, brightness: f32) -> [bool; 2] {
        let mut refresh = Refresh::default();
        let sit = |refresh: &mut Refresh, x, z, brightness| {
            let head = HeadPose { position: CameraMm::new(x, 0.0, z), ..HeadPose::default() };
            (0..60).for_each(|_| refresh.see(&head, brightness));
        };
        sit(&mut refresh, 0.0, 550.0, 0.5);
        refresh.firefly_left(0.0);
        sit(&mut refresh, x_mm, z_mm, brightness);
        [20_000.0, 40_000.0].map(|time_ms| refresh.is_due(time_ms))
    }

    #[test]
    fn it_is_due_after_a_new_posture_or_light_but_not_after_sway_or_at_once() {
        assert_eq!(due(20.0, 520.0, 0.42), [false, false]);
        for changed in [due(80.0, 550.0, 0.5), due(0.0, 680.0, 0.5), due(0.0, 550.0, 0.25)] {
            assert_eq!(changed, [false, true]);
        }
    }

    #[test]
    fn it_is_due_after_minutes_with_nothing_to_fit_on() {
        let mut refresh = Refresh::default();
        refresh.firefly_left(0.0);
        for (duration_ms, was_fitted, is_due) in [
            (100_000.0, false, false),
            (30_000.0, true, false),
            (110_000.0, false, false),
            (20_000.0, false, true),
        ] {
            refresh.step_ended(duration_ms, was_fitted);
            assert_eq!(refresh.is_due(500_000.0), is_due);
        }
    }
}
