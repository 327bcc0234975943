//! Self-hosted webcam eye tracking for remote studies, with no calibration dots.

pub mod assets;
