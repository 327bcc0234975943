//! The share of looks to each role, bin by bin from an event.

use std::collections::BTreeMap;

use tacit_gaze::measures::{Estimate, Moments, paired_clusters, unpaired_clusters};
use tacit_protocol::analysis::{Alignment, ClusterTest, Contrast, Curve, TimeCourse};
use tacit_protocol::trials::distinct;
use uuid::Uuid;

use super::{Cell, Performance};

/// One person's samples in a role's slots, and their valid samples, for each bin.
type Counts = Vec<[f64; 2]>;
/// Each person's shares, with NaN for a bin without samples.
type Shares = BTreeMap<Uuid, Vec<f64>>;

/// A role that several slots have gets their mean, so that each curve has the same chance level.
pub fn time_course(
    all: &[Performance],
    event: &str,
    alignment: &Alignment,
    column: Option<&str>,
    contrast: &Contrast,
) -> TimeCourse {
    let window @ (from_ms, bin_ms, bins) = alignment.bins();
    let roles = distinct(all.iter().flat_map(|each| each.experiment.roles.iter().copied()));
    let mut counts = BTreeMap::<Cell, BTreeMap<Uuid, Vec<Counts>>>::new();
    for each in all {
        let places = each
            .experiment
            .roles
            .iter()
            .filter_map(|own| roles.iter().position(|role| role == own));
        let places: Vec<_> = places.collect();
        for (cell, reading) in each.readings(column).filter(|(_, it)| it.looks.exclusion.is_none())
        {
            let own = counts.entry(cell).or_default().entry(each.session.subject_id);
            let own = own.or_insert_with(|| vec![vec![[0.0; 2]; bins]; roles.len()]);
            let present =
                (0..places.len()).map(|role| (role, places[role], reading.slots_of(role) as f64));
            let present: Vec<_> = present.filter(|role| role.2 > 0.0).collect();
            reading.bin(event, window, |bin, bits| {
                for &(role, place, slots) in &present {
                    let [inside, valid] = &mut own[place][bin];
                    (*inside, *valid) =
                        (*inside + f64::from(bits >> role & 1) / slots, *valid + 1.0);
                }
            });
        }
    }
    let (mut curves, mut people) = (Vec::new(), Vec::new());
    for (place, role) in roles.iter().enumerate() {
        for ((group, value), subjects) in &counts {
            let share = |counts: &Counts| {
                Vec::from_iter(counts.iter().map(|[inside, valid]| inside / valid))
            };
            let mut shares: Shares =
                subjects.iter().map(|(subject, own)| (*subject, share(&own[place]))).collect();
            shares.retain(|_, own| own.iter().any(|share| share.is_finite()));
            if !shares.is_empty() {
                let moments = Moments::of_columns(&Vec::from_iter(shares.values()), bins);
                curves.push(Curve {
                    role: role.to_string(),
                    group: group.map(str::to_owned),
                    value: value.map(str::to_owned),
                    shares: moments.into_iter().map(|bin| Estimate::of_mean(bin, 1.0)).collect(),
                });
                people.push(shares);
            }
        }
    }
    let chosen = |index: Option<usize>| people.get(index?);
    let test = chosen(contrast.first).zip(chosen(contrast.second)).and_then(|(a, b)| test(a, b));
    TimeCourse { event: event.to_owned(), from_ms, bin_ms, curves, test }
}

/// Curves that share anybody are compared within those whom they share.
fn test(first: &Shares, second: &Shares) -> Option<ClusterTest> {
    let difference = |(subject, own): (&Uuid, &Vec<f64>)| {
        Some(own.iter().zip(second.get(subject)?).map(|(a, b)| a - b).collect())
    };
    let differences: Vec<Vec<f64>> = first.iter().filter_map(difference).collect();
    let clusters = match differences.len() {
        0 if first.len().min(second.len()) >= 2 => {
            let [first, second] = [first, second].map(|all| Vec::from_iter(all.values().cloned()));
            unpaired_clusters(&first, &second)
        }
        0 | 1 => return None,
        _ => paired_clusters(&differences),
    };
    Some(ClusterTest { paired: !differences.is_empty(), clusters })
}
