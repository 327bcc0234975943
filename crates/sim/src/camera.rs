//! When frames are taken, and what they miss.

use crate::random::Random;

#[derive(Clone, Debug)]
pub struct Camera {
    pub rate_hz: f64,
    /// How far a frame may be off its beat, as a share of the time between frames; under 0.5.
    pub jitter: f64,
    /// A frame stamped `t` shows the person at `t - lag_ms`.
    pub lag_ms: f64,
    pub blinks_per_minute: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self { rate_hz: 30.0, jitter: 0.05, lag_ms: 0.0, blinks_per_minute: 12.0 }
    }
}

pub(crate) struct Exposure {
    pub stamp_ms: f64,
    /// The moment that the frame shows.
    pub shows_ms: f64,
    /// From 0, open, to 1, shut.
    pub closure: f64,
}

impl Exposure {
    /// Trackers miss the beginning and the end of a blink.
    pub fn is_blink(&self) -> bool {
        self.closure > 0.25
    }
}

impl Camera {
    pub(crate) fn exposures(
        &self,
        seed: u64,
        duration_ms: f64,
    ) -> impl Iterator<Item = Exposure> + use<> {
        const BLINK_MS: f64 = 220.0;
        let Self { rate_hz, jitter, lag_ms, blinks_per_minute } = *self;
        let (mut timing, mut blinks) = (Random::new(seed, "timing"), Random::new(seed, "blinks"));
        let mut next_blink = move |after_ms| after_ms + blinks.wait(60_000.0 / blinks_per_minute);
        let mut blink_ms = next_blink(0.0);
        (0..(duration_ms * rate_hz / 1000.0).round() as u64).map(move |frame| {
            let beat = frame as f64 + 0.5 + timing.between(-jitter, jitter);
            let stamp_ms = beat * 1000.0 / rate_hz;
            let shows_ms = stamp_ms - lag_ms;
            while shows_ms > blink_ms + BLINK_MS {
                blink_ms = next_blink(blink_ms + BLINK_MS);
            }
            let closure = (1.0 - (2.0 * (shows_ms - blink_ms) / BLINK_MS - 1.0).abs()).max(0.0);
            Exposure { stamp_ms, shows_ms, closure }
        })
    }
}
