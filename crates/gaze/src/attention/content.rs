//! What draws the eye in a video or a picture, in the form in which it is stored.

use serde::{Deserialize, Serialize};

use super::Grid;
use crate::geometry::StimulusPoint;

/// A picture has one frame; a video has several a second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContentMaps {
    frames: Vec<ContentFrame>,
}

/// One frame of a stimulus, which holds until the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContentFrame {
    pub time_ms: f64,
    pub faces: Vec<Face>,
    /// Whether it is the first of a new shot.
    pub cut: bool,
    width: usize,
    saliency: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Face {
    /// Between the eyes and the nose.
    pub centre: StimulusPoint,
    /// As a fraction of the stimulus's width.
    pub width: f64,
}

impl ContentFrame {
    /// Stores `saliency` to 8 bits, with its peak scaled to 1.
    pub fn new(time_ms: f64, saliency: &Grid, faces: Vec<Face>) -> Self {
        let peak = saliency.values().iter().fold(f32::MIN_POSITIVE, |peak, &value| peak.max(value));
        let bytes = saliency.values().iter().map(|value| (value / peak * 255.0).round() as u8);
        Self { time_ms, faces, cut: false, width: saliency.width(), saliency: bytes.collect() }
    }

    /// Graph-based visual saliency, from 0 to 1.
    pub fn saliency(&self) -> Grid {
        Grid::from_fn(self.width, self.saliency.len() / self.width, |x, y| {
            f32::from(self.saliency[y * self.width + x]) / 255.0
        })
    }
}

impl ContentMaps {
    /// Names the stored form and the way in which maps are computed.
    pub const VERSION: u16 = 1;

    pub fn new(mut frames: Vec<ContentFrame>) -> Self {
        frames.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        Self { frames }
    }

    pub fn frames(&self) -> &[ContentFrame] {
        &self.frames
    }

    pub fn frame_at(&self, time_ms: f64) -> Option<&ContentFrame> {
        self.frames.get(self.index_at(time_ms))
    }

    pub(crate) fn index_at(&self, time_ms: f64) -> usize {
        self.frames.partition_point(|frame| frame.time_ms <= time_ms).saturating_sub(1)
    }

    /// A frame's saliency, averaged with its neighbours' in the same shot: the eye stays with
    /// what stands out for a while, and ignores what flashes up.
    pub(crate) fn lasting_saliency(&self, index: usize) -> Grid {
        const SIGMA_MS: f64 = 800.0;
        let frame = &self.frames[index];
        let near = |other: &ContentFrame| (other.time_ms - frame.time_ms).abs() < 2.5 * SIGMA_MS;
        let before = self.frames[..=index].windows(2).rev().take_while(|pair| !pair[1].cut);
        let before = before.map(|pair| &pair[0]).take_while(|other| near(other));
        let after = self.frames[index + 1..].iter().take_while(|other| !other.cut && near(other));
        let mut sum = frame.saliency();
        for other in before.chain(after) {
            let weight = (-0.5 * ((other.time_ms - frame.time_ms) / SIGMA_MS).powi(2)).exp() as f32;
            for (sum, &byte) in sum.values_mut().iter_mut().zip(&other.saliency) {
                *sum += weight / 255.0 * f32::from(byte);
            }
        }
        sum
    }

    pub fn to_bytes(&self) -> postcard::Result<Vec<u8>> {
        postcard::to_stdvec(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> postcard::Result<Self> {
        let maps: Self = postcard::from_bytes(bytes)?;
        let whole = |frame: &ContentFrame| frame.width > 0 && frame.saliency.len() >= frame.width;
        maps.frames.iter().all(whole).then_some(maps).ok_or(postcard::Error::DeserializeBadEncoding)
    }
}
