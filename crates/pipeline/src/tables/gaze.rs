//! Samples and fixations.

use std::collections::HashMap;
use std::io::Result;

use tacit_gaze::measures::Region;

use super::table::{Emit, Input, Kind, Rows, Table, Value, columns, row};
use super::{Described, STIMULUS, STIMULUS_NAME, TRIAL};
use crate::fingerprint;
use crate::trial::{Place, PlacedSample, Track};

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
    ("time", Kind::Number(2), "Milliseconds on the session's clock, less the lag_ms of quality.");
const STIMULUS_TIME: Described = (
    "stimulus_time",
    Kind::Number(2),
    "Milliseconds into the video or picture, or spent on the page so far.",
);

pub const GAZE: Table = Table {
    name: "gaze",
    rows: Rows::IncludedSessions(gaze),
    own_columns: || {
        let status = "ok, off_screen (x and y are kept), or why there is no gaze: blink, no_face, other_face, frozen_camera, eye_covered, eyes_hidden, too_far, too_dark, dropped, hidden, unreadable or uncalibrated.";
        let own = [TRIAL, STIMULUS, TIME, STIMULUS_TIME, ("status", Kind::Text, status)];
        columns(&[own.as_slice(), &POSITION].concat())
    },
};

pub const FIXATIONS: Table = Table {
    name: "fixations",
    rows: Rows::IncludedSessions(fixations),
    own_columns: || {
        let duration =
            ("duration", Kind::Number(1), "Milliseconds; the times are those of its start.");
        let elements = (
            "elements",
            Kind::Text,
            "The selectors of the elements under it, innermost first, as JSON.",
        );
        let own = [TRIAL, STIMULUS, TIME, STIMULUS_TIME, duration];
        columns(&[&own[..], &POSITION, &[elements, STIMULUS_NAME]].concat())
    },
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
    let shown = |(surface, _): &(Option<String>, Track)| {
        let (surface, _) = study.surface(surface.as_ref()?)?;
        Some((&surface.step, surface.source.name()))
    };
    let shown: Vec<_> = tracks.iter().map(shown).collect();
    for (track, frame) in frames_in_order(&tracks) {
        let begun = &steps[..steps.partition_point(|step| step.start_ms <= frame.time_ms)];
        let step = begun.last().filter(|step| frame.time_ms < step.end_ms).map(|step| &step.step);
        let own = row![
            shown[track].as_ref().map(|(step, _)| *step).or(step),
            shown[track].as_ref().map(|(_, stimulus)| stimulus),
            frame.time_ms,
            frame.surface_ms,
            frame.status.name()
        ];
        emit(&[own.as_slice(), &position(frame.screen_px, &frame.place, &selectors)].concat())?;
    }
    Ok(())
}

fn fixations(Input { study, sessions, entry }: Input, emit: Emit) -> Result<()> {
    let trials = sessions.trials(entry)?;
    let on_pages = trials.iter().any(|trial| !trial.scanpath.elements.is_empty());
    let tracks = if on_pages { sessions.tracks(entry)? } else { Vec::new() };
    let mut selectors: HashMap<_, _> =
        tracks.iter().flat_map(|(_, track)| track.selectors()).collect();
    let mut all = Vec::new();
    for trial in &trials {
        let Some((surface, areas)) = study.surface(&trial.surface) else { continue };
        all.extend(trial.scanpath.fixations.iter().map(|fixation| (surface, fixation)));
        // The first version of the analysis named only the innermost elements.
        for area in areas {
            if let Region::Element { selector } = &area.region {
                selectors.insert(fingerprint(selector), selector);
            }
        }
    }
    all.sort_by(|a, b| a.1.time_ms.total_cmp(&b.1.time_ms));
    for (surface, at) in all {
        let (stimulus, name) = (surface.source.name(), study.stimulus_name(&surface.source));
        let elements: Vec<_> =
            at.elements.iter().filter_map(|element| selectors.get(element)).collect();
        let elements =
            (!elements.is_empty()).then(|| serde_json::to_string(&elements)).transpose()?;
        let own = row![&surface.step, &stimulus, at.time_ms, at.start_ms, at.duration_ms];
        let position = position(Some(at.screen_px), &at.place, &selectors);
        emit(&[&own[..], &position, &row![elements.as_ref(), &name]].concat())?;
    }
    Ok(())
}
