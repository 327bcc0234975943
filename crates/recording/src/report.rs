//! Writes one subject's results.

use std::fmt::{self, Write};
use std::fs;
use std::path::Path;

use serde::Serialize;
use tacit_gaze::viewing::Target;
use tacit_gaze::{Calibration, Sample};

use crate::TrackError;
use crate::description::Recording;

/// What became of one recording. Its `Display` is a line for the terminal.
#[derive(Debug)]
pub struct Outcome {
    pub subject: String,
    pub frames: usize,
    pub frames_with_eyes: usize,
    pub calibration: Calibration,
    pub score: Option<Score>,
    pub unknown_keys: Vec<String>,
}

/// A calibration measured on targets that it never fitted.
#[derive(Debug, Serialize)]
pub struct Score {
    pub targets: usize,
    pub samples: usize,
    /// The mean error per sample. `None` when no sample during a target has gaze.
    pub mean_error_deg: Option<f64>,
    /// Whether the screen's size was a guess, which makes the degrees an estimate.
    pub size_estimated: bool,
}

impl Score {
    pub fn measure(calibration: &Calibration, samples: &[Sample], targets: &[Target]) -> Self {
        let screen = &calibration.screen;
        let errors: Vec<f64> = (targets.iter())
            .flat_map(|target| {
                let index = |time_ms| samples.partition_point(|sample| sample.time_ms < time_ms);
                samples[index(target.start_ms)..index(target.end_ms)].iter().filter_map(|sample| {
                    let head = sample
                        .webcam()
                        .map(|features| screen.screen_from_camera(features.head.position));
                    let eye = head.unwrap_or(screen.typical_eye());
                    Some(screen.angle_deg(eye, calibration.gaze(sample).point()?, target.point))
                })
            })
            .collect();
        Self {
            targets: targets.len(),
            samples: errors.len(),
            mean_error_deg: (!errors.is_empty())
                .then(|| errors.iter().sum::<f64>() / errors.len() as f64),
            size_estimated: screen.size_estimated,
        }
    }
}

pub(crate) fn write(
    out: &Path,
    recording: &Recording,
    samples: &[Sample],
    calibration: Calibration,
) -> Result<Outcome, TrackError> {
    let folder = out.join(&recording.subject);
    fs::create_dir_all(&folder).map_err(TrackError::at(&folder))?;
    let save = |name: &str, text: String| {
        fs::write(folder.join(name), text).map_err(TrackError::at(folder.join(name)))
    };

    let mut table = String::from("time_ms,x_px,y_px,status\n");
    for sample in samples {
        let gaze = calibration.gaze(sample);
        let place =
            gaze.point().map_or(",".to_owned(), |point| format!("{:.2},{:.2}", point.x, point.y));
        writeln!(table, "{},{place},{}", sample.time_ms, gaze.status())
            .expect("a string takes any text");
    }
    save("gaze.csv", table)?;
    save(
        "calibration.json",
        serde_json::to_string_pretty(&calibration).map_err(TrackError::at(&folder))?,
    )?;

    let targets = recording.targets_for(calibration.method).1;
    let score = (!targets.is_empty()).then(|| Score::measure(&calibration, samples, &targets));
    save(
        "validation.json",
        serde_json::to_string_pretty(&score).map_err(TrackError::at(&folder))?,
    )?;
    Ok(Outcome {
        subject: recording.subject.clone(),
        frames: samples.len(),
        frames_with_eyes: samples.iter().filter_map(Sample::webcam).count(),
        calibration,
        score,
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
        match self.score.as_ref().map(|score| score.mean_error_deg) {
            Some(Some(error_deg)) => write!(line, ", measured error {error_deg:.1} deg")?,
            Some(None) => write!(line, ", no data on the validation targets")?,
            None => {}
        }
        write!(line, ".")?;
        if calibration.screen.size_estimated {
            write!(
                line,
                " Degrees are estimates, as the screen's size in millimetres is not given."
            )?;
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
