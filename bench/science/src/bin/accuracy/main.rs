//! Redraws the tables of `docs/accuracy.md`.

mod effects;
mod filming;
mod more_data;
mod people;
mod rooms;
mod simulated_tables;
mod splice;
mod spliced_tables;
mod stability;
#[cfg(test)]
mod tests;
mod verdicts;

use std::path::PathBuf;

use clap::Parser;
use tacit_bench_science::page::{Page, Table};
use tacit_bench_science::webgazer;

#[derive(Parser)]
struct Options {
    /// A folder with `faces`, `videos`, `pages`, `gbvs` and `webcam-clips`; without it, only the simulator's tables
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Only these tables
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
}

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let wanted =
        |name: &str| options.only.is_empty() || options.only.iter().any(|only| only == name);
    let mut page = Page::new("docs/accuracy.md");
    for (name, table) in simulated_tables::ALL {
        if wanted(name) {
            page.put(name, table())?;
        }
    }
    if let Some(data) = options.data.as_ref().filter(|_| wanted("webgazer")) {
        let peer = webgazer::accuracy(&data.join("faces"))?;
        let mut table = Table::new(["45 true clicks on photos of", "error"]);
        table.row("the same day", [format!("{:.2}", peer.same_day_deg)]);
        table.row("other days", [format!("{:.2}", peer.other_days_deg)]);
        page.put("webgazer", table)?;
    }
    if let Some(data) = options.data.as_ref().filter(|_| wanted("rooms")) {
        page.put("rooms", rooms::table(&data.join("webcam-clips"))?)?;
    }
    if let Some(data) = &options.data
        && spliced_tables::ALL.iter().any(|(name, _)| wanted(name))
    {
        let material = splice::Material::read(data)?;
        for (name, table) in spliced_tables::ALL {
            if wanted(name) {
                page.put(name, table(&material)?)?;
            }
        }
    }
    tacit_bench_science::write_result("accuracy", &page.tables)
}
