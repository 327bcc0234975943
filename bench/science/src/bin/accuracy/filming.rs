//! The ways in which a photo is shown to the tracker.

use image::RgbImage;
use image::imageops::{FilterType, resize};
use tacit_gaze::sample::Reading;
use tacit_vision::{Frame, Networks, Tracker};

const SMALL_WIDTH_PX: u32 = 480;
/// Long enough for the tracker to settle, and then to follow patches for some frames.
const FRAMES: u16 = 6;
const FRAME_MS: f64 = 33.0;
/// In each frame, as a share of the picture's width: a head that sways by about 4 cm a second.
const GLIDE: [f32; 2] = [0.0017, 0.0011];

fn frame(picture: &RgbImage) -> Frame<'_> {
    Frame::rgb(picture.width() as usize, picture.height() as usize, picture)
}

pub fn still(networks: &Networks, picture: &RgbImage) -> Reading {
    Tracker::new(networks).track_still(&frame(picture))
}

pub fn reduced(picture: &RgbImage) -> RgbImage {
    let height = picture.height() * SMALL_WIDTH_PX / picture.width();
    resize(picture, SMALL_WIDTH_PX, height, FilterType::CatmullRom)
}

/// The last reading of a video in which the picture glides to where it belongs, so that the photo's
/// target holds for that frame.
pub fn gliding(networks: &Networks, picture: &RgbImage) -> Reading {
    let mut tracker = Tracker::new(networks);
    for index in 0..FRAMES {
        let [x, y] = GLIDE.map(|share| share * picture.width() as f32 * f32::from(FRAMES - index));
        tracker
            .track(&frame(&shifted(picture, x as usize, y as usize)), f64::from(index) * FRAME_MS);
    }
    tracker.track(&frame(picture), f64::from(FRAMES) * FRAME_MS)
}

/// Moved left and up by whole pixels. What leaves at one edge comes back at the other.
fn shifted(picture: &RgbImage, x: usize, y: usize) -> RgbImage {
    let mut moved = picture.clone();
    moved.rotate_left(3 * (y * picture.width() as usize + x));
    moved
}
