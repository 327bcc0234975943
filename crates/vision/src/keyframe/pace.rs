//! Notices from the frames' times that the computer has not kept up with the camera.

/// A step this many times the one before it has passed over a frame.
const SKIP: f64 = 1.75;
const BEHIND_FOR_MS: f64 = 1000.0;

#[derive(Default)]
pub struct Pace {
    last_ms: Option<f64>,
    step_ms: Option<f64>,
    skipped_ms: Option<f64>,
}

impl Pace {
    /// Whether a frame was passed over shortly before the one at `time_ms`.
    pub fn is_behind(&mut self, time_ms: f64) -> bool {
        let step_ms = self.last_ms.replace(time_ms).map(|last_ms| time_ms - last_ms);
        if step_ms.zip(self.step_ms).is_some_and(|(now, before)| now > SKIP * before) {
            self.skipped_ms = Some(time_ms);
        }
        self.step_ms = step_ms;
        self.skipped_ms.is_some_and(|skipped_ms| time_ms - skipped_ms < BEHIND_FOR_MS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames_behind(numbers: impl Iterator<Item = u32>, step_ms: f64) -> Vec<u32> {
        let mut pace = Pace::default();
        numbers.filter(|&number| pace.is_behind(f64::from(number) * step_ms)).collect()
    }

    #[test]
    fn a_skipped_frame_counts_for_a_second_and_a_slow_camera_never() {
        let skipping = (0..100).filter(|&number| number != 9);
        assert_eq!(frames_behind(skipping, 40.0), Vec::from_iter(10..35));
        assert!(frames_behind(0..100, 100.0).is_empty());
    }
}
