//! Tracks and calibrates webcam recordings made elsewhere, with no server and no database.

mod camera;
pub mod cohort;
mod description;
mod error;
mod report;
mod stimuli;

use std::path::{Path, PathBuf};

pub use camera::track_stills;
pub use description::{Recording, read_all};
pub use error::{Problem, TrackError};
pub use report::Outcome;
use tacit_gaze::{Method, Viewing};
use tacit_media::{Ffmpeg, side_by_side};
use tacit_vision::Networks;

use crate::cohort::Member;
use crate::stimuli::Library;

/// How far one part of the work is.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The name of a stimulus's file, or of a subject.
    pub name: &'a str,
    pub fraction: f64,
}

/// Writes each recording's gaze and calibration into a folder of `out`, named for its subject.
/// Every description is checked before any frame is tracked.
pub fn track(
    paths: &[PathBuf],
    out: &Path,
    method: Method,
    networks: &Networks,
    progress: impl Fn(Progress<'_>) + Sync,
) -> Result<Vec<Outcome>, TrackError> {
    let ffmpeg = Ffmpeg::find().map_err(TrackError::at("ffmpeg"))?;
    let recordings = read_all(paths, &ffmpeg)?;
    std::fs::create_dir_all(out).map_err(TrackError::at(out))?;

    let library = Library::analyse(&recordings, &ffmpeg, networks, &progress)?;
    let member = |recording: &Recording| {
        let progress = |fraction| progress(Progress { name: &recording.subject, fraction });
        let samples = camera::track(&recording.camera, &ffmpeg, networks, &progress)?;
        let (stimuli, keys) = library.stimuli(recording);
        let viewing = Viewing {
            stimuli,
            presentations: recording.showings.clone(),
            presses: recording.presses.clone(),
            calibration_targets: recording.targets_for(method).0,
            ..Viewing::new(recording.screen, samples)
        };
        Ok(Member { viewing, keys })
    };
    let mut members =
        side_by_side(&recordings, member).into_iter().collect::<Result<Vec<_>, TrackError>>()?;
    let calibrations = cohort::calibrate_together(method, &mut members);

    let results = recordings.iter().zip(members).zip(calibrations);
    results
        .map(|((recording, member), calibration)| {
            report::write(out, recording, &member.viewing, calibration)
        })
        .collect()
}
