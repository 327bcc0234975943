//! The tables of Trials steps. Both carry the columns of the researcher's own table.

use std::io::Result;

use tacit_protocol::analysis::TrialExclusion;
use tacit_protocol::trials::{RESPONSE, Sheet, distinct};

use super::study::{Study, flag_names};
use super::table::{Column, Emit, Input, Kind, Rows, Table, Value, columns, row};
use super::{Described, TRIAL, TRIAL_MEASURES, trial_id};
use crate::experiment::{Experiment, Reading};

const OF_TRIAL: [Described; 15] = [
    TRIAL,
    ("step", Kind::Text, "The id of the Trials step."),
    ("row", Kind::Integer, "The table's row, from 1."),
    ("order", Kind::Integer, "Its place among this participant's trials of the step, from 1."),
    (
        "attempts",
        Kind::Integer,
        "How often it was begun. A pause or a reload begins it again, and the last counts.",
    ),
    ("start", Kind::Number(2), "Milliseconds on the session's clock."),
    ("response", Kind::Text, "The key, or the place that was clicked."),
    ("rt", Kind::Number(2), "Milliseconds from the onset of the screen that it ended."),
    (
        "correct",
        Kind::Boolean,
        "Whether it was the right response, where there is one. None is a wrong one.",
    ),
    ("chosen", Kind::Text, "The role of what the response chose."),
    ("chosen_slot", Kind::Text, "The slot that it has in the table, wherever it was shown."),
    ("first_look", Kind::Text, "The role of the first slot that was fixated."),
    (
        "first_look_time",
        Kind::Number(1),
        "When that fixation began, in milliseconds from the trial's start.",
    ),
    ("last_look", Kind::Text, "The role of the last slot that was fixated."),
    ("last_look_time", Kind::Number(1), "When that fixation began."),
];
const OF_BIN: [Described; 7] = [
    TRIAL,
    ("event", Kind::Text, "What the bins count from."),
    (
        "role",
        Kind::Text,
        "What the slot's content means in this trial. With no roles it is the slot's name, and `other` is all slots without one.",
    ),
    (
        "bin",
        Kind::Number(1),
        "The bin's start, in milliseconds from the event. Bins without gaze are left out.",
    ),
    ("samples_in", Kind::Integer, "The bin's samples in the role's slots."),
    ("samples_valid", Kind::Integer, "All its samples with gaze."),
    ("slots", Kind::Integer, "How many slots have the role in this trial."),
];

pub const TRIALS: Table = Table {
    name: "trials",
    rows: Rows::IncludedSessions(trials),
    own_columns: |study| {
        let Names { slots, events, roles, .. } = Names::of(study);
        let named = |names: Vec<String>, ending: &str, kind, description| {
            Vec::from_iter(names.iter().map(|name| Column {
                name: format!("{name}_{ending}").into(),
                kind,
                description,
            }))
        };
        let own = [
            columns(&OF_TRIAL),
            columns(&TRIAL_MEASURES),
            named(
                events,
                "onset",
                Kind::Number(2),
                "As measured, in milliseconds from the trial's start.",
            ),
            named(
                slots,
                "place",
                Kind::Text,
                "The place in which this slot's content was really shown.",
            ),
            named(
                roles,
                "dwell",
                Kind::Number(1),
                "Milliseconds of fixation on the slots with this role.",
            ),
        ];
        with_table_columns(study, own.into_iter().flatten().collect())
    },
};

pub const TIME_COURSE: Table = Table {
    name: "timecourse",
    rows: Rows::IncludedSessions(time_course),
    own_columns: |study| with_table_columns(study, columns(&OF_BIN)),
};

/// Those of all the study's Trials steps, each once.
struct Names {
    columns: Vec<String>,
    slots: Vec<String>,
    events: Vec<String>,
    roles: Vec<String>,
}

impl Names {
    fn of(study: &Study) -> Self {
        let all = study.experiments();
        let each = |names: fn(&Experiment) -> Vec<String>| distinct(all.iter().flat_map(names));
        Self {
            columns: each(|it| it.trials.table.columns.clone()),
            slots: each(|it| it.slots.iter().map(|name| name.to_string()).collect()),
            events: each(|it| {
                it.trials.event_names().into_iter().filter(|name| name != RESPONSE).collect()
            }),
            roles: each(|it| it.roles.iter().map(|name| name.to_string()).collect()),
        }
    }

