//! What kind of file this is, and how large.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde::Deserialize;

use crate::ffmpeg::{reading, run};
use crate::{Ffmpeg, MediaError, limits, picture};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaKind {
    Video,
    Picture,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MediaInfo {
    pub kind: MediaKind,
    /// As shown: upright, in square pixels.
    pub width: u32,
    pub height: u32,
    /// 0 for a picture.
    pub duration_ms: f64,
    /// A picture's own, or that of a video once it is made playable.
    pub media_type: &'static str,
    /// Whether browsers can play the video stream as it is.
    pub(crate) plays_unchanged: bool,
    /// ffmpeg's name for a video's codec.
    pub(crate) codec: String,
}

#[derive(Deserialize)]
struct Report {
    #[serde(default)]
    streams: Vec<Stream>,
    format: Format,
}

#[derive(Deserialize)]
struct Format {
    format_name: String,
    duration: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stream {
    codec_name: String,
    pix_fmt: String,
    field_order: String,
    width: u32,
    height: u32,
    sample_aspect_ratio: String,
    side_data_list: Vec<SideData>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SideData {
    rotation: f64,
}

impl MediaInfo {
    /// The size when scaled down, if need be, to `pixels` in all. Both sides are even.
    pub fn size_within(&self, pixels: u32) -> (u32, u32) {
        let scale =
            (f64::from(pixels) / f64::from(self.width) / f64::from(self.height)).sqrt().min(1.0);
        let side = |side: u32| ((f64::from(side) * scale / 2.0).round() as u32).max(1) * 2;
        (side(self.width), side(self.height))
    }
}

impl Ffmpeg {
    pub fn probe(&self, path: &Path) -> Result<MediaInfo, MediaError> {
        if let Some((width, height, media_type)) = picture::describe(path)? {
            let kind = MediaKind::Picture;
            return Ok(MediaInfo {
                kind,
                width,
                height,
                duration_ms: 0.0,
                media_type,
                plays_unchanged: true,
                codec: String::new(),
            });
        }
        let mut command = reading(&self.ffprobe, &[], path);
        command.args(["-select_streams", "V:0", "-show_streams", "-show_format", "-of", "json"]);
        let json =
            run(&mut command, limits::PROBE_TIME, |_| {}, |output| Ok(io::read_to_string(output)?));
        let report: Report = match json {
            Err(MediaError::Damaged(cause)) if cause.contains("whitelist") => {
                return Err(not_media("its format is not supported"));
            }
            Err(MediaError::Damaged(cause)) => return Err(MediaError::NotMedia(cause)),
            json => serde_json::from_str(&json?).map_err(io::Error::from)?,
        };
        let stream = report.streams.first().ok_or_else(|| not_media("it has no video stream"))?;
        if stream.width == 0 || stream.height == 0 {
            return Err(not_media("its frames have no size, or are larger than 8K"));
        }
        let stretch = stream.sample_aspect_ratio.split_once(':').and_then(|(across, down)| {
            Some(across.parse::<f64>().ok()? / down.parse::<f64>().ok()?)
                .filter(|ratio| (0.2..5.0).contains(ratio))
        });
        let (mut width, mut height) =
            ((f64::from(stream.width) * stretch.unwrap_or(1.0)).round() as u32, stream.height);
        let rotation_deg: f64 = stream.side_data_list.iter().map(|data| data.rotation).sum();
        if (rotation_deg.abs() % 180.0 - 90.0).abs() < 1.0 {
            (width, height) = (height, width);
        }
        if u64::from(width) * u64::from(height) > limits::VIDEO_PIXELS {
            return Err(MediaError::TooManyPixels { width, height, limit: limits::VIDEO_PIXELS });
        }
        let duration_s = match report.format.duration.and_then(|text| text.parse().ok()) {
            Some(duration_s) => duration_s,
            None => self.last_packet_s(path)?,
        };
        if duration_s > limits::VIDEO_MINUTES as f64 * 60.0 {
            return Err(MediaError::TooLong);
        }
        let plays_unchanged = report.format.format_name.starts_with("mov")
            && (stream.codec_name == "h264" && stream.pix_fmt == "yuv420p")
            && matches!(stream.field_order.as_str(), "progressive" | "")
            && (rotation_deg == 0.0 && width == stream.width);
        let (kind, duration_ms) = (MediaKind::Video, duration_s * 1000.0);
        let (media_type, codec) = ("video/mp4", stream.codec_name.clone());
        Ok(MediaInfo { kind, width, height, duration_ms, media_type, plays_unchanged, codec })
    }

    /// Browsers record WebM without stating its length.
    fn last_packet_s(&self, path: &Path) -> Result<f64, MediaError> {
        let mut command = reading(&self.ffprobe, &[], path);
        command.args([
            "-select_streams",
            "V:0",
            "-show_entries",
            "packet=pts_time",
            "-of",
            "default=nw=1:nk=1",
        ]);
        run(
            &mut command,
            limits::PROBE_TIME,
            |_| {},
            |output| {
                let lines = BufReader::new(output).lines().map_while(Result::ok);
                Ok(lines.filter_map(|line| line.parse().ok()).fold(0.0, f64::max))
            },
        )
    }
}

fn not_media(cause: &str) -> MediaError {
    MediaError::NotMedia(cause.to_owned())
}
