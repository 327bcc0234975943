//! Samples and fixations.

use std::collections::HashMap;
use std::io::Result;

use tacit_gaze::geometry::{ScreenPx, StimulusPoint};
use tacit_gaze::measures::{Area, Region};

use super::table::{Emit, Input, Kind, Rows, Table, Value, columns, row};
use super::{Described, STIMULUS, STIMULUS_NAME, TRIAL, trial_id};
use crate::experiment::Reading;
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
const AREA: Described = (
    "area",
    Kind::Text,
    "The role of the slot that it is in, or the names of the areas, with semicolons between. A sample is in an element's area only if that is the innermost element.",
);
const TIME: Described =
    ("time", Kind::Number(2), "Milliseconds on the session's clock, less the lag_ms of quality.");
const STIMULUS_TIME: Described = (
    "stimulus_time",
    Kind::Number(2),
    "Milliseconds into the video, the picture or the trial, or spent on the page so far.",
);

pub const GAZE: Table = Table {
    name: "gaze",
    rows: Rows::IncludedSessions(gaze),
    own_columns: |_| {
        let status = "ok, off_screen (x and y are kept), or why there is no gaze: blink, no_face, other_face, frozen_camera, eye_covered, eyes_hidden, too_far, too_dark, dropped, hidden, unreadable or uncalibrated.";
        let own = [TRIAL, STIMULUS, TIME, STIMULUS_TIME, ("status", Kind::Text, status)];
        columns(&[own.as_slice(), &POSITION, &[AREA]].concat())
    },
};

