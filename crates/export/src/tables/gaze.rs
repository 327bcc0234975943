//! Samples and fixations.

use std::collections::HashMap;

use tacit_pipeline::{Place, PlacedSample, Track};

use super::{Described, STIMULUS, TRIAL};
use crate::Result;
use crate::table::{Emit, Input, Kind, Table, Value, columns, row};

const POSITION: [Described; 7] = [
    ("x", Kind::Number(2), "Screen pixels from the left edge."),
    ("y", Kind::Number(2), "Screen pixels from the top edge."),
    (
        "stimulus_x",
        Kind::Number(5),
        "Fraction of the stimulus's width from its left edge; outside 0 to 1 beside it. On a page, the same spot of the same element in the page's reference layout.",
    ),
    ("stimulus_y", Kind::Number(5), "Likewise, of its height from its top edge."),
    ("page_x", Kind::Number(2), "CSS pixels from the left edge of the participant's own page."),
    ("page_y", Kind::Number(2), "CSS pixels from the top of that page, however it was scrolled."),
    ("element", Kind::Text, "The CSS selector of the innermost element under the gaze."),
];
const TIME: Described =
    ("time", Kind::Number(2), "Milliseconds on the session's clock, less the camera's fitted lag.");
const STIMULUS_TIME: Described = (
    "stimulus_time",
    Kind::Number(2),
    "Milliseconds into the video or picture, or spent on the page so far.",
);

pub const GAZE: Table = Table {
    name: "gaze",
    with_excluded: false,
    columns: || {
        let status = "ok, off_screen (x and y are kept), or why there is no gaze: blink, no_face, eyes_hidden, too_far, too_dark, dropped, hidden, unreadable or uncalibrated.";
        let own = [TRIAL, STIMULUS, TIME, STIMULUS_TIME, ("status", Kind::Text, status)];
        columns(&[own.as_slice(), &POSITION].concat())
    },
    session_rows: gaze,
};

pub const FIXATIONS: Table = Table {
    name: "fixations",
    with_excluded: false,
    columns: || {
        let duration =
            ("duration", Kind::Number(1), "Milliseconds; the times are those of its start.");
        columns(&[[TRIAL, STIMULUS, TIME, STIMULUS_TIME, duration].as_slice(), &POSITION].concat())
    },
    session_rows: fixations,
};

fn position<'a>(
    screen_px: Option<[f32; 2]>,
    place: &Place,
    selectors: &HashMap<u64, &'a str>,
) -> [Value<'a>; 7] {
    let [[x, y], [across, down], [page_x, page_y]] = [screen_px, place.fraction, place.page_px]
        .map(|point| [0, 1].map(|axis| point.map(|at| at[axis])));
    let element = place.element.and_then(|element| selectors.get(&element).copied());
    row![x, y, across, down, page_x, page_y, element]
}

/// All of a session's frames, each with the index of its track.
pub fn frames_in_order(tracks: &[(Option<String>, Track)]) -> Vec<(usize, &PlacedSample)> {
    let each = tracks.iter().enumerate();
    let mut frames: Vec<_> =
        each.flat_map(|(index, (_, track))| track.frames.iter().map(move |f| (index, f))).collect();
    frames.sort_by(|a, b| a.1.time_ms.total_cmp(&b.1.time_ms));
    frames
}

fn gaze(Input { study, sessions, entry }: Input, emit: Emit) -> Result<()> {
    let (tracks, (steps, _)) = (sessions.tracks(entry)?, sessions.events(entry)?);
    let selectors = tracks.iter().flat_map(|(_, track)| track.selectors()).collect();
    let stimulus = |(surface, _): &(Option<String>, Track)| {
        Some(study.surface(surface.as_ref()?)?.source.name())
    };
    let stimuli: Vec<_> = tracks.iter().map(stimulus).collect();
    for (track, frame) in frames_in_order(&tracks) {
        let begun = &steps[..steps.partition_point(|step| step.start_ms <= frame.time_ms)];
        let step = begun.last().filter(|step| frame.time_ms < step.end_ms).map(|step| &step.step);
        let own = row![
            step,
            stimuli[track].as_ref(),
            frame.time_ms,
            frame.surface_ms,
            frame.status.name()
        ];
        emit(&[own.as_slice(), &position(frame.screen_px, &frame.place, &selectors)].concat())?;
    }
    Ok(())
}

fn fixations(Input { study, sessions, entry }: Input, emit: Emit) -> Result<()> {
    let trials = sessions.looks(entry)?;
    let on_pages = trials.iter().any(|(_, looks)| !looks.elements.is_empty());
    let tracks = if on_pages { sessions.tracks(entry)? } else { Vec::new() };
    let selectors = tracks.iter().flat_map(|(_, track)| track.selectors()).collect();
    let mut all = Vec::new();
    for (surface, looks) in &trials {
        all.extend(looks.fixations.iter().map(|fixation| (study.surface(surface), fixation)));
    }
    all.sort_by(|a, b| a.1.time_ms.total_cmp(&b.1.time_ms));
    for (stage, at) in all {
        let (step, stimulus) =
            (stage.map(|stage| &stage.step), stage.map(|stage| stage.source.name()));
        let own = row![step, stimulus.as_ref(), at.time_ms, at.start_ms, at.duration_ms];
        emit(&[own.as_slice(), &position(Some(at.screen_px), &at.place, &selectors)].concat())?;
    }
    Ok(())
}
