//! Writes one subject's results.

use std::fmt::{self, Write};
use std::fs;
use std::path::Path;

use tacit_gaze::measures::Validation;
use tacit_gaze::{Calibration, Sample};
use tacit_pipeline::SessionGaze;

use crate::TrackError;
use crate::recording::Recording;

const LONG_LAG_MS: f64 = 300.0;

/// What became of one recording. Its `Display` is a line for the terminal.
#[derive(Debug)]
pub struct Outcome {
    pub subject: String,
    pub frames: usize,
    pub frames_with_eyes: usize,
    pub calibration: Calibration,
    /// `None` without validation targets; `Some(None)` if none of them has gaze.
    pub validation: Option<Option<Validation>>,
    pub unknown_keys: Vec<String>,
}

pub(crate) fn write(
    out: &Path,
    recording: &Recording,
    samples: &[Sample],
    gaze: &SessionGaze,
    calibration: &Calibration,
    validation: Option<Validation>,
) -> Result<Outcome, TrackError> {
    let folder = out.join(&recording.subject);
    fs::create_dir_all(&folder).map_err(TrackError::at(&folder))?;
    let save = |name: &str, text: String| {
        fs::write(folder.join(name), text).map_err(TrackError::at(folder.join(name)))
    };

    let mut table = String::from("time_ms,x_px,y_px,status\n");
    for (sample, gaze) in samples.iter().zip(gaze.samples.iter().map(|each| each.gaze)) {
        let place =
            gaze.point().map_or(",".to_owned(), |point| format!("{:.2},{:.2}", point.x, point.y));
        writeln!(table, "{},{place},{}", sample.time_ms, gaze.status())
            .expect("a string takes any text");
    }
    save("gaze.csv", table)?;
    save(
        "calibration.json",
        serde_json::to_string_pretty(calibration).map_err(TrackError::at(&folder))?,
    )?;

    save(
        "validation.json",
        serde_json::to_string_pretty(&validation).map_err(TrackError::at(&folder))?,
    )?;
    Ok(Outcome {
        subject: recording.subject.clone(),
        frames: samples.len(),
        frames_with_eyes: samples.iter().filter_map(Sample::webcam).count(),
        calibration: calibration.clone(),
        validation: (!recording.targets_for(calibration.method).1.is_empty()).then_some(validation),
        unknown_keys: recording.unknown_keys.clone(),
    })
}

impl fmt::Display for Outcome {
    fn fmt(&self, line: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, frames, frames_with_eyes, calibration, .. } = self;
        let state = if calibration.reason.is_none() { "ready" } else { "failed" };
        write!(line, "{subject}: {state}, eyes in {frames_with_eyes} of {frames} frames")?;
        if let Some(expected) = calibration.expected_error {
            write!(line, ", expected error {:.1} deg", expected.mean_deg)?;
        }
        match &self.validation {
            Some(Some(found)) => write!(line, ", measured error {:.1} deg", found.mean_error.deg)?,
            Some(None) => write!(line, ", no data on the validation targets")?,
            None => {}
        }
        write!(line, ".")?;
        if calibration.screen.size_estimated {
            write!(
                line,
                " Degrees are estimates, as the screen's size in millimetres is not given, or cannot be true."
            )?;
        }
        if calibration.correction.mirrored {
            write!(line, " The camera's picture is mirrored, which was corrected.")?;
        }
        if calibration.correction.only_eye.is_some() {
            write!(line, " One eye was often covered, so only the other is used.")?;
        }
        if calibration.reason.is_none() && calibration.lag_ms > LONG_LAG_MS {
            write!(line, " The camera is about {:.0} ms late.", calibration.lag_ms)?;
        }
        if let Some(message) = &calibration.message {
            write!(line, " {message}")?;
        }
        if !self.unknown_keys.is_empty() {
            write!(line, " Ignored keys: {}.", self.unknown_keys.join(", "))?;
        }
        Ok(())
    }
}
