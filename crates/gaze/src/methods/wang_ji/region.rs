//! The display boundary constraint: the kappas that keep the gaze on the screen.
//!
//! The paper intersects every sample's region, which noise or one glance away leaves empty. Here
//! glances away are first set aside, about the kappa that keeps the most samples on the screen.
//! Where noise still makes opposite edges contradict each other, the region spans what each of them
//! asks for: those are the kappas that leave the least gaze over the two edges together.

use nalgebra::Vector2;

use super::watched::Watched;
use super::{KappaRegion, Variant};
use crate::geometry::Screen;
use crate::mapping::eye::Observation;
use crate::statistics::{mean, median};

/// Where some samples stay off the screen whatever kappa is, others may have been pulled onto it
/// wrongly. So the search for glances also accepts a kappa that loses this many more for each.
const DOUBT_PER_LOST_SAMPLE: f64 = 0.5;
/// Gaze further off the screen than this is a glance away.
const GLANCE_MM: f64 = 15.0;
/// Each edge is the mean over this share of the samples, the outermost, since one alone is noisy.
const EDGE_SHARE: f64 = 0.002;
/// And over this many more for each glance found, which stand for those that were not. That steadies
/// the region's mean but widens it, so hard EM, which ends on its border, does without.
const EDGE_SAMPLES_PER_GLANCE: f64 = 0.2;
/// The median distance between two values with Gaussian noise, in its deviations.
const MEDIAN_JUMP: f64 = 0.954;

pub(super) struct Feasible {
    pub region: KappaRegion,
    /// The part of the region from which kappa is chosen: what the edges agree on, or else the one
    /// kappa that contradicts them the least.
    pub core: KappaRegion,
    /// The observations that are no glances away.
    pub kept: Vec<Observation>,
    /// The kappa that leaves each edge of the screen a margin in proportion to the gaze's reach
    /// towards it: gaze that crowds to one side comes closer to that edge.
    pub balanced_rad: Vector2<f64>,
}

/// For each observation, the values of one of kappa's angles that keep it on the screen.
fn intervals(observations: &[Observation], screen: &Screen, yaw_rad: Option<f64>) -> Vec<[f64; 2]> {
    let interval = |seen: &Observation| match yaw_rad {
        None => [0.0, screen.width_mm].map(|x| seen.yaw_to(x)),
        Some(yaw_rad) => [screen.height_mm, 0.0].map(|y| seen.pitch_to(y, yaw_rad)),
    };
    observations.iter().map(interval).collect()
}

/// `None` if no allowed kappa puts any gaze on the screen.
pub(super) fn feasible(watched: &Watched, variant: Variant) -> Option<Feasible> {
    let (screen, all, [low, high]) =
        (&watched.viewing.screen, &watched.observations, watched.bounds.rad());
    let yaw = most_kept(&intervals(all, screen, None), [low.x, high.x]);
    let pitch = most_kept(&intervals(all, screen, Some(yaw)), [low.y, high.y]);
    let kept = watched.on_screen(Vector2::new(yaw, pitch), GLANCE_MM);

    let glances = if variant == Variant::RegionMiddle { all.len() - kept.len() } else { 0 } as f64;
    let outermost = EDGE_SHARE * all.len() as f64 + EDGE_SAMPLES_PER_GLANCE * glances;
    let across = overlap(&intervals(&kept, screen, None), outermost as usize, [low.x, high.x])?;
    let upward =
        overlap(&intervals(&kept, screen, Some(yaw)), outermost as usize, [low.y, high.y])?;
    let both = |ends: fn(&Overlap) -> [f64; 2]| {
        let [low, high] = [0, 1].map(|end| Vector2::new(ends(&across)[end], ends(&upward)[end]));
        KappaRegion::from_rad(low, high)
    };
    Some(Feasible {
        region: both(|axis| axis.region),
        core: both(|axis| axis.core),
        kept,
        balanced_rad: Vector2::new(across.balanced, upward.balanced),
    })
}

