//! Limits that clients can check before they send anything.

/// An encoded batch. A second of webcam samples takes about 8 kB; page layouts take the rest.
pub const BATCH_BYTES: usize = 512 * 1024;
pub const BATCH_SAMPLES: usize = 1_500;
pub const BATCH_EVENTS: usize = 1_500;
pub const LAYOUT_ELEMENTS: usize = 2_000;
/// Times on a run's clock lie within this of the time at which the run began.
pub const SESSION_MS: f64 = 4.0 * 3_600_000.0;
/// All of one session's batches: about four hours at 30 samples a second.
pub const SESSION_BYTES: u64 = 220_000_000;
pub const STEPS: usize = 500;
pub const CONDITIONS: usize = 64;
/// Names and ids, in characters.
pub const NAME_LENGTH: usize = 200;
pub const PASSWORD_MIN_LENGTH: usize = 10;
