//! Processes that end with the test that started them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use crate::{PATIENCE, POLL};

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Makes this the only `tacit` that is run from now on.
pub fn use_program(program: PathBuf) {
    PROGRAM.get_or_init(|| program);
}

/// By default the `tacit` that Cargo built for this test, or else the one beside this program.
pub fn tacit() -> Result<Command> {
    let built = || std::env::var_os("CARGO_BIN_EXE_tacit").map(PathBuf::from);
    let program = match PROGRAM.get().cloned().or_else(built) {
        Some(program) => program,
        None => std::env::current_exe()?.with_file_name("tacit"),
    };
    let mut command = Command::new(program);
    command.env_remove("DATABASE_URL").env_remove("TACIT_FILES_URL").stdin(Stdio::null());
    Ok(command)
}

/// What a command prints if it succeeds. If it fails, the error holds all that it said.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("{command:?} does not run"))?;
    let [said, complaint] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    ensure!(output.status.success(), "{said}{complaint}");
    Ok(said.trim().to_owned())
}

pub struct Process {
    child: Child,
    log: NamedTempFile,
    reaper: Child,
}

impl Process {
    /// Starts it and waits until it has printed `ready`. Should this program end without dropping
    /// it, it is stopped all the same, and `scratch` is deleted.
    pub fn start(command: &mut Command, ready: &str, scratch: Option<&Path>) -> Result<Self> {
        let log = NamedTempFile::new()?;
        let appending = || File::options().append(true).open(log.path());
        let child = command.stdout(appending()?).stderr(appending()?).spawn();
        let child = child.with_context(|| format!("{command:?} does not run"))?;
        let reaper = Command::new("sh")
            .args(["-c", include_str!("reap.sh"), "reap", &child.id().to_string()])
            .arg(log.path())
            .args(scratch)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let mut process = Self { child, log, reaper };
        let started = Instant::now();
        while !process.log().contains(ready) {
            if process.child.try_wait()?.is_some() || started.elapsed() > PATIENCE {
                bail!("{command:?} did not start:\n{}", process.log());
            }
            std::thread::sleep(POLL);
        }
        Ok(process)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// All that it has printed.
    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap_or_default()
    }

    /// Asks it to stop, and waits until it has.
    pub fn stop(&mut self) -> Result<ExitStatus> {
        if self.child.try_wait()?.is_none() {
            kill_process(Pid::from_child(&self.child), Signal::TERM)?;
        }
        Ok(self.child.wait()?)
    }

    /// SIGKILL.
    pub fn kill(&mut self) -> Result<ExitStatus> {
        self.child.kill()?;
        Ok(self.child.wait()?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.reaper.kill().and_then(|()| self.reaper.wait()).ok();
        self.stop().ok();
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}
