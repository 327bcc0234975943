//! The Brain Imaging Data Structure, version 1.11: gaze as `physio` files, steps as events.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use tacit_gaze::geometry::Screen;
use tacit_pipeline::{Entry, PlacedSample, QualityMeasures};
use tacit_protocol::timeline::StepSpan;

use crate::tables::frames_in_order;
use crate::{Result, Sessions, Sink, Study};

/// BIDS wants a regular rate, and pymovements a whole number of milliseconds.
const STEP_MS: f64 = 20.0;
/// A time with no frame this near has no gaze.
const REACH_MS: f64 = 75.0;
/// A longer break starts another run, in place of rows that hold nothing.
const BREAK_MS: f64 = 60_000.0;

fn write_json(sink: &mut dyn Sink, path: &str, value: &Value) -> Result<()> {
    Ok(writeln!(sink.file(path)?, "{value:#}")?)
}

/// Tabs and line ends cannot stand in a cell.
fn cell(text: &str) -> String {
    let text = text.replace(['\t', '\n', '\r', '"'], " ");
    if crate::writers::is_formula(&text) { format!("'{text}") } else { text }
}

pub fn write(study: &Study, sessions: &dyn Sessions, sink: &mut dyn Sink) -> Result<()> {
    let generated_by = json!([{ "Name": "Tacit", "Version": study.version }]);
    let description = |kind| json!({ "Name": study.name, "BIDSVersion": "1.11.0", "DatasetType": kind, "GeneratedBy": generated_by });
    write_json(sink, "dataset_description.json", &description("raw"))?;
    write_json(sink, "derivatives/tacit/dataset_description.json", &description("derivative"))?;
    writeln!(
        sink.file("README")?,
        "{}\n\n{}\n\nEach physio row repeats the nearest camera frame, at {} Hz. Fixations, areas, answers and quality are in derivatives/tacit.",
        study.name,
        study.methods_paragraph,
        1000.0 / STEP_MS,
    )?;

    let mut subjects = BTreeMap::<String, Vec<&Entry>>::new();
    for entry in study.entries.iter().filter(|entry| entry.quality.is_included()) {
        let label =
            entry.quality.pseudonym.replace(|letter: char| !letter.is_ascii_alphanumeric(), "");
        subjects.entry(format!("sub-{label}")).or_default().push(entry);
    }
    let participants = sink.file("participants.tsv")?;
    writeln!(participants, "participant_id\tcondition")?;
    for (subject, entries) in &subjects {
        let condition = entries[0].quality.condition.as_deref().map_or("n/a".to_owned(), cell);
        writeln!(participants, "{subject}\t{condition}")?;
    }
    write_json(
        sink,
        "participants.json",
        &json!({ "condition": { "Description": "The study's condition." } }),
    )?;

    for (subject, entries) in &subjects {
        let mut number = 0;
        for (entry, figures) in
            entries.iter().filter_map(|entry| Some((entry, entry.figures.as_ref()?)))
        {
            let (tracks, (steps, _)) = (sessions.tracks(entry)?, sessions.events(entry)?);
            let frames: Vec<&PlacedSample> =
                frames_in_order(&tracks).into_iter().map(|(_, frame)| frame).collect();
            for frames in frames.chunk_by(|a, b| b.time_ms - a.time_ms < BREAK_MS) {
                number += 1;
                let stem = format!("{subject}/beh/{subject}_task-viewing_run-{number}");
                run(study, sink, &stem, figures, frames, &steps)?;
            }
        }
    }
    Ok(())
}

fn run(
    study: &Study,
    sink: &mut dyn Sink,
    stem: &str,
    figures: &QualityMeasures,
    frames: &[&PlacedSample],
    steps: &[StepSpan],
) -> Result<()> {
    let first_ms = frames.first().map_or(0.0, |frame| (frame.time_ms / STEP_MS).round() * STEP_MS);
    physio(frames, first_ms, sink.file(&format!("{stem}_recording-eye1_physio.tsv.gz"))?)?;
    let pixels = |description| json!({ "Description": description, "Units": "pixel" });
    let mut sidecar = json!({
        "TaskName": "viewing",
        "SamplingFrequency": 1000.0 / STEP_MS,
        "StartTime": first_ms / 1000.0,
        "Columns": ["timestamp", "x_coordinate", "y_coordinate"],
        "PhysioType": "eyetrack",
        "RecordedEye": "cyclopean",
        "SampleCoordinateSystem": "gaze-on-screen",
        "Manufacturer": "Tacit",
        "SoftwareVersions": study.version,
        "CalibrationType": study.method.name(),
        "timestamp": { "Description": "Time on the session's clock, which the events share.", "Units": "ms" },
        "x_coordinate": pixels("Gaze, from the screen's left edge."),
        "y_coordinate": pixels("Gaze, from the screen's top edge."),
    });
    if let Some(error_deg) = figures.accuracy_deg {
        sidecar["AverageCalibrationError"] = error_deg.into();
    }
    write_json(sink, &format!("{stem}_recording-eye1_physio.json"), &sidecar)?;

    let events = sink.file(&format!("{stem}_events.tsv"))?;
    writeln!(events, "onset\tduration\ttrial_type")?;
    let last_ms = frames.last().map_or(first_ms, |frame| frame.time_ms);
    for step in steps.iter().filter(|step| step.end_ms >= first_ms && step.start_ms <= last_ms) {
        let [onset, duration] = [step.start_ms, step.end_ms - step.start_ms].map(|ms| ms / 1000.0);
        writeln!(events, "{onset:.4}\t{duration:.4}\t{}", cell(&step.step))?;
    }
    let screen = figures.screen;
    let sidecar = json!({
        "TaskName": "viewing",
        "trial_type": { "Description": "The id of the study's step." },
        "StimulusPresentation": {
            "ScreenDistance": figures.distance_mm.unwrap_or(Screen::TYPICAL_DISTANCE_MM) / 1000.0,
            "ScreenOrigin": ["top", "left"],
            "ScreenResolution": [screen.width_px.round() as u32, screen.height_px.round() as u32],
            "ScreenSize": [screen.width_mm / 1000.0, screen.height_mm / 1000.0],
            "SoftwareName": "Tacit",
            "SoftwareVersion": study.version,
        },
    });
    write_json(sink, &format!("{stem}_events.json"), &sidecar)
}

fn physio(frames: &[&PlacedSample], first_ms: f64, out: impl Write) -> Result<()> {
    let mut out = BufWriter::new(GzEncoder::new(out, Compression::fast()));
    let last_ms = frames.last().map_or(first_ms, |frame| frame.time_ms);
    let mut ahead = frames;
    for step in 0..=((last_ms - first_ms) / STEP_MS).round() as u64 {
        let time_ms = first_ms + step as f64 * STEP_MS;
        while let [now, next, ..] = ahead
            && now.time_ms.midpoint(next.time_ms) <= time_ms
        {
            ahead = &ahead[1..];
        }
        let nearest = ahead.first().filter(|frame| (frame.time_ms - time_ms).abs() <= REACH_MS);
        match nearest.and_then(|frame| frame.screen_px) {
            Some([x, y]) => writeln!(out, "{time_ms}\t{x:.2}\t{y:.2}")?,
            None => writeln!(out, "{time_ms}\tn/a\tn/a")?,
        }
    }
    out.into_inner().map_err(std::io::IntoInnerError::into_error)?.finish()?;
    Ok(())
}
