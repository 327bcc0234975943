//! Benchmarks of the calibration methods.

pub mod data;
pub mod faces;
pub mod page;
pub mod python;
pub mod session;
pub mod webgazer;

use std::path::Path;

/// Writes `target/bench/NAME.json`.
pub fn write_result(name: &str, result: &impl serde::Serialize) -> anyhow::Result<()> {
    let folder = Path::new("target/bench");
    std::fs::create_dir_all(folder)?;
    Ok(std::fs::write(folder.join(format!("{name}.json")), serde_json::to_vec_pretty(result)?)?)
}
