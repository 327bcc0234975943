//! Geometry, attention maps, calibrators and gaze measures. No I/O; builds for wasm too.
//!
//! A [`Viewing`] holds a person's [`Sample`]s and what was on screen meanwhile. [`calibrate`]
//! turns it into a [`Calibration`], which turns any sample into [`Gaze`].
//!
//! The modules are in layers, each of which uses only those before it:
//!
//! 1. `geometry`, `statistics` and `grid`;
//! 2. what is seen and shown: `infrared`, `sample`, `correction`, `attention` and `viewing`;
//! 3. `mapping`, the functions from samples to gaze, then `warmup`, and `prior`, the attention maps;
//! 4. `calibration`, the document that holds such a function;
//! 5. `methods`, which fit one, and `measures`, which are taken on its gaze.

pub mod attention;
pub mod calibration;
pub mod correction;
pub mod frame_order;
pub mod framing;
pub mod geometry;
mod grid;
pub mod infrared;
mod mapping;
pub mod measures;
pub mod methods;
mod prior;
pub mod sample;
pub mod statistics;
pub mod viewing;
pub mod warmup;

pub use calibration::{Calibration, Gaze};
pub use methods::{Method, calibrate};
pub use prior::{PURSUIT_LATENCY_MS, WIDEST_REACH_MS};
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
