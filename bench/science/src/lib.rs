//! Benchmarks of the calibration methods.
