//! Measures the equipment's lag: how long after the screen's light changed the face's light did.
//!
//! Automatic exposure soon undoes each change, so only the jumps between frames are used, summed
//! with the sign of the change that they would follow (as SaccadeJS does).

use crate::statistics::median;

const TRIED_MS: std::ops::RangeInclusive<i32> = -100..=1100;
const TRIED_STEP_MS: usize = 2;
/// How widely a jump counts around its time: about a frame.
const BLUR_MS: f64 = 28.0;
const MIN_CHANGES: usize = 8;
/// Slower frames place a change too roughly.
const MAX_FRAME_MS: f64 = 75.0;
/// The peak must be this many times the median score's size, which is five standard deviations.
const CLEAR: f64 = 7.5;
/// Each half of the changes must find it, this near to the other half.
const AGREEMENT_MS: f64 = 20.0;

/// A brightness in any unit, at a time.
#[derive(Clone, Copy, Debug)]
pub struct Light {
    pub time_ms: f64,
    pub level: f64,
}

/// `screen` has the first level and then each change; `face` has every frame with a face. There is
/// no result unless it is good to about 20 ms.
pub fn measure(screen: &[Light], face: &[Light]) -> Option<f64> {
    let changes: Vec<_> = (screen.windows(2))
        .map(|pair| Light { level: pair[1].level - pair[0].level, ..pair[1] })
        .collect();
    let frame_ms = median(face.windows(2).map(|pair| pair[1].time_ms - pair[0].time_ms))?;
    if changes.len() < MIN_CHANGES || frame_ms > MAX_FRAME_MS {
        return None;
    }
    let jumps: Vec<_> = (face.windows(2))
        .filter(|pair| pair[1].time_ms - pair[0].time_ms < 1.5 * MAX_FRAME_MS)
        .map(|pair| Light {
            time_ms: pair[0].time_ms.midpoint(pair[1].time_ms),
            level: (pair[1].level / pair[0].level).ln(),
        })
        .filter(|jump| jump.level.is_finite())
        .collect();
    let (lag_ms, clarity) = peak(&changes, &jumps, frame_ms)?;
    // Each half has as many changes up as down.
    let [one, other] = [0, 1].map(|half| {
        let own: Vec<_> = changes.chunks(2).skip(half).step_by(2).flatten().copied().collect();
        peak(&own, &jumps, frame_ms)
    });
    let agree = (one?.0 - other?.0).abs() <= AGREEMENT_MS;
    (agree && clarity > CLEAR && (-AGREEMENT_MS..1050.0).contains(&lag_ms)).then_some(lag_ms)
}

/// The best lag, and its score over the median size of all scores.
fn peak(changes: &[Light], jumps: &[Light], frame_ms: f64) -> Option<(f64, f64)> {
    let blur_ms = BLUR_MS.max(0.6 * frame_ms);
    let score = |lag_ms: f64| {
        let answer = |change: &Light| {
            let at_ms = change.time_ms + lag_ms;
            let from = |ms: f64| jumps.partition_point(|jump| jump.time_ms < at_ms + ms);
            let near = jumps[from(-3.0 * blur_ms)..from(3.0 * blur_ms)].iter();
            let weight = |jump: &Light| (-0.5 * ((jump.time_ms - at_ms) / blur_ms).powi(2)).exp();
            change.level * near.map(|jump| jump.level * weight(jump)).sum::<f64>()
        };
        (lag_ms, changes.iter().map(answer).sum::<f64>())
    };
    let scores: Vec<_> = TRIED_MS.step_by(TRIED_STEP_MS).map(f64::from).map(score).collect();
    let &(lag_ms, best) = scores.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((lag_ms, best / median(scores.iter().map(|(_, score)| score.abs()))?))
}
