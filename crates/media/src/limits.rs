//! Past these, a file is refused before any work is spent on it.

use std::time::Duration;

/// 8K video.
pub const VIDEO_PIXELS: u64 = 7680 * 4320;
/// Room for a screenshot of a very long page.
pub const PICTURE_PIXELS: u64 = 64_000_000;
pub const VIDEO_MINUTES: u64 = 120;
/// A browser holds a sound unpacked, at 23 MB a minute.
pub const SOUND_MINUTES: u64 = 10;
/// Of the text in a table of trials or tags.
pub const SHEET_BYTES: usize = 2_000_000;
pub const SHEET_COLUMNS: usize = 100;
pub const TABLE_BYTES: usize = 64 << 20;

pub(crate) const PROBE_TIME: Duration = Duration::from_secs(30);

/// How long ffmpeg may work on a video of this length.
pub(crate) fn decoding_time(duration_ms: f64) -> Duration {
    Duration::from_secs(120 + (duration_ms * 20.0 / 1000.0) as u64)
}
