//! The table for statistics: a row for each session, trial and area.

use super::{STIMULUS, TRIAL};
use crate::Result;
use crate::table::{Emit, Input, Kind, Table, columns, row};

pub const AREAS: Table = Table {
    name: "areas",
    with_excluded: false,
    columns: || {
        columns(&[
            TRIAL,
            ("position", Kind::Integer, "The step's place in this participant's order, from 1."),
            STIMULUS,
            ("area", Kind::Text, "The area's name."),
            (
                "status",
                Kind::Text,
                "looked; never_looked, where the measures are 0; or no_data, where they are missing: the stimulus was not seen, the trial has no fixation, or the page lacked the element.",
            ),
            ("dwell", Kind::Number(1), "Milliseconds of fixation in the area."),
            (
                "first_fixation",
                Kind::Number(1),
                "The stimulus_time at which the first began; missing unless looked.",
            ),
            ("fixations", Kind::Integer, "How many fixations were in the area."),
            ("visits", Kind::Integer, "How many unbroken runs of them there were."),
            ("share", Kind::Number(4), "The dwell over all of the trial's fixation time."),
            ("trial_duration", Kind::Number(1), "Milliseconds of the stimulus that were seen."),
            ("trial_data_loss", Kind::Number(4), "The share of the trial's frames without gaze."),
        ])
    },
    session_rows: areas,
};

fn areas(Input { study, sessions, entry }: Input, emit: Emit) -> Result<()> {
    let trials = sessions.looks(entry)?;
    for (position, step) in (1_u32..).zip(&entry.quality.steps) {
        for (stage, areas) in study.surfaces.iter().filter(|(stage, _)| stage.step == *step) {
            let looks = trials.iter().find(|trial| trial.0 == stage.id).map(|trial| &trial.1);
            let stimulus = stage.source.name();
            for area in areas {
                let measures = looks.and_then(|looks| looks.measures(&area.region));
                let status = match measures {
                    Some(measures) if measures.fixations > 0 => "looked",
                    Some(_) => "never_looked",
                    None => "no_data",
                };
                emit(&row![
                    step,
                    position,
                    &stimulus,
                    &area.name,
                    status,
                    measures.map(|area| area.dwell_ms),
                    measures.and_then(|area| area.first_fixation_ms),
                    measures.map(|area| area.fixations),
                    measures.map(|area| area.visits),
                    measures.map(|area| area.share),
                    looks.map(|looks| looks.duration_ms),
                    looks.and_then(|looks| looks.data_loss),
                ])?;
            }
        }
    }
    Ok(())
}
