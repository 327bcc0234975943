//! The administrators' dashboard.

fn main() {}