    fn cells<'a>(&self, reading: &Reading<'a>) -> Vec<Value<'a>> {
        let (table, row) = (&reading.experiment.trials.table, reading.looks.span.row as usize);
        let cell = |name| Some(table.cell(row, table.columns.iter().position(|own| own == name)?));
        self.columns.iter().map(|name| cell(name).filter(|cell| !cell.is_empty()).into()).collect()
    }
}

/// A column of the researcher's whose name is taken gets `table_` before it.
fn with_table_columns(study: &Study, mut all: Vec<Column>) -> Vec<Column> {
    for mut name in Names::of(study).columns {
        let shared = ["subject", "session", "condition", "group"];
        while shared
            .into_iter()
            .chain(all.iter().map(|it| &*it.name))
            .any(|taken| Sheet::is_same_name(taken, &name))
        {
            name = format!("table_{name}");
        }
        all.push(Column {
            name: name.into(),
            kind: Kind::Text,
            description: "From the step's table.",
        });
    }
    all
}

fn trials(input: Input, emit: Emit) -> Result<()> {
    let (names, rows) = (Names::of(input.study), input.sessions.rows(input.entry)?);
    let readings = input.readings(&rows);
    for of_step in readings.chunk_by(|a, b| a.experiment.step == b.experiment.step) {
        for (order, reading) in (1_u32..).zip(of_step) {
            let Reading { experiment, looks, .. } = *reading;
            let (span, chosen) = (&looks.span, reading.chosen());
            let (id, flags, onsets) =
                (trial_id(span), flag_names(&looks.quality), experiment.onsets(span));
            let mut values = Vec::from(row![
                &id,
                &span.step,
                span.row + 1,
                order,
                looks.attempts,
                span.start_ms,
                reading.response().map(|(_, response)| &response.value),
                reading.rt_ms(),
                reading.is_correct(),
                reading.role_name(chosen),
                chosen.map(|slot| experiment.slots[usize::from(slot)]),
            ]);
            for fixation in [reading.on_slots().next(), reading.on_slots().next_back()] {
                values.extend(row![
                    fixation.and_then(|it| reading.role_name(it.look)),
                    fixation.map(|it| it.start_ms)
                ]);
            }
            values.extend(row![
                span.end_ms - span.start_ms,
                looks.data_loss,
                looks.exclusion.map(TrialExclusion::name),
                looks.quality.expected_error_deg,
                flags.as_ref(),
            ]);
            let onset =
                |name| onsets.iter().find(|(own, _)| own == name).map(|(_, ms)| ms - span.start_ms);
            values.extend(names.events.iter().map(|name| Value::from(onset(name))));
            values.extend(names.slots.iter().map(|name| {
                Value::from(experiment.trials.screens.iter().find_map(|screen| {
                    let own = screen.slots.iter().position(|slot| slot.name == *name)?;
                    Some(&screen.place_of(own, span.rotation).name)
                }))
            }));
            values.extend(names.roles.iter().map(|name| {
                let role = experiment.roles.iter().position(|own| own == name);
                let role =
                    role.filter(|&role| reading.slots_of(role) > 0 && looks.exclusion.is_none());
                Value::from(role.map(|role| reading.dwell_ms(role)))
            }));
            values.extend(names.cells(reading));
            emit(&values)?;
        }
    }
    Ok(())
}

fn time_course(input: Input, emit: Emit) -> Result<()> {
    let (names, rows) = (Names::of(input.study), input.sessions.rows(input.entry)?);
    let window @ (from_ms, bin_ms, bins) = input.study.alignment.bins();
    for reading in input.readings(&rows).iter().filter(|it| it.looks.exclusion.is_none()) {
        let Experiment { trials, roles, .. } = reading.experiment;
        let Some(event) = input.study.alignment.event.as_deref().or(trials.usual_event()) else {
            continue;
        };
        let mut samples = vec![Vec::new(); bins];
        reading.bin(event, window, |bin, roles| samples[bin].push(roles));
        let id = trial_id(&reading.looks.span);
        let mut values = [vec![Value::Missing; OF_BIN.len()], names.cells(reading)].concat();
        for (role, &name) in
            roles.iter().enumerate().filter(|&(role, _)| reading.slots_of(role) > 0)
        {
            for (bin, samples) in samples.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
                let inside: u32 = samples.iter().map(|roles| roles >> role & 1).sum();
                let (start_ms, slots) =
                    (from_ms + bin as f64 * bin_ms, reading.slots_of(role) as u32);
                values[..OF_BIN.len()].copy_from_slice(&row![
                    &id,
                    event,
                    name,
                    start_ms,
                    inside,
                    samples.len() as u32,
                    slots
                ]);
                emit(&values)?;
            }
        }
    }
    Ok(())
}
