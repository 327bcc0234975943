//! The experiment of Choi et al.'s section 4.2.

use std::f64::consts::TAU;
use std::sync::Arc;

use tacit_gaze::Viewing;
use tacit_gaze::attention::ContentMaps;
use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::viewing::{Content, Stimulus};

use crate::scene::blob_frame;
use crate::{LAPTOP, Recording, Scanpath, WebcamSubject, show};

const FRAME_MS: f64 = 100.0;

/// A still head, filmed with this [`WebcamSubject::noise`], follows a point all over the screen.
/// The saliency is one blob on that point.
pub fn trajectory(seed: u64, duration_ms: f64, noise: f64) -> (Recording, Viewing) {
    let point = |time_ms: f64| {
        let swing = |period_ms: f64| 0.5 + 0.42 * (TAU * time_ms / period_ms).sin();
        StimulusPoint::new(swing(17_000.0), swing(11_300.0))
    };
    let mut path = Scanpath::new(LAPTOP, seed);
    let span = path.follow(duration_ms, 1.0, |ms| LAPTOP.rect().screen_from_stimulus(point(ms)));
    let mut subject = WebcamSubject { noise, ..WebcamSubject::new(seed) };
    subject.head.hold_still();
    let recording = subject.record(&path);

    let times = (0..(duration_ms / FRAME_MS) as u32).map(|frame| f64::from(frame) * FRAME_MS);
    let frames = times.map(|time_ms| blob_frame(time_ms, &[(point(time_ms), 1.0)]));
    let maps = Arc::new(ContentMaps::new(frames.collect()));
    let mut viewing = recording.viewing();
    show(&mut viewing, Stimulus::new(Content::Maps(maps)), span);
    (recording, viewing)
}
