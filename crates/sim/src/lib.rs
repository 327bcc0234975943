//! Simulated viewers and a drawn face, for tests, benchmarks and the demo.