/// The middle of the part of `allowed` that lies in about the most of the intervals.
fn most_kept(intervals: &[[f64; 2]], [low, high]: [f64; 2]) -> f64 {
    let possible = intervals.iter().filter(|[from, to]| *from <= high && *to >= low);
    let mut edges: Vec<_> =
        possible.flat_map(|[from, to]| [(from.max(low), 1), (to.min(high), -1)]).collect();
    edges.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
    let mut kept = 0;
    let stretches: Vec<_> = (edges.windows(2))
        .map(|pair| {
            kept += pair[0].1;
            (f64::from(kept), pair[0].0, pair[1].0)
        })
        .collect();
    let most = stretches.iter().map(|stretch| stretch.0).fold(0.0, f64::max);
    let enough = most - DOUBT_PER_LOST_SAMPLE * (intervals.len() as f64 - most);
    let mut good = stretches.iter().filter(|stretch| stretch.0 >= enough);
    let ends = good.next().map(|first| (first.1, good.next_back().unwrap_or(first).2));
    let (from, to) = ends.unwrap_or((low, high));
    from.midpoint(to)
}

/// [`Feasible`] along one of kappa's angles.
struct Overlap {
    region: [f64; 2],
    core: [f64; 2],
    balanced: f64,
}

/// What the intervals of samples in order of time share.
fn overlap(intervals: &[[f64; 2]], outermost: usize, [low, high]: [f64; 2]) -> Option<Overlap> {
    let outermost = outermost.clamp(1, intervals.len().div_ceil(4).max(1));
    let edge_and_reach = |inwards: fn(&[f64; 2]) -> f64| {
        let mut ends: Vec<f64> = intervals.iter().map(inwards).collect();
        ends.sort_by(|a, b| b.total_cmp(a));
        let edge = mean(ends.get(..outermost)?.iter().copied());
        Some((edge, (edge - median(ends)?).max(1e-9)))
    };
    let (from, reach_below) = edge_and_reach(|interval| interval[0])?;
    let (negated_to, reach_above) = edge_and_reach(|interval| -interval[1])?;
    let (to, allowed) = (-negated_to, |end: f64| end.clamp(low, high));
    let middle = from.midpoint(to);
    let core = [from.min(middle), middle.max(to)].map(allowed);

    // The few outermost samples place an edge no more finely than their own noise.
    let jumps = intervals.windows(2).map(|pair| (pair[1][0] - pair[0][0]).abs());
    let noise = median(jumps).unwrap_or(0.0) / MEDIAN_JUMP;
    let [start, end] = [from.min(to), from.max(to)].map(allowed);
    let lacking = (noise - (end - start) / 2.0).max(0.0);
    Some(Overlap {
        region: [start - lacking, end + lacking].map(allowed),
        core,
        balanced: core[0] + (core[1] - core[0]) * reach_below / (reach_below + reach_above),
    })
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
            let intervals: Vec<[f64; 2]> = intervals.into_iter().map(Into::into).collect();
            let Overlap { region, core, balanced } = overlap(&intervals, 1, [-5.0, 5.0]).unwrap();
            prop_assert_eq!(core, [low, high]);
            prop_assert!(region[0] <= low && high <= region[1]);
            prop_assert!((low - 1e-9..=high + 1e-9).contains(&balanced));
            prop_assert_eq!(most_kept(&intervals, [-5.0, 5.0]), low.midpoint(high));
        }
    }

    #[test]
    fn edges_that_contradict_each_other_give_the_stretch_between_them() {
        let fixations = [[[2.0, 9.0]; 5], [[-8.0, -1.0]; 5]];
        let found = overlap(fixations.as_flattened(), 1, [-5.0, 5.0]).unwrap();
        assert_eq!((found.region, found.core), ([-1.0, 2.0], [0.5, 0.5]));
    }

    #[test]
    fn a_region_is_no_narrower_than_the_noise() {
        let jitter = [[[0.0, 1.0], [-1.0, 0.0]]; 5];
        let found = overlap(jitter.as_flattened(), 1, [-5.0, 5.0]).unwrap();
        assert_eq!(found.region, [-1.0 / MEDIAN_JUMP, 1.0 / MEDIAN_JUMP]);
    }

    #[test]
    fn one_glance_away_is_outvoted() {
        let intervals = [[-1.0, 3.0], [0.0, 2.0], [-2.0, 1.0], [4.0, 7.0]];
        assert_eq!(most_kept(&intervals, [-8.0, 8.0]), 0.5);
    }
}
