//! Makes any video one that browsers play and can seek in, and that says nothing of its making.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;

use crate::ffmpeg::{file_url, reading, run};
use crate::{Ffmpeg, MediaError, MediaInfo, limits};

/// Full HD: what a slow laptop can play while it tracks.
const PIXELS: u32 = 1920 * 1080;
/// Cameras write their place, time and serial number into H.264's supplemental units (SEI).
const WITHOUT_SEI: [&str; 2] = ["-bsf:v", "filter_units=remove_types=6"];
const MP4: [&str; 4] = ["-movflags", "+faststart", "-f", "mp4"];

impl Ffmpeg {
    /// Writes the video as an upright H.264 MP4 with the same frame times and no metadata.
    /// `progress` is called with the fraction done.
    pub fn make_playable(
        &self,
        from: &Path,
        to: &Path,
        progress: impl FnMut(f64),
    ) -> Result<(), MediaError> {
        let info = self.probe(from)?;
        let (width, height) = info.size_within(PIXELS);
        let mut command = self.rewriting(from);
        let fits = info.plays_unchanged && (width, height) == (info.width, info.height);
        if fits && !self.needs_sei(from, &info)? {
            command.args(["-c:v", "copy"]).args(WITHOUT_SEI);
        } else {
            let filters =
                format!("yadif=deint=interlaced,scale={width}:{height},setsar=1,format=yuv420p");
            command.args(["-vf", &filters, "-fps_mode", "vfr", "-enc_time_base:v", "1/90000"]);
            command.args(["-c:v", "libx264", "-preset", "veryfast", "-crf", "20"]);
            command.args(["-x264-params", "level=4.2", "-g", "60"]);
        }
        write(command.args(["-c:a", "aac", "-ac", "2"]).args(MP4), to, &info, progress)
    }

    /// Writes the video without its metadata. If browsers can read its codec, the picture and the
    /// sound are copied as they are.
    pub fn copy_without_metadata(&self, from: &Path, to: &Path) -> Result<(), MediaError> {
        let info = self.probe(from)?;
        if info.duration_ms == 0.0 {
            return Err(MediaError::NotMedia("it has no frames".to_owned()));
        }
        let mut command = self.rewriting(from);
        match info.codec.as_str() {
            "h264" if !self.needs_sei(from, &info)? => command.args(WITHOUT_SEI).args(MP4),
            "vp8" | "vp9" | "av1" => command.args(["-f", "webm"]),
            _ => return self.make_playable(from, to, |_| {}),
        };
        match write(command.args(["-c", "copy"]), to, &info, |_| {}) {
            // The container may not take the sound's codec.
            Err(MediaError::Damaged(_)) => self.make_playable(from, to, |_| {}),
            result => result,
        }
    }

    /// The start of a command that keeps one picture stream, one sound stream and nothing else.
    fn rewriting(&self, from: &Path) -> Command {
        let mut command = reading(&self.ffmpeg, &[], from);
        command.args(["-nostats", "-progress", "pipe:1", "-map", "0:V:0", "-map", "0:a:0?"]);
        command.args(["-map_metadata", "-1", "-map_chapters", "-1"]);
        command.args(["-t", &(limits::VIDEO_MINUTES * 60).to_string()]);
        command
    }

    /// Whether an H.264 stream has keyframes that are not IDR pictures. A player can seek to those
    /// only by the recovery points among its SEI.
    fn needs_sei(&self, from: &Path, info: &MediaInfo) -> Result<bool, MediaError> {
        let mut command = reading(&self.ffmpeg, &[], from);
        command.args(["-nostats", "-map", "0:V:0", "-c", "copy"]);
        command.args(["-bsf:v", "filter_units=pass_types=1", "-f", "framecrc", "pipe:1"]);
        // Each line is a packet that is not IDR, and only a keyframe's has no flags.
        let is_keyframe = |line: &String| !line.starts_with('#') && !line.contains("F=0x");
        run(
            &mut command,
            limits::decoding_time(info.duration_ms),
            |_| {},
            |output| {
                let lines = BufReader::new(output).lines().map_while(Result::ok);
                Ok(lines.filter(is_keyframe).count() > 0)
            },
        )
    }
}

fn write(
    command: &mut Command,
    to: &Path,
    info: &MediaInfo,
    mut progress: impl FnMut(f64),
) -> Result<(), MediaError> {
    run(
        command.arg("-y").arg(file_url(to)),
        limits::decoding_time(info.duration_ms),
        |_| {},
        |output| {
            for line in BufReader::new(output).lines() {
                if let Some(Ok(micros)) = line?.strip_prefix("out_time_us=").map(str::parse::<f64>)
                {
                    progress((micros / 1000.0 / info.duration_ms.max(1.0)).clamp(0.0, 1.0));
                }
            }
            Ok(())
        },
    )
}
