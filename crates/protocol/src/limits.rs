//! Limits that clients can check before they send anything.

use tacit_gaze::geometry::ScreenRect;

/// An encoded batch. A second of webcam samples takes about 12 kB; page layouts take the rest.
pub const BATCH_BYTES: usize = 512 * 1024;
pub const BATCH_SAMPLES: usize = 1_500;
pub const BATCH_EVENTS: usize = 1_500;
pub const LAYOUT_ELEMENTS: usize = 2_000;
/// Times on a run's clock lie within this of the time at which the run began.
pub const SESSION_MS: f64 = 4.0 * 3_600_000.0;
/// All of one session's batches: about four hours at 30 samples a second.
pub const SESSION_BYTES: u64 = 280_000_000;
pub const STEPS: usize = 500;
/// Of one Trials step.
pub const TRIAL_ROWS: usize = 2_000;
pub const TRIAL_COLUMNS: usize = 100;
pub const TRIAL_FILES: usize = 10_000;
/// Screens, slots, roles and markers, each.
pub const TRIAL_PARTS: usize = 16;
pub const CONDITIONS: usize = 64;
/// Names and ids, in characters.
pub const NAME_LENGTH: usize = 200;
pub const PASSWORD_MIN_LENGTH: usize = 10;

/// Whether a number is small enough to be pixels or milliseconds.
pub(crate) fn is_size(value: f64) -> bool {
    value.abs() < 1e8
}

pub(crate) fn is_area(rect: &ScreenRect) -> bool {
    [rect.left, rect.top, rect.width, rect.height].into_iter().all(is_size)
        && rect.width >= 1.0
        && rect.height >= 1.0
}
