//! The commands that need no database.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tacit_gaze::Method;
use tacit_recording::Progress;

use crate::config::ModelsDir;

#[derive(Args)]
pub struct Track {
    /// Descriptions of recordings; those given together help to calibrate each other
    #[arg(required = true, value_name = "RECORDING.json")]
    recordings: Vec<PathBuf>,
    /// Gets a folder for each subject, with gaze.csv and calibration.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How to calibrate
    #[arg(long, default_value_t, value_name = "NAME", value_parser = method_names())]
    method: Method,
    #[command(flatten)]
    models: ModelsDir,
}

#[derive(Args)]
pub struct Models {
    /// Also put them in this folder, for a machine that cannot download them
    #[arg(long, value_name = "DIR")]
    copy_to: Option<PathBuf>,
    #[command(flatten)]
    models: ModelsDir,
}

fn method_names() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(Method::ALL.iter().map(|method| method.name()))
        .try_map(|name| name.parse())
}

impl Track {
    pub fn run(self) -> Result<()> {
        let networks = tacit_models::networks(self.models.path())?;
        let status = StatusLine::default();
        let outcomes =
            tacit_recording::track(&self.recordings, &self.out, self.method, &networks, |at| {
                status.show(at)
            });
        status.draw("");
        outcomes?.iter().for_each(|outcome| println!("{outcome}"));
        Ok(())
    }
}

impl Models {
    pub fn run(self) -> Result<()> {
        match &self.copy_to {
            Some(folder) => tacit_models::copy_to(self.models.path(), folder)?,
            None => drop(tacit_models::networks(self.models.path())?),
        }
        println!("The tracker's models are ready.");
        Ok(())
    }
}

/// How far each running part is, in percent.
#[derive(Default)]
struct StatusLine(Mutex<BTreeMap<String, u8>>);

impl StatusLine {
    fn show(&self, Progress { name, fraction }: Progress<'_>) {
        let mut parts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let percent = (fraction * 100.0) as u8;
        if parts.insert(name.to_owned(), percent) != Some(percent) {
            parts.retain(|_, percent| *percent < 100);
            let running: Vec<_> = parts
                .iter()
                .map(|(name, percent)| format!("{} {percent}%", name.escape_debug()))
                .collect();
            self.draw(&running.join(", "));
        }
    }

    fn draw(&self, text: &str) {
        if io::stderr().is_terminal() {
            eprint!("\r\x1b[K{text:.78}");
        }
    }
}