pub const FIXATIONS: Table = Table {
    name: "fixations",
    rows: Rows::IncludedSessions(fixations),
    own_columns: |_| {
        let duration =
            ("duration", Kind::Number(1), "Milliseconds; the times are those of its start.");
        let elements = (
            "elements",
            Kind::Text,
            "The selectors of the elements under it, innermost first, as JSON.",
        );
        let own = [TRIAL, STIMULUS, TIME, STIMULUS_TIME, duration];
        columns(&[&own[..], &POSITION, &[elements, STIMULUS_NAME, AREA]].concat())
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

/// The names of the areas that hold a place, which has these `elements` under it.
fn area_names(areas: &[Area], time_ms: f32, place: &Place, elements: &[u64]) -> Option<String> {
    let point = place.fraction.map(|[x, y]| StimulusPoint::new(x.into(), y.into()));
    let holds = |area: &&Area| match &area.region {
        Region::Element { selector } => elements.contains(&fingerprint(selector)),
        region => {
            region.shape_at(time_ms.into()).zip(point).is_some_and(|(shape, at)| shape.contains(at))
        }
    };
    let names: Vec<_> = areas.iter().filter(holds).map(|area| area.name.as_str()).collect();
    (!names.is_empty()).then(|| names.join("; "))
}

fn place_in_trial(reading: &Reading, screen_px: Option<[f32; 2]>) -> Place {
    let on_screen = screen_px.map(|[x, y]| ScreenPx::new(x.into(), y.into()));
    let at = on_screen.map(|point| reading.looks.span.rect.stimulus_from_screen(point));
    Place { fraction: at.map(|at| [at.x as f32, at.y as f32]), ..Place::default() }
}

fn gaze(input @ Input { study, sessions, entry, .. }: Input, emit: Emit) -> Result<()> {
    let (tracks, (steps, _)) = (sessions.tracks(entry)?, sessions.events(entry)?);
    let selectors = tracks.iter().flat_map(|(_, track)| track.selectors()).collect();
    let shown = |(surface, _): &(Option<String>, Track)| {
        let (surface, areas) = study.surface(surface.as_ref()?)?;
        Some((&surface.step, surface.source.name(), areas))
    };
    let (shown, rows): (Vec<_>, _) = (tracks.iter().map(shown).collect(), sessions.rows(entry)?);
    let readings: Vec<_> =
        input.readings(&rows).into_iter().map(|it| (trial_id(&it.looks.span), it)).collect();
    for (track, &PlacedSample { time_ms, status, screen_px, surface_ms, place }) in
        frames_in_order(&tracks)
    {
        let begun = &steps[..steps.partition_point(|step| step.start_ms <= time_ms)];
        let step = begun.last().filter(|step| time_ms < step.end_ms).map(|step| &step.step);
        let begun =
            &readings[..readings.partition_point(|(_, it)| it.looks.span.start_ms <= time_ms)];
        let (trial, stimulus, own_ms, place, area) = match (&shown[track], begun.last()) {
            (Some((step, stimulus, areas)), _) => {
                let area =
                    area_names(areas, surface_ms.unwrap_or(0.0), &place, place.element.as_slice());
                (Some(*step), Some(stimulus), surface_ms, place, area)
            }
            (None, Some((id, reading))) if time_ms < reading.looks.span.end_ms => {
                let (own_ms, samples) =
                    ((time_ms - reading.looks.span.start_ms) as f32, &reading.looks.samples);
                let sample = samples.binary_search_by(|sample| sample.0.total_cmp(&own_ms)).ok();
                let role = sample.and_then(|index| reading.role_name(samples[index].1));
                (
                    Some(id),
                    None,
                    Some(own_ms),
                    place_in_trial(reading, screen_px),
                    role.map(str::to_owned),
                )
            }
            (None, _) => (step, None, surface_ms, place, None),
        };
        let own = row![trial, stimulus, time_ms, own_ms, status.name()];
        emit(&[&own[..], &position(screen_px, &place, &selectors), &row![area.as_ref()]].concat())?;
    }
    Ok(())
}

fn fixations(input @ Input { study, sessions, entry, .. }: Input, emit: Emit) -> Result<()> {
    let trials = sessions.trials(entry)?;
    let on_pages = trials.iter().any(|trial| !trial.scanpath.elements.is_empty());
    let tracks = if on_pages { sessions.tracks(entry)? } else { Vec::new() };
    let mut selectors: HashMap<_, _> =
        tracks.iter().flat_map(|(_, track)| track.selectors()).collect();
    let mut all = Vec::new();
    for trial in &trials {
        let Some((surface, areas)) = study.surface(&trial.surface) else { continue };
        all.extend(trial.scanpath.fixations.iter().map(|fixation| (surface, areas, fixation)));
        // The first version of the analysis named only the innermost elements.
        for area in areas {
            if let Region::Element { selector } = &area.region {
                selectors.insert(fingerprint(selector), selector);
            }
        }
    }
    all.sort_by(|a, b| a.2.time_ms.total_cmp(&b.2.time_ms));
    for (surface, areas, at) in all {
        let (stimulus, name) = (surface.source.name(), study.stimulus_name(&surface.source));
        let elements: Vec<_> =
            at.elements.iter().filter_map(|element| selectors.get(element)).collect();
        let elements =
            (!elements.is_empty()).then(|| serde_json::to_string(&elements)).transpose()?;
        let own = row![&surface.step, &stimulus, at.time_ms, at.start_ms, at.duration_ms];
        let position = position(Some(at.screen_px), &at.place, &selectors);
        let area = area_names(areas, at.start_ms + at.duration_ms / 2.0, &at.place, &at.elements);
        emit(&[&own[..], &position, &row![elements.as_ref(), &name, area.as_ref()]].concat())?;
    }
    for reading in input.readings(&sessions.rows(entry)?) {
        let (span, none) = (&reading.looks.span, None::<&str>);
        for at in &reading.looks.fixations {
            let (id, place) = (trial_id(span), place_in_trial(&reading, Some(at.screen_px)));
            let own = row![
                &id,
                none,
                span.start_ms + f64::from(at.start_ms),
                at.start_ms,
                at.duration_ms
            ];
            let position = position(Some(at.screen_px), &place, &selectors);
            emit(&[&own[..], &position, &row![none, none, reading.role_name(at.look)]].concat())?;
        }
    }
    Ok(())
}
