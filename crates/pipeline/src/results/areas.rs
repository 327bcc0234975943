//! Statistics of areas of interest (AOIs) over participants.

use std::collections::{BTreeMap, HashMap};

use tacit_gaze::measures::{Area, Estimate, Moments, Region};
use tacit_gaze::statistics::median;
use tacit_protocol::analysis::{
    AreaResult, AreaResults, ConditionResult, ElementLooks, SessionQuality,
};

use super::digest::AreaRow;
use super::viewed::Viewed;
use crate::fingerprint;
use crate::surface::{Source, StimulusSurface};
use crate::trial::Scanpath;

const MAX_BINS: f64 = 60.0;
const BIN_STEP_MS: f64 = 250.0;

/// How many measures of the whole trial an area has. Its share of each bin follows them.
const MEASURES: usize = 5;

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

pub fn area_results(surface: &StimulusSurface, areas: &[Area], trials: &[Viewed]) -> AreaResults {
    let durations = || trials.iter().map(|trial| trial.digest.scanpath.duration_ms);
    // One person who stayed on and on must not squeeze everyone else into a few bins.
    let longest_ms = durations().fold(0.0, f64::max).min(4.0 * median(durations()).unwrap_or(0.0));
    let bin_ms = (longest_ms / MAX_BINS / BIN_STEP_MS).ceil().max(1.0) * BIN_STEP_MS;
    let bins = (longest_ms / bin_ms).round() as usize;
    let degrees: Vec<_> =
        trials.iter().map(|trial| (trial.session, trial.digest.scanpath.degree)).collect();
    let error = typical_error(&degrees);
    let key = fingerprint(&format!("{areas:?} {bin_ms} {bins}"));
    let width = MEASURES + bins;
    let measure = |scanpath: &Scanpath| {
        let each = areas.iter().map(|area| measures(scanpath, &area.region, bin_ms, bins));
        each.flat_map(|known| known.unwrap_or_else(|| vec![f64::NAN; width])).collect()
    };
    let mut groups = BTreeMap::<&Option<String>, Vec<(u128, AreaRow)>>::new();
    for Viewed { session, digest } in trials {
        let row = (session.subject_id.as_u128(), digest.measured(key, measure));
        groups.entry(session.group()).or_default().push(row);
    }
    let groups: Vec<_> = (groups.into_iter())
        .map(|(condition, rows)| (condition, over_subjects(rows, areas.len() * width)))
        .collect();
    let result = |(index, Area { name, region }): (usize, &Area)| AreaResult {
        name: name.clone(),
        too_small: size(surface, region)
            .zip(error)
            .is_some_and(|(size, (error, _))| size[0] < 2.0 * error[0] || size[1] < 2.0 * error[1]),
        conditions: (groups.iter())
            .map(|(condition, all)| condition_result(condition, &all[index * width..][..width]))
            .collect(),
        differences: (groups.iter().skip(1))
            .map(|(condition, all)| {
                difference(condition, &all[index * width..], &groups[0].1[index * width..])
            })
            .collect(),
    };
    AreaResults { bin_ms, areas: areas.iter().enumerate().map(result).collect() }
}

/// The least width and height that the region ever has, in fractions of the surface.
fn size(surface: &StimulusSurface, region: &Region) -> Option<[f64; 2]> {
    match (region, &surface.source) {
        (Region::Shape { keyframes }, _) => (keyframes.iter().flat_map(|key| &key.shape))
            .map(|shape| [shape.bounds()[2], shape.bounds()[3]])
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]),
        (Region::Element { selector }, Source::Page { width, height, .. }) => {
            let element = surface.elements.iter().find(|element| element.selector == *selector)?;
            Some([f64::from(element.width) / width, f64::from(element.height) / height])
        }
        (Region::Element { .. }, _) => None,
    }
}

fn measures(scanpath: &Scanpath, region: &Region, bin_ms: f64, bins: usize) -> Option<Vec<f64>> {
    let whole = scanpath.measures(region)?;
    let measures: [f64; MEASURES] = [
        whole.visits.min(1).into(),
        whole.dwell_ms,
        whole.first_fixation_ms.unwrap_or(f64::NAN),
        whole.visits.into(),
        whole.share,
    ];
    Some([&measures[..], &shares(scanpath, &scanpath.hits(region)?, bin_ms, bins)].concat())
}

/// Someone with several sessions counts once, by their mean.
fn over_subjects(mut trials: Vec<(u128, AreaRow)>, width: usize) -> Vec<Moments> {
    trials.sort_by_key(|(subject, _)| *subject);
    let mean = |own: &[(u128, AreaRow)]| match own {
        [(_, only)] => only.clone(),
        _ => {
            let rows: Vec<_> = own.iter().map(|(_, row)| row).collect();
            Moments::of_columns(&rows, width).into_iter().map(Moments::mean).collect()
        }
    };
    Moments::of_columns(&trials.chunk_by(|a, b| a.0 == b.0).map(mean).collect::<Vec<_>>(), width)
}

fn condition_result(condition: &Option<String>, columns: &[Moments]) -> ConditionResult {
    ConditionResult {
        condition: condition.clone(),
        looked: Estimate::of_proportion(columns[0]),
        dwell_ms: Estimate::of_mean(columns[1], f64::MAX),
        first_fixation_ms: Estimate::of_mean(columns[2], f64::MAX),
        visits: Estimate::of_mean(columns[3], f64::MAX),
        share: Estimate::of_mean(columns[4], 1.0),
        share_over_time: columns[MEASURES..]
            .iter()
            .map(|&bin| Estimate::of_mean(bin, 1.0))
            .collect(),
    }
}

fn difference(condition: &Option<String>, own: &[Moments], first: &[Moments]) -> ConditionResult {
    let [looked, dwell_ms, first_fixation_ms, visits, share] =
        std::array::from_fn(|measure| Estimate::of_difference(own[measure], first[measure]));
    let (condition, share_over_time) = (condition.clone(), Vec::new());
    ConditionResult {
        condition,
        looked,
        dwell_ms,
        first_fixation_ms,
        visits,
        share,
        share_over_time,
    }
}

/// The share of each bin's fixation time that was in the area; NaN for a bin without any.
fn shares(scanpath: &Scanpath, hits: &[bool], bin_ms: f64, bins: usize) -> Vec<f64> {
    let mut times = vec![(0.0, 0.0); bins];
    for (fixation, &hit) in scanpath.fixations.iter().zip(hits) {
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
    times.into_iter().map(|(inside, all)| inside / all).collect()
}

/// The reference layout's elements, from the most to the least looked at.
pub fn element_dwells(surface: &StimulusSurface, trials: &[Viewed]) -> Vec<ElementLooks> {
    // For each element, its viewers and their summed dwell.
    let mut tally = HashMap::<u64, (u32, f64)>::new();
    for (element, dwell_ms) in trials.iter().flat_map(|trial| &trial.digest.dwells_ms) {
        let (viewers, sum_ms) = tally.entry(*element).or_default();
        *viewers += 1;
        *sum_ms += dwell_ms;
    }
    let mut elements: Vec<ElementLooks> = (surface.elements.iter())
        .map(|element| {
            let (viewers, dwell_ms) =
                tally.remove(&fingerprint(&element.selector)).unwrap_or_default();
            let mean_dwell_ms = dwell_ms / trials.len().max(1) as f64;
            ElementLooks { element: element.clone(), viewers, mean_dwell_ms }
        })
        .collect();
    elements.sort_by(|a, b| b.mean_dwell_ms.total_cmp(&a.mean_dwell_ms));
    elements
}
