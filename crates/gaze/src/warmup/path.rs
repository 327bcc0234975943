//! The path of the warm-up animation, which the browser draws and the calibrator expects.

use crate::geometry::StimulusPoint;

/// The thing to watch rests at each stop, then flies to the next. The stops reach every corner
/// and edge early, and no two legs point the same way, so a wrong pairing cannot look right.
const STOPS: [(f64, f64); 24] = [
    (0.50, 0.50),
    (0.08, 0.12),
    (0.60, 0.10),
    (0.93, 0.88),
    (0.42, 0.90),
    (0.07, 0.52),
    (0.92, 0.11),
    (0.68, 0.62),
    (0.08, 0.89),
    (0.30, 0.30),
    (0.93, 0.48),
    (0.36, 0.09),
    (0.24, 0.70),
    (0.76, 0.91),
    (0.74, 0.28),
    (0.06, 0.30),
    (0.20, 0.91),
    (0.94, 0.70),
    (0.80, 0.09),
    (0.48, 0.72),
    (0.18, 0.09),
    (0.06, 0.72),
    (0.94, 0.26),
    (0.58, 0.90),
];
pub(super) const REST_MS: f64 = 800.0;
const FLIGHT_MS: f64 = 800.0;
/// From the arrival at one stop to that at the next.
pub const LEG_MS: f64 = REST_MS + FLIGHT_MS;

/// Once round the path, which then begins again.
pub const DURATION_MS: f64 = LEG_MS * STOPS.len() as f64;

/// Where the thing to watch is, in fractions of the animation's rectangle.
pub fn position(time_ms: f64) -> StimulusPoint {
    let time_ms = time_ms.max(0.0) % DURATION_MS;
    let leg = (time_ms / LEG_MS) as usize;
    let (from, to) = (STOPS[leg % STOPS.len()], STOPS[(leg + 1) % STOPS.len()]);
    let flown = ((time_ms % LEG_MS - REST_MS) / FLIGHT_MS).max(0.0);
    let eased = flown * flown * (3.0 - 2.0 * flown);
    StimulusPoint::new(from.0 + (to.0 - from.0) * eased, from.1 + (to.1 - from.1) * eased)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_is_unbroken_and_visits_every_ninth_of_the_screen() {
        let path: Vec<_> =
            (0..DURATION_MS as u32 / 10).map(|i| position(f64::from(i) * 10.0)).collect();
        assert!(path.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.03));
        let ninths: std::collections::HashSet<_> =
            path.iter().map(|point| ((point.x * 3.0) as u8, (point.y * 3.0) as u8)).collect();
        assert_eq!(ninths.len(), 9);
        assert!((30_000.0..=40_000.0).contains(&DURATION_MS));
    }
}
