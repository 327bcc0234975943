//! A stimulus's own clock, which stands still during pauses.

#[derive(Default)]
pub struct Playhead {
    played_ms: f64,
    running_since_ms: Option<f64>,
}

impl Playhead {
    /// Gives the stimulus's time if this started it, and nothing if it was running.
    pub fn start(&mut self, time_ms: f64) -> Option<f64> {
        self.running_since_ms.is_none().then(|| {
            self.running_since_ms = Some(time_ms);
            self.played_ms
        })
    }

    pub fn at(&self, time_ms: f64) -> f64 {
        self.played_ms + self.running_since_ms.map_or(0.0, |since| (time_ms - since).max(0.0))
    }

    pub fn pause(&mut self, time_ms: f64) {
        *self = Self { played_ms: self.at(time_ms), running_since_ms: None };
    }
}
