//! Benchmarks of the server and the browser apps.
