//! A video's frames with their real time stamps.

use std::io::Read;
use std::path::Path;
use std::sync::mpsc::sync_channel;

use image::RgbImage;

use crate::ffmpeg::{reading, run};
use crate::{Ffmpeg, MediaError, MediaInfo, limits};

pub struct VideoFrame {
    pub time_ms: f64,
    pub image: RgbImage,
}

/// Which frames to decode, and how large.
#[derive(Clone, Copy, Debug)]
pub struct Decoding {
    /// Larger frames are scaled down to this many pixels.
    pub pixels: u32,
    /// Keep only the first frame of each such interval, and decode it roughly.
    pub preview_interval_ms: Option<f64>,
}

impl Ffmpeg {
    /// Calls `each` with a video's frames, upright and in order.
    pub fn frames(
        &self,
        path: &Path,
        info: &MediaInfo,
        decoding: Decoding,
        mut each: impl FnMut(VideoFrame),
    ) -> Result<(), MediaError> {
        let (width, height) = info.size_within(decoding.pixels);
        let (options, select): (&[&str], _) = match decoding
            .preview_interval_ms
            .map(|ms| ms / 1000.0)
        {
            Some(s) => (
                &["-skip_loop_filter", "all"],
                format!(
                    "select='isnan(prev_selected_t)+gt(floor(t/{s}+1e-3),floor(prev_selected_t/{s}+1e-3))',"
                ),
            ),
            None => (&[], String::new()),
        };
        let filters = format!(
            "{select}scale={width}:{height}:flags=area,format=rgb24,settb=1/1000000,showinfo=checksum=0"
        );
        let mut command = reading(&self.ffmpeg, options, path);
        command.args([
            "-nostats",
            "-map",
            "0:V:0",
            "-t",
            &(limits::VIDEO_MINUTES * 60).to_string(),
        ]);
        command.args([
            "-vf",
            &filters,
            "-fps_mode",
            "passthrough",
            "-enc_time_base",
            "1/1000000",
            "-f",
            "rawvideo",
            "pipe:1",
        ]);

        // ffmpeg logs a frame's time before it writes the frame, and queues only a few.
        let (send_time, times) = sync_channel(4096);
        let log = move |line: &str| {
            if let Some(time_ms) = logged_time_ms(line) {
                send_time.send(time_ms).ok();
            }
        };
        let count =
            run(&mut command, limits::decoding_time(info.duration_ms), log, move |mut output| {
                let mut count = 0;
                loop {
                    let mut image = RgbImage::new(width, height);
                    let Some(time_ms) =
                        output.read_exact(&mut image).ok().and_then(|()| times.recv().ok())
                    else {
                        return Ok(count);
                    };
                    count += 1;
                    if let Some(time_ms) = time_ms {
                        each(VideoFrame { time_ms, image });
                    }
                }
            })?;
        match count {
            0 => Err(MediaError::Damaged("it has no frames".to_owned())),
            _ => Ok(()),
        }
    }
}

/// For a line that announces a frame, that frame's time if it has one.
fn logged_time_ms(line: &str) -> Option<Option<f64>> {
    let (_, rest) = line.strip_prefix("[Parsed_showinfo")?.split_once(" pts:")?;
    Some(rest.split_whitespace().next()?.parse::<i64>().ok().map(|micros| micros as f64 / 1000.0))
}
