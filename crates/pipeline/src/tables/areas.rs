//! The tables of areas of interest (AOIs): their measures, and their shapes.

use std::io::Result;
use tacit_gaze::measures::{Region, Shape};
use tacit_protocol::study::Step;

use super::stimuli::trial_measures;
use super::study::Study;
use super::table::{Emit, Input, Kind, Rows, Table, columns, row};
use super::{POSITION, STIMULUS, STIMULUS_NAME, TRIAL, TRIAL_MEASURES, TRIAL_NAME};

/// The table for statistics: a row for each session, trial and area.
pub const AREAS: Table = Table {
    name: "areas",
    rows: Rows::IncludedSessions(areas),
    own_columns: |_| {
        let own = [
            TRIAL,
            POSITION,
            STIMULUS,
            ("area", Kind::Text, "The area's name."),
            (
                "status",
                Kind::Text,
                "looked; never_looked, where the measures are 0; excluded, where the trial does not count and they are missing; or no_data, where they are missing too: the stimulus was not seen, the trial has no fixation, or the page lacked the element.",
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
        ];
        columns(&[&own[..], &TRIAL_MEASURES, &[TRIAL_NAME, STIMULUS_NAME]].concat())
    },
};

pub const AREA_SHAPES: Table = Table {
    name: "area_shapes",
    rows: Rows::Study(shapes),
    own_columns: |_| {
        const FRACTION: Kind = Kind::Number(9);
        columns(&[
            TRIAL,
            STIMULUS,
            STIMULUS_NAME,
            ("area", Kind::Text, "The area's name."),
            (
                "shape",
                Kind::Text,
                "rectangle, ellipse, polygon, hidden, or element for a page's element.",
            ),
            (
                "stimulus_time",
                Kind::Number(3),
                "The keyframe's time. The shape moves evenly to the next keyframe's if that is of its kind, with as many corners. The first also holds before its time, and the last after. A fixation is judged at its middle.",
            ),
            ("left", FRACTION, "Of the rectangle around the shape, in the units of stimulus_x."),
            ("top", FRACTION, "Likewise, in the units of stimulus_y."),
            ("width", FRACTION, "That rectangle's width."),
            ("height", FRACTION, "Its height."),
            ("points", Kind::Text, "A polygon's corners, as JSON."),
            (
                "selector",
                Kind::Text,
                "An element's CSS selector. A fixation is in it if its elements hold this.",
            ),
        ])
    },
};

fn areas(Input { study, sessions, entry, .. }: Input, emit: Emit) -> Result<()> {
    let trials = sessions.trials(entry)?;
    for (position, step) in (1_u32..).zip(&entry.quality.steps) {
        for (surface, areas) in study.surfaces.iter().filter(|(surface, _)| surface.step == *step) {
            let trial = trials.iter().find(|trial| trial.surface == surface.id);
            let counted = trial.filter(|trial| trial.exclusion.is_none());
            let (stimulus, name) = (surface.source.name(), study.stimulus_name(&surface.source));
            for area in areas {
                let measures = counted.and_then(|trial| trial.scanpath.measures(&area.region));
                let status = match measures {
                    Some(measures) if measures.fixations > 0 => "looked",
                    Some(_) => "never_looked",
                    None if trial.is_some() && counted.is_none() => "excluded",
                    None => "no_data",
                };
                let own = row![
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
                ];
                let names = row![study.step(entry, step).map(Step::title), &name];
                emit(&[&own[..], &trial_measures(trial), &names].concat())?;
            }
        }
    }
    Ok(())
}

fn shapes(study: &Study, emit: Emit) -> Result<()> {
    for (surface, areas) in &study.surfaces {
        let (stimulus, name) = (surface.source.name(), study.stimulus_name(&surface.source));
        for area in areas {
            let mut keyframe = |kind,
                                time_ms: Option<f64>,
                                shape: Option<&Shape>,
                                selector: Option<&String>| {
                let [left, top, width, height] =
                    [0, 1, 2, 3].map(|at| shape.map(|shape| shape.bounds()[at]));
                let points = match shape {
                    Some(Shape::Polygon { points }) => Some(serde_json::to_string(points)?),
                    _ => None,
                };
                let own = row![time_ms, left, top, width, height, points.as_ref(), selector];
                emit(&[&row![&surface.step, &stimulus, &name, &area.name, kind][..], &own].concat())
            };
            match &area.region {
                Region::Element { selector } => keyframe("element", None, None, Some(selector))?,
                Region::Shape { keyframes } => keyframes.iter().try_for_each(|key| {
                    let kind = match key.shape {
                        Some(Shape::Rectangle { .. }) => "rectangle",
                        Some(Shape::Ellipse { .. }) => "ellipse",
                        Some(Shape::Polygon { .. }) => "polygon",
                        None => "hidden",
                    };
                    keyframe(kind, Some(key.time_ms), key.shape.as_ref(), None)
                })?,
            }
        }
    }
    Ok(())
}
