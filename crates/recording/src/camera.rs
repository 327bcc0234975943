//! Runs the tracker over a recording's frames.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use image::RgbImage;
use tacit_gaze::Sample;
use tacit_gaze::sample::{Gap, Reading};
use tacit_media::{Decoding, Ffmpeg, MediaInfo, MediaKind, read_picture, side_by_side, table};
use tacit_vision::{Frame, Networks, Tracker};

use crate::error::TrackError;

/// More pixels than full HD add time and nothing else.
const DECODING: Decoding = Decoding { pixels: 1920 * 1080, preview_interval_ms: None };
/// How many pictures are decoded side by side before they are tracked in turn.
const READ_AHEAD: usize = 32;

pub(crate) struct Camera {
    file: PathBuf,
    source: Source,
    stills: bool,
}

enum Source {
    Video(MediaInfo),
    /// Each frame's time and file, in order of time.
    Frames(Vec<(f64, PathBuf)>),
}

impl Camera {
    pub fn video(file: PathBuf, stills: bool, ffmpeg: &Ffmpeg) -> Result<Self, TrackError> {
        let info = ffmpeg.probe(&file).map_err(TrackError::at(&file))?;
        if info.kind == MediaKind::Picture {
            return Err(TrackError::at(file)(
                "this is a picture; list pictures in a `frames` table",
            ));
        }
        Ok(Self { file, source: Source::Video(info), stills })
    }

    pub fn frames(file: PathBuf, stills: bool) -> Result<Self, TrackError> {
        let folder = file.parent().unwrap_or(Path::new(""));
        let bytes = table::load(&file).map_err(TrackError::at(&file))?;
        let frames =
            table::read(&bytes, ["time_ms", "file"], |[time, name]| match folder.join(name.text) {
                path if path.is_file() => Ok(Some((time.number()?, path))),
                _ => Err(name.error("is not a file")),
            });
        let mut frames = frames.map_err(TrackError::at(&file))?;
        frames.sort_by(|a, b| a.0.total_cmp(&b.0));
        if let Some(pair) = frames.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let text = format!(
                "two frames have the time {}; give each its own, in milliseconds",
                pair[0].0
            );
            return Err(TrackError::at(file)(text.as_str()));
        }
        Ok(Self { file, source: Source::Frames(frames), stills })
    }
}

/// One sample for each frame.
pub(crate) fn track(
    camera: &Camera,
    ffmpeg: &Ffmpeg,
    networks: &Networks,
    progress: &(impl Fn(f64) + Sync),
) -> Result<Vec<Sample>, TrackError> {
    let (mut tracker, mut samples) = (Tracker::new(networks), Vec::new());
    let mut follow = |time_ms, image: Option<RgbImage>| {
        let reading = read(&mut tracker, image, (!camera.stills).then_some(time_ms));
        samples.push(Sample { time_ms, reading });
    };
    match &camera.source {
        Source::Video(info) => {
            let decoded = ffmpeg.frames(&camera.file, info, DECODING, |frame| {
                follow(frame.time_ms, Some(frame.image));
                progress((frame.time_ms / info.duration_ms).min(1.0));
            });
            decoded.map_err(TrackError::at(&camera.file))?;
            samples.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        }
        Source::Frames(frames) if camera.stills => {
            let files: Vec<_> = frames.iter().map(|(_, file)| file.as_path()).collect();
            let readings = frames.iter().zip(track_stills(&files, networks, progress));
            samples =
                readings.map(|(&(time_ms, _), reading)| Sample { time_ms, reading }).collect();
        }
        Source::Frames(frames) => {
            for (index, batch) in frames.chunks(READ_AHEAD).enumerate() {
                let images = side_by_side(batch, |(_, file)| read_picture(file).ok());
                batch.iter().zip(images).for_each(|(&(time_ms, _), image)| follow(time_ms, image));
                progress((index * READ_AHEAD + batch.len()) as f64 / frames.len() as f64);
            }
        }
    }
    if samples.iter().all(|sample| sample.reading == Reading::Gap(Gap::Unreadable)) {
        return Err(TrackError::at(&camera.file)(
            "none of these frames is a JPEG, PNG or WebP picture",
        ));
    }
    Ok(samples)
}

/// The reading of each of some unrelated photos.
pub fn track_stills(
    files: &[&Path],
    networks: &Networks,
    progress: &(impl Fn(f64) + Sync),
) -> Vec<Reading> {
    let mut distinct = files.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let done = AtomicUsize::new(1);
    let readings = side_by_side(&distinct, |file| {
        let reading = read(&mut Tracker::new(networks), read_picture(file).ok(), None);
        progress(done.fetch_add(1, Ordering::Relaxed) as f64 / distinct.len() as f64);
        reading
    });
    files
        .iter()
        .map(|file| readings[distinct.partition_point(|other| other < file)].clone())
        .collect()
}

/// Tracks a frame at a time, or a still at none.
fn read(tracker: &mut Tracker, image: Option<RgbImage>, time_ms: Option<f64>) -> Reading {
    let Some(image) = image else { return Reading::Gap(Gap::Unreadable) };
    let frame = Frame::rgb(image.width() as usize, image.height() as usize, &image);
    match time_ms {
        Some(time_ms) => tracker.track(&frame, time_ms),
        None => tracker.track_still(&frame),
    }
}
