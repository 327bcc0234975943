//! Scores fixations and area measures against simulated truth, and the quality measures against
//! ETDQualitizer, and redraws the tables of `docs/analysis.md`.

mod quality;
mod truth;

use tacit_bench_science::page::Page;
use tacit_bench_science::write_result;

fn main() -> anyhow::Result<()> {
    let mut page = Page::new("docs/analysis.md");
    page.put("truth", truth::table())?;
    page.put("etdqualitizer", quality::table()?)?;
    write_result("measures", &page.tables)
}
