//! The display boundary constraint: the kappas that keep the gaze on the screen.
//!
//! The paper intersects every sample's region, which noise or one glance away leaves empty. Here
//! glances away are set aside, and each axis gets the interval that keeps the most samples on the
//! screen.

use nalgebra::Vector2;

use super::KappaRegion;
use super::observation::Observation;
use super::watched::Watched;
use crate::geometry::Screen;

/// Where some samples stay off the screen whatever kappa is, others may have been pulled onto it
/// wrongly. So the search for glances also accepts a kappa that loses this many more for each.
const DOUBT_PER_LOST_SAMPLE: f64 = 0.5;
/// Gaze further off the screen than this is a glance away.
const GLANCE_MM: f64 = 15.0;

/// The feasible region, and the observations that are no glances away.
pub(super) fn feasible(watched: &Watched) -> (KappaRegion, Vec<Observation>) {
    let (screen, allowed) = (&watched.viewing.screen, watched.bounds);
    let roughly = region(&watched.observations, screen, allowed, DOUBT_PER_LOST_SAMPLE);
    let kept = watched.on_screen(roughly.middle(), GLANCE_MM);
    (region(&kept, screen, allowed, 0.0), kept)
}

fn region(
    observations: &[Observation],
    screen: &Screen,
    allowed: KappaRegion,
    doubt: f64,
) -> KappaRegion {
    let [low, high] = allowed.rad();
    let across = observations.iter().map(|seen| [0.0, screen.width_mm].map(|x| seen.yaw_to(x)));
    let yaw = most_kept(across, [low.x, high.x], doubt);
    let middle = yaw[0].midpoint(yaw[1]);
    let upward = |seen: &Observation| [screen.height_mm, 0.0].map(|y| seen.pitch_to(y, middle));
    let pitch = most_kept(observations.iter().map(upward), [low.y, high.y], doubt);
    KappaRegion::from_rad(Vector2::new(yaw[0], pitch[0]), Vector2::new(yaw[1], pitch[1]))
}

/// The part of `allowed` that lies in about the most of the intervals.
fn most_kept(intervals: impl Iterator<Item = [f64; 2]>, allowed: [f64; 2], doubt: f64) -> [f64; 2] {
    let (mut edges, mut total) = (Vec::new(), 0);
    for [from, to] in intervals {
        total += 1;
        if from <= allowed[1] && to >= allowed[0] {
            edges.extend([(from.max(allowed[0]), 1), (to.min(allowed[1]), -1)]);
        }
    }
    edges.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
    let mut kept = 0;
    let stretches: Vec<_> = (edges.windows(2))
        .map(|pair| {
            kept += pair[0].1;
            (kept, pair[0].0, pair[1].0)
        })
        .collect();
    let most = stretches.iter().map(|stretch| stretch.0).max().unwrap_or(0);
    let enough = f64::from(most) - doubt * f64::from(total - most);
    let mut good = stretches.iter().filter(|stretch| f64::from(stretch.0) >= enough);
    good.next().map_or(allowed, |first| [first.1, good.next_back().unwrap_or(first).2])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn intervals_that_all_overlap_give_the_papers_intersection(
            intervals in prop::collection::vec((-9.0..0.0, 0.0..9.0), 1..40),
        ) {
            let low = intervals.iter().map(|interval| interval.0).fold(-5.0, f64::max);
            let high = intervals.iter().map(|interval| interval.1).fold(5.0, f64::min);
            let found = most_kept(intervals.into_iter().map(Into::into), [-5.0, 5.0], 0.5);
            prop_assert_eq!(found, [low, high]);
        }
    }

    #[test]
    fn one_glance_away_does_not_empty_the_region() {
        let intervals = [[-1.0, 3.0], [0.0, 2.0], [-2.0, 1.0], [4.0, 7.0]];
        assert_eq!(most_kept(intervals.into_iter(), [-8.0, 8.0], 0.0), [0.0, 1.0]);
    }
}
