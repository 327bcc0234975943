//! Geometry, attention maps, calibrators and gaze measures. No I/O; builds for wasm too.
//!
//! A [`Viewing`] holds a person's [`Sample`]s and what was on screen meanwhile. [`calibrate`]
//! turns it into a [`Calibration`], which turns any sample into [`Gaze`].

pub mod attention;
pub mod calibration;
pub mod frame_order;
pub mod framing;
pub mod geometry;
pub mod infrared;
pub mod measures;
pub mod methods;
pub mod sample;
pub mod statistics;
pub mod viewing;
pub mod warmup;

pub use calibration::{Calibration, Gaze};
pub use methods::{Method, calibrate};
pub use sample::Sample;
pub use viewing::Viewing;

/// Property tests run the same few cases every time.
#[cfg(test)]
fn seeded_cases() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases: 48,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
