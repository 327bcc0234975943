//! Counts and distributions over a study's sessions.

use tacit_gaze::Method;
use tacit_gaze::statistics::{mean, quantile};
use tacit_protocol::analysis::{
    ConditionCounts, Distribution, Grade, GradeCount, MethodSummary, Overview, SessionQuality,
    StepReach,
};
use tacit_protocol::session::SessionState;
use tacit_protocol::study::{Design, Step};
use tacit_protocol::trials::distinct;

use super::grading::Entry;

fn count(rows: &[&SessionQuality], holds: impl Fn(&SessionQuality) -> bool) -> u32 {
    rows.iter().filter(|row| holds(row)).count() as u32
}

pub fn overview(method: Method, design: &Design, entries: &[&Entry]) -> Overview {
    let rows: Vec<&SessionQuality> = entries.iter().map(|entry| &entry.quality).collect();
    let included = || rows.iter().filter(|row| row.is_included());
    let is_split = rows.iter().any(|row| row.group.is_some());
    let planned = design.conditions.iter().filter(|_| !is_split);
    let conditions = distinct(planned.chain(rows.iter().filter_map(|row| row.group().as_ref())));
    let in_condition = |condition: &String| {
        let own = rows.iter().filter(|row| row.group().as_ref() == Some(condition));
        counts(Some(condition.clone()), &own.copied().collect::<Vec<_>>())
    };
    let graded =
        |grade| GradeCount { grade, sessions: count(&rows, |row| row.grade == Some(grade)) };
    let compared = |&method: &Method| {
        let fits =
            || included().flat_map(|row| &row.methods).filter(move |fit| fit.method == method);
        let errors = fits().filter(|fit| fit.ready).filter_map(|fit| fit.measured_error_deg);
        fits().next().map(|_| MethodSummary {
            method,
            fitted: fits().count() as u32,
            ready: fits().filter(|fit| fit.ready).count() as u32,
            measured_error_deg: distribution(errors),
        })
    };
    Overview {
        method,
        simulated: rows.iter().any(|row| row.simulated),
        total: counts(None, &rows),
        conditions: conditions.into_iter().map(in_condition).collect(),
        steps: design.steps.iter().map(|step| reach(step, &rows)).collect(),
        grades: Grade::ALL.map(graded).to_vec(),
        measured_error_deg: distribution(included().filter_map(|row| row.measured_error_deg)),
        expected_error_deg: distribution(included().filter_map(|row| row.expected_error_deg)),
        methods: Method::ALL.iter().filter_map(compared).collect(),
    }
}

fn counts(condition: Option<String>, rows: &[&SessionQuality]) -> ConditionCounts {
    let excluded =
        |by_hand| count(rows, |row| row.exclusion.as_ref().map(|why| why.by_hand) == Some(by_hand));
    ConditionCounts {
        condition,
        started: rows.len() as u32,
        running: count(rows, |row| row.state == SessionState::Running),
        completed: count(rows, SessionQuality::is_completed),
        dropped_out: count(rows, SessionQuality::dropped_out),
        included: count(rows, SessionQuality::is_included),
        excluded_by_rule: excluded(false),
        excluded_by_hand: excluded(true),
    }
}

fn reach(step: &Step, rows: &[&SessionQuality]) -> StepReach {
    let place = |row: &SessionQuality, id: &String| row.steps.iter().position(|own| own == id);
    let reached = |row: &SessionQuality| {
        let furthest = row.last_step.as_ref().and_then(|last| place(row, last));
        place(row, &step.id).is_some_and(|own| Some(own) <= furthest)
    };
    StepReach {
        step: step.id.clone(),
        name: step.title().to_owned(),
        assigned: count(rows, |row| row.steps.contains(&step.id)),
        reached: count(rows, reached),
        left_here: count(rows, |row| row.dropped_out() && row.last_step.as_ref() == Some(&step.id)),
    }
}

/// `None` without values.
pub(crate) fn distribution(values: impl IntoIterator<Item = f64>) -> Option<Distribution> {
    let mut values = Vec::from_iter(values);
    let mut histogram = vec![0; Distribution::BINS];
    for value in &values {
        histogram[((value / Distribution::BIN) as usize).min(Distribution::BINS - 1)] += 1;
    }
    Some(Distribution {
        count: values.len() as u32,
        mean: mean(values.iter().copied()),
        min: quantile(&mut values, 0.0)?,
        lower_quartile: quantile(&mut values, 0.25)?,
        median: quantile(&mut values, 0.5)?,
        upper_quartile: quantile(&mut values, 0.75)?,
        max: quantile(&mut values, 1.0)?,
        histogram,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_are_those_of_r() {
        let found = distribution([40.0, 1.0, 2.0, 4.0]).unwrap();
        assert_eq!([found.lower_quartile, found.median, found.upper_quartile], [1.75, 3.0, 13.0]);
        assert_eq!((found.histogram[2], found.histogram[Distribution::BINS - 1]), (1, 1));
    }
}
