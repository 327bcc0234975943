//! Makes any video one that browsers play and can seek in.

use std::io::{BufRead, BufReader};
use std::path::Path;

use crate::ffmpeg::{file_url, reading, run};
use crate::{Ffmpeg, MediaError, limits};

/// Full HD: what a slow laptop can play while it tracks.
const PIXELS: u32 = 1920 * 1080;

impl Ffmpeg {
    /// Writes the video as an upright H.264 MP4 with the same frame times and no metadata.
    /// `progress` is called with the fraction done.
    pub fn make_playable(
        &self,
        from: &Path,
        to: &Path,
        mut progress: impl FnMut(f64),
    ) -> Result<(), MediaError> {
        let info = self.probe(from)?;
        let (width, height) = info.size_within(PIXELS);
        let mut command = reading(&self.ffmpeg, &[], from);
        command.args([
            "-nostats",
            "-progress",
            "pipe:1",
            "-map",
            "0:V:0",
            "-map",
            "0:a:0?",
            "-map_metadata",
            "-1",
        ]);
        command.args(["-t", &(limits::VIDEO_MINUTES * 60).to_string()]);
        if info.plays_unchanged && (width, height) == (info.width, info.height) {
            command.args(["-c:v", "copy"]);
        } else {
            let filters =
                format!("yadif=deint=interlaced,scale={width}:{height},setsar=1,format=yuv420p");
            command.args(["-vf", &filters, "-fps_mode", "vfr", "-enc_time_base:v", "1/90000"]);
            command.args([
                "-c:v",
                "libx264",
                "-preset",
                "veryfast",
                "-crf",
                "20",
                "-x264-params",
                "level=4.2",
                "-g",
                "60",
            ]);
        }
        command
            .args(["-c:a", "aac", "-ac", "2", "-movflags", "+faststart", "-f", "mp4", "-y"])
            .arg(file_url(to));
        run(
            &mut command,
            limits::decoding_time(info.duration_ms),
            |_| {},
            |output| {
                for line in BufReader::new(output).lines() {
                    if let Some(Ok(micros)) =
                        line?.strip_prefix("out_time_us=").map(str::parse::<f64>)
                    {
                        progress((micros / 1000.0 / info.duration_ms.max(1.0)).clamp(0.0, 1.0));
                    }
                }
                Ok(())
            },
        )
    }
}
