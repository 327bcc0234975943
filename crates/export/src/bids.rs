//! The Brain Imaging Data Structure, version 1.11: gaze as `physio` files, and what was shown as events.

use std::collections::BTreeMap;
use std::io::{BufWriter, Result, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use tacit_pipeline::episodes::{Episode, EpisodeKind, episodes};
use tacit_pipeline::results::Entry;
use tacit_pipeline::tables::{Sessions, Study, frames_in_order};
use tacit_pipeline::{PlacedSample, SetupQuality};
use tacit_protocol::study::Step;

use crate::sink::Sink;
use crate::write_json;

/// BIDS wants a regular rate, and pymovements a whole number of milliseconds.
const STEP_MS: f64 = 20.0;
/// A time with no frame this near has no gaze.
const REACH_MS: f64 = 75.0;
/// A longer break starts another run, in place of rows that hold nothing.
const BREAK_MS: f64 = 60_000.0;

/// Tabs and line ends cannot stand in a cell.
fn cell(text: &str) -> String {
    crate::writers::as_text(&text.replace(['\t', '\n', '\r', '"'], " ")).into_owned()
}

pub fn write(study: &Study, sessions: &dyn Sessions, sink: &mut dyn Sink) -> Result<()> {
    let generated_by = json!([{ "Name": "Tacit", "Version": study.version }]);
    let description = |kind| json!({ "Name": study.name, "BIDSVersion": "1.11.0", "DatasetType": kind, "GeneratedBy": generated_by });
    write_json(sink, "dataset_description.json", &description("raw"))?;
    write_json(sink, "derivatives/tacit/dataset_description.json", &description("derivative"))?;
    writeln!(
        sink.file("README")?,
        "{}{}\n\n{}\n\nEach physio row repeats the nearest camera frame, at {} Hz. Fixations, areas, answers and quality are in derivatives/tacit.",
        study.name,
        study
            .frozen
            .as_ref()
            .map_or(String::new(), |frozen| format!(", frozen analysis \"{}\"", frozen.name)),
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
        for entry in entries {
            let Some((measures, design)) =
                entry.measures.as_ref().zip(study.designs.get(&entry.revision))
            else {
                continue;
            };
            let (tracks, timeline) = (sessions.tracks(entry)?, sessions.timeline(entry)?);
            let (episodes, setups) = (episodes(&timeline, design), measures.all_setups());
            let setup_at = measures.setup_finder();
            let setup = |frame: &PlacedSample| setup_at(frame.time_ms + measures.lag_ms);
            let frames: Vec<_> =
                frames_in_order(&tracks).into_iter().map(|(_, frame)| frame).collect();
            for frames in
                frames.chunk_by(|a, b| b.time_ms - a.time_ms < BREAK_MS && setup(a) == setup(b))
            {
                number += 1;
                let run = Run {
                    study,
                    entry,
                    setup: &setups[setup(frames[0])],
                    stem: format!("{subject}/beh/{subject}_task-viewing_run-{number}"),
                    frames,
                    first_ms: (frames[0].time_ms / STEP_MS).round() * STEP_MS,
                };
                run.write_gaze(sink)?;
                run.write_events(sink, &episodes)?;
            }
        }
    }
    Ok(())
}

/// An unbroken recording with one setup.
struct Run<'a> {
    study: &'a Study,
    entry: &'a Entry,
    setup: &'a SetupQuality,
    /// What its files' paths begin with.
    stem: String,
    frames: &'a [&'a PlacedSample],
    /// The time of its first row, from which onsets count.
    first_ms: f64,
}

