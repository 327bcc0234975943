//! Peers and oracles from PyPI, in an environment of their own under `target/bench`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Python {
    programs: PathBuf,
}

impl Python {
    /// Installs the packages, unless they are there.
    pub fn with(packages: &[&str]) -> anyhow::Result<Self> {
        let folder = std::path::absolute("target/bench/python")?;
        let python = Self { programs: folder.join("bin") };
        if !python.programs.join("pip").exists() {
            let made = Command::new("python3").args(["-m", "venv"]).arg(&folder).status();
            ensure!(made.context("running python3")?.success(), "python3 cannot make a venv");
        }
        let installed =
            python.program("pip").args(["install", "--quiet"]).args(packages).status()?;
        ensure!(installed.success(), "pip cannot install {}", packages.join(" "));
        Ok(python)
    }

    /// One of the environment's programs, kept to one thread.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(self.programs.join(name));
        command.envs([("OMP_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1")]);
        command
    }

    /// Runs a script that reads JSON and writes JSON.
    pub fn call<T: DeserializeOwned>(
        &self,
        script: &Path,
        input: &impl Serialize,
    ) -> anyhow::Result<T> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, serde_json::to_vec(input)?)?;
        let mut command = self.program("python");
        let output = command.arg(script).stdin(file.reopen()?).stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "{} failed", script.display());
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}
