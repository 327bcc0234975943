//! Benchmarks of the server and the browser apps.

pub mod crowd;
pub mod webcam;

/// Prints a benchmark's figures and writes them to `target/bench/NAME.json`.
pub fn report(name: &str, figures: &serde_json::Value) -> anyhow::Result<()> {
    println!("{figures:#}");
    std::fs::create_dir_all("target/bench")?;
    Ok(std::fs::write(format!("target/bench/{name}.json"), format!("{figures:#}\n"))?)
}
