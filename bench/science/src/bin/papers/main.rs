//! Repeats the experiments of both papers, and redraws the tables and plots of `docs/papers.md`.

mod choi;
mod constraints;
mod plot;
mod stimuli;
mod subjects;
mod wang_ji;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use tacit_bench_science::page::{Page, Table};
use tacit_bench_science::write_result;

use crate::stimuli::Stimuli;
use crate::subjects::Lab;

#[derive(Parser)]
struct Options {
    /// A folder with `videos/index.csv` and `pages/index.csv`. Without it, scanpaths are simulated.
    #[arg(long)]
    data: Option<PathBuf>,
    /// How many infrared subjects to simulate.
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    subjects: u64,
    /// Only this paper's experiments.
    #[arg(long)]
    paper: Option<Paper>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Paper {
    WangJi,
    Choi,
}

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let stimuli = Stimuli::new(options.data.as_deref())?;
    let mut page = Page::new("docs/papers.md");
    if options.paper != Some(Paper::Choi) {
        let lab = Lab::new(&stimuli, options.subjects);
        let mut setting = Table::new(["subjects", "video and web scanpaths", "pixel noise"]);
        setting.row(lab.subjects, [stimuli.source.to_owned(), format!("{:.2}", lab.noise_px)]);
        page.put("setting", setting)?;
        wang_ji::run(&lab, &mut page)?;
        constraints::run(&lab, &mut page)?;
    }
    if options.paper != Some(Paper::WangJi) {
        choi::run(&stimuli, &mut page)?;
    }
    write_result("papers", &page.tables)
}

fn two_places(value: f64) -> String {
    format!("{value:.2}")
}
