//! What each person saw, under the names that it had then.

use std::io::Result;

use tacit_protocol::analysis::TrialExclusion;
use tacit_protocol::study::Step;

use super::study::StoredTrial;
use super::table::{Emit, Input, Rows, Table, Value, columns, row};
use super::{POSITION, REVISION, STIMULUS, STIMULUS_NAME, TRIAL, TRIAL_MEASURES, TRIAL_NAME};

pub const STIMULI: Table = Table {
    name: "stimuli",
    rows: Rows::IncludedSessions(stimuli),
    own_columns: |_| {
        columns(
            &[
                &[TRIAL, TRIAL_NAME, POSITION, REVISION, STIMULUS, STIMULUS_NAME][..],
                &TRIAL_MEASURES,
            ]
            .concat(),
        )
    },
};

pub(super) fn trial_measures(trial: Option<&StoredTrial>) -> [Value<'_>; TRIAL_MEASURES.len()] {
    row![
        trial.map(|trial| trial.scanpath.duration_ms),
        trial.and_then(|trial| trial.scanpath.data_loss),
        trial.and_then(|trial| trial.exclusion).map(TrialExclusion::name),
        trial.and_then(|trial| trial.expected_error_deg),
        trial.and_then(|trial| trial.flags.as_ref()),
    ]
}

fn stimuli(Input { study, sessions, entry, .. }: Input, emit: Emit) -> Result<()> {
    let trials = sessions.trials(entry)?;
    let seen: Vec<_> = trials
        .iter()
        .filter_map(|trial| Some((trial, &study.surface(&trial.surface)?.0)))
        .collect();
    for (position, step) in (1_u32..).zip(&entry.quality.steps) {
        for (trial, surface) in seen.iter().filter(|(_, surface)| surface.step == *step) {
            let (stimulus, name) = (surface.source.name(), study.stimulus_name(&surface.source));
            let step_name = study.step(entry, step).map(Step::title);
            let own = row![step, step_name, position, entry.revision, &stimulus, &name];
            emit(&[&own[..], &trial_measures(Some(trial))].concat())?;
        }
    }
    Ok(())
}
