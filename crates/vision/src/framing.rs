//! How well a face is placed and lit.

use tacit_gaze::framing::{FaceFraming, Framing};
use tacit_gaze::statistics::mean;

use crate::crop::Crop;
use crate::{Frame, Point};

const SAMPLES: usize = 12;
/// The share of the mesh's crop that the face fills.
const FACE_SHARE: f32 = 0.66;
/// The share that is all skin and features, with no hair or background.
const INNER_SHARE: f32 = 0.4;

pub fn measure(frame: &Frame, face: Option<Crop>) -> Framing {
    let size = frame.size();
    let whole = Crop { centre: size / 2.0, across: Point::x() * size.x, down: Point::y() * size.y };
    let face = face.map(|crop| FaceFraming {
        x: crop.centre.x / size.x,
        y: crop.centre.y / size.y,
        height: crop.side_px() * FACE_SHARE / size.y,
        brightness: brightness(frame, Crop::new(crop.centre, crop.across * INNER_SHARE)),
    });
    Framing { brightness: brightness(frame, whole), face }
}

/// The mean over the part of `area` that is inside the frame, or 0 if none is.
fn brightness(frame: &Frame, area: Crop) -> f32 {
    let fraction = |index: usize| (index as f32 + 0.5) / SAMPLES as f32;
    let greys = (0..SAMPLES * SAMPLES)
        .map(|index| area.image_from_crop(fraction(index % SAMPLES), fraction(index / SAMPLES)))
        .filter(|&point| frame.contains(point))
        .map(|point| frame.grey(point));
    let grey = mean(greys);
    if grey.is_nan() { 0.0 } else { (grey / 255.0).clamp(0.0, 1.0) }
}
