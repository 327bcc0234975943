//! Tells a blink from a look down, which lowers the lids too.

/// Lids nearer than this, in corner distances, hide the pupil on any face.
const SHUT: f32 = 0.11;
/// A blink closes the lids to less than this share of how they were lately.
const BLINK_SHARE: f32 = 0.6;
/// How fast "lately" follows lids that stay lower, so that a look down is soon no blink.
const MEMORY_MS: f32 = 500.0;

#[derive(Default)]
pub struct Blinks {
    /// The time of the last frame, and the usual openness then.
    lately: Option<(f64, f32)>,
}

impl Blinks {
    pub fn is_blink(&mut self, openness: f32, time_ms: f64) -> bool {
        let (last_ms, usual) = self.lately.unwrap_or((time_ms, openness));
        let kept = (-((time_ms - last_ms).abs() as f32) / MEMORY_MS).exp();
        let usual = if kept.is_finite() { openness + (usual - openness) * kept } else { openness };
        self.lately = Some((time_ms, usual));
        openness < SHUT.max(BLINK_SHARE * usual)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blinks(openness: impl IntoIterator<Item = f32>) -> usize {
        let mut blinks = Blinks::default();
        let frames = (0..).map(|frame| f64::from(frame) * 33.0).zip(openness);
        frames.filter(|&(time_ms, openness)| blinks.is_blink(openness, time_ms)).count()
    }

    #[test]
    fn a_quick_dip_is_a_blink() {
        assert_eq!(blinks([0.32, 0.32, 0.3, 0.16, 0.08, 0.14, 0.27, 0.32]), 3);
    }

    #[test]
    fn narrow_eyes_and_a_long_look_down_are_not() {
        assert_eq!(blinks([0.15; 60]), 0);
        assert!(blinks([0.32; 30].into_iter().chain([0.17; 90])) <= 4);
    }

    #[test]
    fn shut_eyes_stay_shut() {
        assert_eq!(blinks([0.06; 90]), 90);
    }
}
