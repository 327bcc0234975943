//! Runs ffmpeg and ffprobe on one file, with a time limit and no way to any other.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::thread;
use std::time::Duration;

use crate::{MediaError, Watchdog, limits, programs};

/// Containers that hold their own data. Playlists and lists of files are not among them.
const FORMATS: &str =
    "mov,matroska,avi,mpeg,mpegts,mpegvideo,asf,flv,ogg,gif,yuv4mpegpipe,mxf,dv,ivf";

#[derive(Clone, Debug)]
pub struct Ffmpeg {
    pub(crate) ffmpeg: PathBuf,
    pub(crate) ffprobe: PathBuf,
}

impl Ffmpeg {
    pub fn find() -> Result<Self, MediaError> {
        let find = |name| programs::find(name).ok_or(MediaError::MissingProgram(name));
        Ok(Self { ffmpeg: find("ffmpeg")?, ffprobe: find("ffprobe")? })
    }

    pub fn path(&self) -> &Path {
        &self.ffmpeg
    }
}

/// A path that ffmpeg cannot take for an option or an address.
pub(crate) fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

/// The start of a command that reads `input`, with `options` for reading it.
pub(crate) fn reading(program: &Path, options: &[&str], input: &Path) -> Command {
    let mut command = Command::new(program);
    command.args(["-hide_banner", "-loglevel", "repeat+level+info", "-protocol_whitelist", "file"]);
    command.args(["-format_whitelist", FORMATS, "-max_pixels", &limits::VIDEO_PIXELS.to_string()]);
    command.args(options).arg("-i").arg(file_url(input));
    command
}

/// Runs a command to its end, giving its output to `read` and each line of its log to `log`.
pub(crate) fn run<T>(
    command: &mut Command,
    limit: Duration,
    mut log: impl FnMut(&str) + Send,
    read: impl FnOnce(ChildStdout) -> Result<T, MediaError>,
) -> Result<T, MediaError> {
    command.env("AV_LOG_FORCE_NOCOLOR", "1").env_remove("FFREPORT");
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    // ffmpeg would go on writing after this process was killed.
    let _watchdog = Watchdog::killing(&child).inspect_err(|_| {
        child.kill().and_then(|()| child.wait()).ok();
    })?;
    let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
    let (running, ended) = sync_channel::<()>(0);
    thread::scope(|scope| {
        let complaint = scope.spawn(move || {
            // The log closes when the program ends.
            let _running = running;
            let mut first = None;
            for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                log(&line);
                first = first.or_else(|| complaint(&line));
            }
            first
        });
        let status = scope.spawn(move || {
            if ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                child.kill().and_then(|()| child.wait())?;
                return Err(MediaError::TimedOut(limit.as_secs()));
            }
            Ok(child.wait()?)
        });
        let result = read(stdout);
        let status = status.join().expect("waiting does not panic")?;
        let complaint = complaint.join().expect("reading the log does not panic");
        match result? {
            output if status.success() => Ok(output),
            _ => Err(MediaError::Damaged(complaint.unwrap_or_else(|| status.to_string()))),
        }
    })
}

/// What an error line of the log says, without the file's path.
fn complaint(line: &str) -> Option<String> {
    let (_, text) = line.split_once("[error] ").or_else(|| line.split_once("[fatal] "))?;
    Some(text.rsplit(": ").next().unwrap_or(text).trim().trim_end_matches('.').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_never_ends_is_stopped() {
        let drain = |mut output| Ok(std::io::copy(&mut output, &mut std::io::sink())?);
        let result =
            run(Command::new("sleep").arg("600"), Duration::from_millis(50), |_| {}, drain);
        assert!(matches!(result, Err(MediaError::TimedOut(_))));
    }
}
