//! The tables of an export, each declared once for every format and for the dictionary.

mod areas;
mod events;
mod features;
mod gaze;
mod sessions;
mod stimuli;
mod study;
mod table;
mod trials;

pub use gaze::frames_in_order;
pub use study::{Frozen, Sessions, StoredTrial, Study};
pub use table::{Column, Emit, Kind, Table, Value};
use tacit_protocol::analysis::{ExportFormat, ExportQuery};

/// Those that an export holds.
pub fn of(study: &Study, query: &ExportQuery) -> Vec<Table> {
    let mut tables = vec![
        sessions::QUALITY,
        sessions::SETUPS,
        sessions::ANSWERS,
        stimuli::STIMULI,
        areas::AREAS,
        areas::AREA_SHAPES,
        gaze::FIXATIONS,
        events::EVENTS,
    ];
    if !study.experiments().is_empty() {
        tables.extend([trials::TRIALS, trials::TIME_COURSE]);
    }
    tables.extend((query.format != ExportFormat::Bids).then_some(gaze::GAZE));
    tables.extend(query.recruitment_ids.then_some(sessions::RECRUITMENT));
    tables.extend(query.features.then_some(features::FEATURES));
    tables
}

fn trial_id(span: &tacit_protocol::timeline::TrialSpan) -> String {
    format!("{}/{}", span.step, u64::from(span.row) + 1)
}

type Described = (&'static str, Kind, &'static str);

const TRIAL: Described = (
    "trial",
    Kind::Text,
    "The id of the study's step. For a row of a Trials step, a slash and the row's number follow.",
);
const TRIAL_NAME: Described =
    ("trial_name", Kind::Text, "The step's name in the revision that this participant saw.");
const POSITION: Described =
    ("position", Kind::Integer, "The step's place in this participant's order, from 1.");
const REVISION: Described =
    ("revision", Kind::Integer, "The revision of the study that this participant saw.");
const STIMULUS: Described =
    ("stimulus", Kind::Text, "The id of the video or picture, the page's address, or warm-up.");
const STIMULUS_NAME: Described = (
    "stimulus_name",
    Kind::Text,
    "The name of the video's or picture's file, or else the same as stimulus.",
);
const TRIAL_MEASURES: [Described; 5] = [
    ("trial_duration", Kind::Number(1), "Milliseconds of the stimulus that were seen."),
    ("trial_data_loss", Kind::Number(4), "The share of the trial without gaze."),
    (
        "trial_exclusion",
        Kind::Text,
        "Why the trial does not count: cut_short, data_loss, expected_error or practice. Missing if it counts.",
    ),
    (
        "trial_expected_error_deg",
        Kind::Number(4),
        "The error that the calibration predicts for this trial's frames. Not a measurement.",
    ),
    (
        "trial_flags",
        Kind::Text,
        "What happened in the trial, with spaces between: no_face, other_face, frozen_camera, eyes_covered, too_dark, looked_away, moved, appearance_changed, paused or late.",
    ),
];
