//! How good one trial's gaze is, and what happened during it.

use tacit_gaze::calibration::Stretch;
use tacit_gaze::sample::Gap;
use tacit_gaze::statistics::mean;
use tacit_protocol::analysis::{TrialFlag, TrialQuality};

use crate::trial::{PlacedSample, SKIPPED, Status};

/// Something is flagged if it holds for this share of a trial's frames, or for this long.
const FLAGGED_SHARE: f64 = 0.2;
const FLAGGED_MS: f64 = 2000.0;
/// A video's stall or a page's loading that is shorter than this is no pause.
const PAUSE_MS: f64 = 1000.0;
/// Eyes alone are never this much slower than usual.
const LATE_MS: f64 = 250.0;

/// Whether gaze that the fit found to be `fitted_ms` late is still late after a correction.
pub(crate) fn is_late(fitted_ms: f64, corrected_ms: f64) -> bool {
    fitted_ms - corrected_ms > LATE_MS
}

/// What is known of a whole session.
pub(crate) struct Judge<'a> {
    pub stretches: &'a [Stretch],
    /// What the frames' times are less.
    pub lag_ms: f64,
    pub is_late: bool,
}

impl Judge<'_> {
    /// `longest_break_ms` is between the stretches in which the stimulus was shown.
    pub fn quality(&self, frames: &[PlacedSample], longest_break_ms: f64) -> TrialQuality {
        let frames: Vec<_> = frames.iter().filter(|at| at.status != Status::Gap(SKIPPED)).collect();
        let steps_ms = frames.windows(2).map(|pair| pair[1].time_ms - pair[0].time_ms);
        let duration_ms: f64 = steps_ms.filter(|&step_ms| step_ms < PAUSE_MS).sum();
        let stretch = |frame: &PlacedSample| {
            // Taking a lag off a time and putting it back can round.
            let time_ms = frame.screen_px.map(|_| frame.time_ms + self.lag_ms + 0.01)?;
            self.stretches[..self.stretches.partition_point(|at| at.start_ms <= time_ms)].last()
        };
        let holds = |flag: TrialFlag, frame: &PlacedSample| match flag {
            TrialFlag::Moved => stretch(frame).is_some_and(|at| at.moved),
            TrialFlag::AppearanceChanged => stretch(frame).is_some_and(|at| at.appearance_changed),
            TrialFlag::Paused => longest_break_ms > PAUSE_MS,
            TrialFlag::Late => self.is_late,
            _ => cause(frame.status) == Some(flag),
        };
        let is_flagged = |&flag: &TrialFlag| {
            let share = mean(frames.iter().map(|frame| f64::from(holds(flag, frame))));
            share >= FLAGGED_SHARE || share * duration_ms >= FLAGGED_MS
        };
        let errors_deg = frames.iter().filter_map(|frame| stretch(frame));
        let error_deg = mean(errors_deg.map(|at| f64::from(at.expected_error_deg)));
        TrialQuality {
            expected_error_deg: error_deg.is_finite().then_some(error_deg),
            flags: TrialFlag::ALL.into_iter().filter(is_flagged).collect(),
        }
    }
}

fn cause(status: Status) -> Option<TrialFlag> {
    Some(match status {
        Status::OffScreen => TrialFlag::LookedAway,
        Status::Gap(Gap::NoFace | Gap::TooFar) => TrialFlag::NoFace,
        Status::Gap(Gap::OtherFace) => TrialFlag::OtherFace,
        Status::Gap(Gap::FrozenCamera | Gap::Unreadable) => TrialFlag::FrozenCamera,
        Status::Gap(Gap::EyeCovered | Gap::EyesHidden) => TrialFlag::EyesCovered,
        Status::Gap(Gap::TooDark) => TrialFlag::TooDark,
        Status::Ok
        | Status::Uncalibrated
        | Status::Gap(Gap::Blink | Gap::Dropped | Gap::Hidden) => {
            return None;
        }
    })
}
