//! Statistics of areas over participants.

use std::collections::{BTreeMap, HashMap};

use tacit_gaze::measures::{Area, AreaMeasures, Estimate, Region, median};
use tacit_protocol::analysis::{
    AreaResult, AreaResults, ConditionResult, ElementLooks, SessionQuality,
};
use uuid::Uuid;

use crate::fingerprint;
use crate::stage::{Source, Stage};
use crate::trial::Looks;
use crate::viewed::Viewed;

const MOST_BINS: f64 = 60.0;
const BIN_STEP_MS: f64 = 250.0;

/// An area's share of each bin of time.
type Shares = Vec<Option<f64>>;
/// A subject's trial in one area.
type Measured = (Uuid, AreaMeasures, Shares);

/// The median error in fractions of the surface, and whether it is measured or only expected.
pub fn typical_error(trials: &[(&SessionQuality, [f64; 2])]) -> Option<([f64; 2], bool)> {
    let of = |error_deg: fn(&SessionQuality) -> Option<f64>| {
        let along = |axis: usize| {
            median(
                trials
                    .iter()
                    .filter_map(|(session, degree)| Some(error_deg(session)? * degree[axis])),
            )
        };
        Some([along(0)?, along(1)?])
    };
    let measured = of(|session| session.measured_error_deg).map(|error| (error, true));
    measured.or_else(|| Some((of(|session| session.expected_error_deg)?, false)))
}

pub fn area_results(stage: &Stage, areas: &[Area], trials: &[Viewed]) -> AreaResults {
    let durations = || trials.iter().map(|trial| trial.looks.duration_ms);
    // One person who stayed on and on must not squeeze everyone else into a few bins.
    let longest_ms = durations().fold(0.0, f64::max).min(4.0 * median(durations()).unwrap_or(0.0));
    let bin_ms = (longest_ms / MOST_BINS / BIN_STEP_MS).ceil().max(1.0) * BIN_STEP_MS;
    let bins = (longest_ms / bin_ms).round() as usize;
    let degrees: Vec<_> = trials.iter().map(|trial| (trial.session, trial.looks.degree)).collect();
    let error = typical_error(&degrees);
    let mut groups = BTreeMap::<&Option<String>, Vec<Viewed>>::new();
    for &trial in trials {
        groups.entry(&trial.session.condition).or_default().push(trial);
    }
    groups.values_mut().for_each(|group| group.sort_by_key(|trial| trial.session.subject_id));
    let result = |Area { name, region }: &Area| AreaResult {
        name: name.clone(),
        too_small: size(stage, region)
            .zip(error)
            .is_some_and(|(size, (error, _))| size[0] < 2.0 * error[0] || size[1] < 2.0 * error[1]),
        conditions: (groups.iter())
            .map(|(&condition, group)| condition_result(condition, group, region, bin_ms, bins))
            .collect(),
    };
    AreaResults { bin_ms, areas: areas.iter().map(result).collect() }
}

/// The least width and height that the region ever has, in fractions of the surface.
fn size(stage: &Stage, region: &Region) -> Option<[f64; 2]> {
    match (region, &stage.source) {
        (Region::Shape { keyframes }, _) => (keyframes.iter().flat_map(|key| &key.shape))
            .map(|shape| [shape.bounds()[2], shape.bounds()[3]])
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]),
        (Region::Element { selector }, Source::Page { width, height, .. }) => {
            let element = stage.elements.iter().find(|element| element.selector == *selector)?;
            Some([f64::from(element.width) / width, f64::from(element.height) / height])
        }
        (Region::Element { .. }, _) => None,
    }
}

/// `group` is in order of subject.
fn condition_result(
    condition: &Option<String>,
    group: &[Viewed],
    region: &Region,
    bin_ms: f64,
    bins: usize,
) -> ConditionResult {
    let with_data = |trial: &Viewed| {
        let shares = shares(trial.looks, &trial.looks.hits(region)?, bin_ms, bins);
        Some((trial.session.subject_id, trial.looks.measures(region)?, shares))
    };
    let trials: Vec<Measured> = group.iter().filter_map(with_data).collect();
    let subjects: Vec<_> = trials.chunk_by(|a, b| a.0 == b.0).collect();
    // Someone with several sessions counts once, by their mean.
    let each = |measure: &dyn Fn(&AreaMeasures, &Shares) -> Option<f64>| -> Vec<f64> {
        let mean = |own: &&[Measured]| {
            let values = own.iter().filter_map(|(_, measures, shares)| measure(measures, shares));
            let (sum, count) =
                values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
            (count > 0.0).then(|| sum / count)
        };
        subjects.iter().filter_map(mean).collect()
    };
    ConditionResult {
        condition: condition.clone(),
        looked: Estimate::of_proportion(&each(&|trial, _| Some(trial.visits.min(1).into()))),
        dwell_ms: Estimate::of_mean(&each(&|trial, _| Some(trial.dwell_ms)), f64::MAX),
        first_fixation_ms: Estimate::of_mean(&each(&|trial, _| trial.first_fixation_ms), f64::MAX),
        visits: Estimate::of_mean(&each(&|trial, _| Some(trial.visits.into())), f64::MAX),
        share: Estimate::of_mean(&each(&|trial, _| Some(trial.share)), 1.0),
        share_over_time: (0..bins)
            .map(|bin| Estimate::of_mean(&each(&|_, shares| shares[bin]), 1.0))
            .collect(),
    }
}

/// The share of each bin's fixation time that was in the area.
fn shares(looks: &Looks, hits: &[bool], bin_ms: f64, bins: usize) -> Shares {
    let mut times = vec![(0.0, 0.0); bins];
    for (fixation, &hit) in looks.fixations.iter().zip(hits) {
        let start = f64::from(fixation.start_ms) / bin_ms;
        let end = start + f64::from(fixation.duration_ms) / bin_ms;
        for (bin, (inside, all)) in
            times.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize)
        {
            let overlap = end.min(bin as f64 + 1.0) - start.max(bin as f64);
            *all += overlap;
            *inside += if hit { overlap } else { 0.0 };
        }
    }
    times.into_iter().map(|(inside, all)| (all > 0.0).then(|| inside / all)).collect()
}

/// The reference layout's elements, from the most to the least looked at.
pub fn element_looks(stage: &Stage, trials: &[Viewed]) -> Vec<ElementLooks> {
    // For each element, its viewers, the last of them, and the summed dwell.
    let mut tally = HashMap::<u64, (u32, Option<usize>, f64)>::new();
    for (index, trial) in trials.iter().enumerate() {
        for fixation in &trial.looks.fixations {
            for &element in &fixation.elements {
                let (viewers, last, dwell_ms) = tally.entry(element).or_default();
                *viewers += u32::from(last.replace(index) != Some(index));
                *dwell_ms += f64::from(fixation.duration_ms);
            }
        }
    }
    let mut elements: Vec<ElementLooks> = (stage.elements.iter())
        .map(|element| {
            let (viewers, _, dwell_ms) =
                tally.remove(&fingerprint(&element.selector)).unwrap_or_default();
            let mean_dwell_ms = dwell_ms / trials.len().max(1) as f64;
            ElementLooks { element: element.clone(), viewers, mean_dwell_ms }
        })
        .collect();
    elements.sort_by(|a, b| b.mean_dwell_ms.total_cmp(&a.mean_dwell_ms));
    elements
}
