//! The tracker inside a Web Worker.

fn main() {}
