//! The ways in which a photo is shown to the tracker.

use image::RgbImage;
use image::imageops::{FilterType, crop_imm, flip_horizontal_in_place, resize, rotate180_in_place};
use tacit_gaze::sample::Reading;
use tacit_vision::{Frame, Networks, Point, Tracker};

const SMALL_WIDTH_PX: u32 = 480;
/// Long enough for the tracker to settle, and then to follow patches for some frames.
const FRAMES: u16 = 6;
const FRAME_MS: f64 = 33.0;
/// In each frame, as a share of the picture's width: a head that sways by about 4 cm a second.
const GLIDE: [f32; 2] = [0.0017, 0.0011];

fn frame(picture: &RgbImage) -> Frame<'_> {
    Frame::rgb(picture.width() as usize, picture.height() as usize, picture)
}

/// How the photos reach the tracker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Camera {
    Stills,
    /// Reduced, so that an eye is about 20 pixels wide.
    Small,
    /// Each as a short video in which it glides into its place.
    Gliding,
    Mirrored,
    UpsideDown,
    /// With a dark patch over one eye.
    Patched,
    /// With a skin-coloured shape over one eye and its cheek.
    Hand,
    Masked,
    /// Enlarged about the face by a third.
    Zoomed,
}

impl Camera {
    pub fn read(self, networks: &Networks, mut picture: RgbImage) -> Reading {
        match self {
            Self::Stills => {}
            Self::Small => picture = reduced(&picture),
            Self::Gliding => return gliding(networks, &picture),
            Self::Mirrored => flip_horizontal_in_place(&mut picture),
            Self::UpsideDown => rotate180_in_place(&mut picture),
            Self::Patched => {
                cover(networks, &mut picture, [-0.5, 0.0], [0.4, 0.3], Some([25, 25, 30]))
            }
            Self::Hand => cover(networks, &mut picture, [0.6, 0.25], [0.5, 0.7], None),
            Self::Masked => {
                cover(networks, &mut picture, [0.0, 1.15], [1.1, 0.85], Some([140, 180, 205]))
            }
            Self::Zoomed => picture = zoomed(networks, &picture),
        }
        Tracker::new(networks).track_still(&frame(&picture))
    }
}

/// The point between the eyes, and the line from one to the other.
fn eyes(networks: &Networks, picture: &RgbImage) -> Option<[Point; 2]> {
    let mut tracker = Tracker::new(networks);
    tracker.track_still(&frame(picture));
    let landmarks = tracker.landmarks()?;
    let [left, right] = [0, 1].map(|eye| landmarks.corners(eye).iter().sum::<Point>() / 2.0);
    Some([(left + right) / 2.0, right - left])
}

/// Paints an ellipse, in distances between the eyes. With no colour it has that of the nose's bridge.
fn cover(
    networks: &Networks,
    picture: &mut RgbImage,
    centre: [f32; 2],
    radii: [f32; 2],
    colour: Option<[u8; 3]>,
) {
    let Some([middle, across]) = eyes(networks, picture) else { return };
    let colour = colour.unwrap_or(picture.get_pixel(middle.x as u32, middle.y as u32).0);
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        let offset = (Point::new(x as f32, y as f32) - middle) / across.norm_squared();
        let at = Point::new(across.dot(&offset), across.perp(&offset)) - Point::from(centre);
        if at.component_div(&Point::from(radii)).norm_squared() < 1.0 {
            pixel.0 = colour;
        }
    }
}

fn zoomed(networks: &Networks, picture: &RgbImage) -> RgbImage {
    let (width, height) = (picture.width() * 3 / 4, picture.height() * 3 / 4);
    let middle = eyes(networks, picture).map_or(Point::zeros(), |[middle, _]| middle);
    let corner = |at: f32, side: u32| (at as u32).saturating_sub(side / 2).min(side / 3);
    crop_imm(picture, corner(middle.x, width), corner(middle.y, height), width, height).to_image()
}

fn reduced(picture: &RgbImage) -> RgbImage {
    let height = picture.height() * SMALL_WIDTH_PX / picture.width();
    resize(picture, SMALL_WIDTH_PX, height, FilterType::CatmullRom)
}

/// The last reading of a video in which the picture glides to where it belongs, so that the photo's
/// target holds for that frame.
fn gliding(networks: &Networks, picture: &RgbImage) -> Reading {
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
