//! Cleans up after this process if it is killed, which no code of its own can do.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// A shell that waits on a pipe from this process, and acts when the pipe closes. Dropping it
/// calls it off.
pub struct Watchdog(Child);

impl Watchdog {
    pub fn killing(program: &Child) -> io::Result<Self> {
        Self::start(r#"kill -KILL "$1""#, program.id().to_string().as_ref())
    }

    pub fn removing(folder: &Path) -> io::Result<Self> {
        Self::start(r#"command -p rm -rf -- "$1""#, folder.as_os_str())
    }

    fn start(action: &str, argument: &OsStr) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("read -r _; {action}"), "tacit-watchdog"]).arg(argument);
        // In a group of its own, it outlives a Ctrl-C at the terminal.
        shell.process_group(0).env_clear();
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
