//! The light of the warm-up's sky. Its steps show the camera's lag, and the fit sees the eyes in the
//! dark and in the light of a white page.

/// When the sky changes, and its lightness from then on. Changes are over a second apart, at uneven
/// times, so that only one lag suits them all.
const CHANGES: [(f64, f64); 13] = [
    (1_210.0, 0.55),
    (2_330.0, 0.05),
    (3_370.0, 0.65),
    (4_680.0, 0.1),
    (5_750.0, 0.75),
    (6_990.0, 0.15),
    (8_040.0, 0.85),
    (9_230.0, 0.25),
    (10_520.0, 0.92),
    (11_580.0, 0.35),
    (12_730.0, 1.0),
    (13_820.0, 0.5),
    (14_910.0, 1.0),
];
/// For someone who asks for reduced motion, steps keep this share of their size.
const GENTLE: f64 = 0.35;

/// From then on it is day.
pub const DAYBREAK_MS: f64 = CHANGES[CHANGES.len() - 1].0;

/// From 0, night, to 1, day.
pub fn lightness(time_ms: f64, gentle: bool) -> f64 {
    let Some(&(since_ms, level)) = CHANGES.iter().rfind(|change| change.0 <= time_ms) else {
        return 0.0;
    };
    let dawn = since_ms / DAYBREAK_MS;
    if gentle { dawn + (level - dawn) * GENTLE } else { level }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn night_becomes_day_with_at_most_one_change_a_second_and_gently_on_request() {
        let largest = [false, true].map(|gentle| {
            let level = |ms: u32| lightness(ms.into(), gentle);
            let changes: Vec<_> = (1..60_000).filter(|&ms| level(ms) != level(ms - 1)).collect();
            assert!(changes.windows(2).all(|pair| pair[1] - pair[0] >= 1000));
            assert_eq!((level(0), level(15_000)), (0.0, 1.0));
            changes.iter().map(|&ms| (level(ms) - level(ms - 1)).abs()).fold(0.0, f64::max)
        });
        assert!(largest[1] < 0.45 * largest[0], "{largest:?}");
    }
}
