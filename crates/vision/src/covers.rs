//! Keeps an eye covered through the odd frame in which the eye model takes a hand or hair for it.

use tacit_gaze::sample::EyeEstimate;

/// Longer than a blink.
const LASTING_MS: f64 = 300.0;
/// After that, the eye has to be seen for this long before it counts again.
const CLEARING_MS: f64 = 200.0;

#[derive(Default)]
pub struct Cover {
    /// The first and the last time of the frames in which it was lately covered.
    during_ms: Option<(f64, f64)>,
}

impl Cover {
    pub fn judge(&mut self, eye: &mut EyeEstimate, time_ms: f64) {
        let is_lasting = |&(first_ms, last_ms): &(f64, f64)| {
            last_ms - first_ms > LASTING_MS && (time_ms - last_ms).abs() <= CLEARING_MS
        };
        if eye.is_covered() {
            self.during_ms = Some((self.during_ms.map_or(time_ms, |during| during.0), time_ms));
        } else if self.during_ms.as_ref().is_some_and(is_lasting) {
            eye.presence = 0.0;
        } else {
            self.during_ms = None;
        }
    }
}
