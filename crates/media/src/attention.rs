//! A file's attention maps: saliency and faces, several times a second.

use std::path::Path;

use image::{RgbImage, imageops};
use tacit_gaze::attention::gbvs::Pyramid;
use tacit_gaze::attention::{ContentFrame, ContentMaps, Face};
use tacit_gaze::geometry::StimulusPoint;
use tacit_vision::{Frame, Networks};

use crate::{Decoding, Ffmpeg, MediaError, MediaKind, VideoFrame, read_picture, side_by_side};

const VIDEO: Decoding = Decoding { pixels: 640 * 360, preview_interval_ms: Some(100.0) };
const PICTURE_PIXELS: u32 = 1024 * 1024;
/// Faces move slowly and are costly to find, so one search serves this many frames.
const FRAMES_PER_SEARCH: usize = 4;
/// A false face misleads more than a missed one.
const SURE_FACE: f32 = 0.7;
const BATCH: usize = 8 * FRAMES_PER_SEARCH;

/// `progress` is called with the fraction done.
pub fn attention_maps(
    ffmpeg: &Ffmpeg,
    networks: &Networks,
    path: &Path,
    mut progress: impl FnMut(f64),
) -> Result<ContentMaps, MediaError> {
    let info = ffmpeg.probe(path)?;
    let mut frames = Vec::new();
    if info.kind == MediaKind::Picture {
        let mut image = read_picture(path)?;
        if info.width * info.height > PICTURE_PIXELS {
            let (width, height) = info.size_within(PICTURE_PIXELS);
            image = imageops::thumbnail(&image, width, height);
        }
        frames = analyse(&[VideoFrame { time_ms: 0.0, image }], &mut None, networks);
    } else {
        let (mut batch, mut earlier) = (Vec::new(), None);
        ffmpeg.frames(path, &info, VIDEO, |frame| {
            progress((frame.time_ms / info.duration_ms.max(1.0)).clamp(0.0, 1.0));
            batch.push(frame);
            if batch.len() == BATCH {
                frames.extend(analyse(&std::mem::take(&mut batch), &mut earlier, networks));
            }
        })?;
        frames.extend(analyse(&batch, &mut earlier, networks));
    }
    progress(1.0);
    Ok(ContentMaps::new(frames))
}

/// `earlier` is the frame before the batch, and becomes its last.
fn analyse(
    batch: &[VideoFrame],
    earlier: &mut Option<Pyramid>,
    networks: &Networks,
) -> Vec<ContentFrame> {
    let pyramid = |VideoFrame { image, .. }: &VideoFrame| {
        Pyramid::new(image.width() as usize, image.height() as usize, image)
    };
    let mut pyramids = side_by_side(batch, pyramid);
    let search = |group: &&[VideoFrame]| faces(&group[group.len() / 2].image, networks);
    let faces = side_by_side(&Vec::from_iter(batch.chunks(FRAMES_PER_SEARCH)), search);
    let frames = side_by_side(&Vec::from_iter(pyramids.iter().enumerate()), |&(index, now)| {
        let mut saliency = now.still_saliency();
        let before = pyramids[..index].last().or(earlier.as_ref());
        let cut = before.is_some_and(|before| now.is_cut_from(before));
        if let Some(before) = before.filter(|_| !cut) {
            saliency.add(&now.moving_saliency(before), 1.0);
        }
        let faces = faces[index / FRAMES_PER_SEARCH].clone();
        let mut frame = ContentFrame::new(batch[index].time_ms, &saliency, faces);
        frame.cut = cut;
        frame
    });
    *earlier = pyramids.pop();
    frames
}

fn faces(image: &RgbImage, networks: &Networks) -> Vec<Face> {
    let (width, height) = (f64::from(image.width()), f64::from(image.height()));
    let found = networks.detect_faces(&Frame::rgb(width as usize, height as usize, image));
    let face = |face: tacit_vision::FaceBox| Face {
        centre: StimulusPoint::new(
            f64::from(face.left + face.width / 2.0) / width,
            f64::from(face.top + face.height / 2.0) / height,
        ),
        width: f64::from(face.width) / width,
    };
    found.into_iter().filter(|face| face.score >= SURE_FACE).map(face).collect()
}
