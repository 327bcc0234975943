//! The app in which a participant takes a study.

fn main() {}