impl Run<'_> {
    fn write_gaze(&self, sink: &mut dyn Sink) -> Result<()> {
        let Self { study, entry, stem, .. } = self;
        physio(
            self.frames,
            self.first_ms,
            sink.file(&format!("{stem}_recording-eye1_physio.tsv.gz"))?,
        )?;
        let pixels = |description| json!({ "Description": description, "Units": "pixel" });
        let mut sidecar = json!({
            "TaskName": "viewing",
            "SamplingFrequency": 1000.0 / STEP_MS,
            "StartTime": 0,
            "Columns": ["timestamp", "x_coordinate", "y_coordinate"],
            "PhysioType": "eyetrack",
            "RecordedEye": "cyclopean",
            "SampleCoordinateSystem": "gaze-on-screen",
            "Manufacturer": "Tacit",
            "SoftwareVersions": study.version,
            "CalibrationType": entry.quality.method.unwrap_or(study.method).name(),
            "timestamp": { "Description": "Time on the session's clock, as in the tables of derivatives/tacit. Onsets count from the first row.", "Units": "ms" },
            "x_coordinate": pixels("Gaze, from the screen's left edge."),
            "y_coordinate": pixels("Gaze, from the screen's top edge."),
        });
        if let Some(error_deg) = entry.measures.as_ref().and_then(|measures| measures.accuracy_deg)
        {
            sidecar["AverageCalibrationError"] = error_deg.into();
        }
        write_json(sink, &format!("{stem}_recording-eye1_physio.json"), &sidecar)
    }

    fn write_events(&self, sink: &mut dyn Sink, episodes: &[Episode]) -> Result<()> {
        let Self { study, entry, stem, first_ms, .. } = self;
        let last_ms = self.frames.last().map_or(*first_ms, |frame| frame.time_ms);
        let events = sink.file(&format!("{stem}_events.tsv"))?;
        writeln!(events, "onset\tduration\ttrial_type\tevent_type\ttrial\ttrial_name")?;
        for episode in
            episodes.iter().filter(|each| each.end_ms > *first_ms && each.start_ms <= last_ms)
        {
            let Episode { step, kind, start_ms, end_ms } = *episode;
            let [onset, duration] = [start_ms - first_ms, end_ms - start_ms].map(|ms| ms / 1000.0);
            let (id, name) = (cell(step), study.step(entry, step).map(Step::title));
            // Whoever selects a step's rows by their type gets only the time in which it showed.
            let trial_type = match kind {
                EpisodeKind::Stimulus | EpisodeKind::Text => &id,
                EpisodeKind::Task | EpisodeKind::Pause => kind.name(),
            };
            let name = name.map_or("n/a".to_owned(), cell);
            writeln!(
                events,
                "{onset:.4}\t{duration:.4}\t{trial_type}\t{}\t{id}\t{name}",
                kind.name()
            )?;
        }
        let SetupQuality { screen, distance_mm, .. } = *self.setup;
        let sidecar = json!({
            "TaskName": "viewing",
            "trial_type": { "Description": "The id of the study's step, or else task or pause." },
            "event_type": {
                "Description": "What was on the screen.",
                "Levels": {
                    "stimulus": "The step's video, picture, warm-up, website or targets.",
                    "text": "The step's instructions, question or debriefing.",
                    "task": "The page that gives a website's task, and the wait for the site.",
                    "pause": "The stimulus had stalled, was loading or was hidden.",
                },
            },
            "trial": { "Description": "The id of the step that the event is part of." },
            "trial_name": { "Description": "That step's name." },
            "StimulusPresentation": {
                "ScreenDistance": distance_mm.map_or(json!("n/a"), |mm| json!(mm / 1000.0)),
                "ScreenDistanceEstimated": true,
                "ScreenOrigin": ["top", "left"],
                "ScreenResolution": [screen.width_px.round() as u32, screen.height_px.round() as u32],
                "ScreenSize": [screen.width_mm / 1000.0, screen.height_mm / 1000.0],
                "ScreenSizeEstimated": screen.size_estimated,
                "SoftwareName": "Tacit",
                "SoftwareVersion": study.version,
            },
        });
        write_json(sink, &format!("{stem}_events.json"), &sidecar)
    }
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
