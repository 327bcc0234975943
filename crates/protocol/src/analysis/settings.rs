//! How gaze becomes fixations and trials. Changing these needs no new calibration.

use serde::{Deserialize, Serialize};
use tacit_gaze::measures::FixationLimits;

use crate::FieldError;

/// Saving them applies to sessions that end later. A reanalysis applies them to the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct AnalysisSettings {
    /// Shorter fixations are dropped.
    pub min_fixation_ms: f64,
    /// A fixation lasts through a gap up to this long, such as a blink.
    pub max_gap_ms: f64,
    /// Neighbouring fixations are merged if closer than this, or than the noise lets one tell.
    pub merge_distance_deg: f64,
    /// How late a webcam's frames are taken to be, wherever the warm-up could not measure it.
    pub camera_lag_ms: f64,
    /// Whether a trial that the participant did not see to its end counts in the results.
    pub include_cut_short: bool,
    /// A trial counts only if at most this share of it, from 0 to 1, is without gaze.
    pub max_trial_data_loss: f64,
    /// A trial counts only if its expected error is at most this, where the method gives one.
    pub max_trial_expected_error_deg: f64,
}

impl Default for AnalysisSettings {
    fn default() -> Self {
        let limits = FixationLimits::default();
        Self {
            min_fixation_ms: limits.min_duration_ms,
            max_gap_ms: limits.max_gap_ms,
            merge_distance_deg: limits.merge_distance_deg,
            camera_lag_ms: 50.0,
            include_cut_short: false,
            max_trial_data_loss: 0.5,
            max_trial_expected_error_deg: 6.0,
        }
    }
}

impl AnalysisSettings {
    pub fn faults(&self) -> Vec<FieldError> {
        let ranges = [
            ("min_fixation_ms", self.min_fixation_ms, 1_000.0),
            ("max_gap_ms", self.max_gap_ms, 2_000.0),
            ("merge_distance_deg", self.merge_distance_deg, 10.0),
            ("camera_lag_ms", self.camera_lag_ms, 1_000.0),
            ("max_trial_data_loss", self.max_trial_data_loss, 1.0),
            ("max_trial_expected_error_deg", self.max_trial_expected_error_deg, 90.0),
        ];
        let fault = |(field, value, max)| FieldError::unless_up_to(field, value, max);
        ranges.into_iter().filter_map(fault).collect()
    }
}

/// How far a study's results are from what its present settings would give. All are counts of
/// sessions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AnalysisStatus {
    /// Those that have been analysed.
    pub sessions: u32,
    /// Analysed by an earlier version of the analysis. A reanalysis improves them.
    pub earlier_version: u32,
    /// Analysed by this version, with other settings than the study has now.
    pub other_settings: u32,
    /// Calibrated by another method than the study has now. Recalibrating changes that.
    pub other_method: u32,
    /// Waiting to be analysed.
    pub pending: u32,
}
