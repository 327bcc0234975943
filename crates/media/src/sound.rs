//! Sounds. Browsers get them as FLAC, which has no silence at its start that would shift an onset.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use crate::ffmpeg::{file_url, reading, run};
use crate::{Ffmpeg, MediaError, limits};

const FORMATS: [&str; 2] = ["-format_whitelist", "wav,w64,mp3,flac,ogg,mov,aac,aiff,matroska"];

impl Ffmpeg {
    /// Writes the sound without its metadata, and gives its length in milliseconds.
    pub fn copy_sound(&self, from: &Path, to: &Path) -> Result<f64, MediaError> {
        let longest_s = limits::SOUND_MINUTES * 60;
        let mut command = reading(&self.ffmpeg, &FORMATS, from);
        command.args(["-nostats", "-progress", "pipe:1", "-map", "0:a:0", "-map_metadata", "-1"]);
        command.args([
            "-af",
            "aformat=s16:channel_layouts=mono|stereo",
            "-t",
            &(longest_s + 1).to_string(),
        ]);
        command.args(["-f", "flac", "-y"]).arg(file_url(to));
        let last_time = |output| {
            let lines: Vec<_> = BufReader::new(output).lines().collect::<io::Result<_>>()?;
            Ok(lines
                .iter()
                .rev()
                .find_map(|line| line.strip_prefix("out_time_us=")?.parse::<f64>().ok()))
        };
        let bad = |cause: &str| Err(MediaError::BadSound(cause.to_owned()));
        match run(&mut command, limits::PROBE_TIME, |_| {}, last_time) {
            Ok(Some(micros)) if micros > longest_s as f64 * 1e6 => bad("it is too long"),
            Ok(Some(micros)) => Ok(micros / 1000.0),
            Ok(None) => bad("it is empty"),
            Err(MediaError::Damaged(_)) => bad("it holds no sound of a known format"),
            Err(other) => Err(other),
        }
    }
}
