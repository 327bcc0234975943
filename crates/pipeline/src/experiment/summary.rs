//! Responses, dwell, and first and last looks, as means over participants.

use std::collections::BTreeMap;

use tacit_gaze::measures::{Estimate, Moments};
use tacit_protocol::analysis::{RoleSummary, TrialExclusion, TrialSummary};
use tacit_protocol::trials::distinct;
use uuid::Uuid;

use super::{Cell, Performance, Reading};

/// How many measures a trial has, and each of its roles after those.
const OF_TRIAL: usize = 3;
const OF_ROLE: usize = 6;

#[derive(Default)]
struct Tally {
    excluded: u32,
    /// Each person's trials' measures.
    subjects: BTreeMap<Uuid, Vec<Vec<f64>>>,
}

pub fn summaries(all: &[Performance], column: Option<&str>) -> Vec<TrialSummary> {
    let roles = distinct(all.iter().flat_map(|each| each.experiment.roles.iter().copied()));
    let mut tallies = BTreeMap::<Cell, Tally>::new();
    for each in all {
        for (cell, reading) in each.readings(column) {
            match reading.looks.exclusion {
                Some(TrialExclusion::Practice) => {}
                Some(_) => tallies.entry(cell).or_default().excluded += 1,
                None => {
                    let own =
                        tallies.entry(cell).or_default().subjects.entry(each.session.subject_id);
                    own.or_default().push(measures(&reading, &roles));
                }
            }
        }
    }
    let width = OF_TRIAL + OF_ROLE * roles.len();
    let summary = |((group, value), Tally { excluded, subjects }): (Cell, Tally)| {
        let means = |rows: &Vec<Vec<f64>>| {
            Vec::from_iter(Moments::of_columns(rows, width).into_iter().map(Moments::mean))
        };
        let columns = Moments::of_columns(&Vec::from_iter(subjects.values().map(means)), width);
        let (share, time) = (
            |at: Moments| Estimate::of_mean(at, 1.0),
            |at: Moments| Estimate::of_mean(at, f64::MAX),
        );
        let of_role = |(role, own): (&&str, &[Moments])| RoleSummary {
            role: role.to_string(),
            dwell_ms: time(own[0]),
            first_look: share(own[1]),
            last_look: share(own[2]),
            chosen: share(own[3]),
            dwell_if_chosen_ms: time(own[4]),
            dwell_if_not_chosen_ms: time(own[5]),
        };
        let roles = roles.iter().zip(columns[OF_TRIAL..].chunks(OF_ROLE)).map(of_role);
        TrialSummary {
            group: group.map(str::to_owned),
            value: value.map(str::to_owned),
            trials: subjects.values().map(|rows| rows.len() as u32).sum(),
            excluded_trials: excluded,
            correct: share(columns[0]),
            rt_ms: time(columns[1]),
            chose_last_look: share(columns[2]),
            roles: roles.filter(|role| role.dwell_ms.is_some()).collect(),
        }
    };
    tallies.into_iter().map(summary).collect()
}

/// With NaN for those that it lacks.
fn measures(reading: &Reading, roles: &[&str]) -> Vec<f64> {
    let known = |value: Option<f64>| value.unwrap_or(f64::NAN);
    let first = reading.on_slots().next().and_then(|fixation| fixation.look);
    let (last, chosen) = (reading.on_slots().next_back().and_then(|it| it.look), reading.chosen());
    let chose_last = chosen.zip(last).map(|(chosen, last)| f64::from(chosen == last));
    let mut all =
        Vec::from([reading.is_correct().map(f64::from), reading.rt_ms(), chose_last].map(known));
    for name in roles {
        let role = reading.experiment.roles.iter().position(|own| own == name);
        let Some(role) = role.filter(|&role| reading.slots_of(role) > 0) else {
            all.extend([f64::NAN; OF_ROLE]);
            continue;
        };
        let is_on = |look: super::Look| look.map(|_| reading.is_on(look, role));
        let dwell_ms = reading.dwell_ms(role);
        let dwell_if = |wanted: bool| (is_on(chosen) == Some(wanted)).then_some(dwell_ms);
        let [first, last, choice] = [first, last, chosen].map(|look| is_on(look).map(f64::from));
        all.extend(
            [Some(dwell_ms), first, last, choice, dwell_if(true), dwell_if(false)].map(known),
        );
    }
    all
}
