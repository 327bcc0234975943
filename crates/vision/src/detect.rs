//! Finds faces with BlazeFace (Bazarevsky et al. 2019).

use crate::crop::Crop;
use crate::network::sigmoid;
use crate::networks::{DETECTOR, NUMBERS_PER_ANCHOR, Networks};
use crate::{Frame, Point};

/// The cells along a side of each of the detector's maps. A cell has several anchors.
const MAP_SIDES: [usize; 2] = [16, 8];

const SURE_SCORE: f32 = 0.6;
/// Boxes that share this much of the smaller one show the same face.
const SAME_FACE_OVERLAP: f32 = 0.4;

/// A face from brows to chin, in pixels of the frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FaceBox {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
    /// From 0 to 1.
    pub score: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct Detection {
    pub centre: Point,
    pub side: f32,
    /// From the eye on the image's left to the other.
    pub eye_line: Point,
    pub score: f32,
}

impl Networks {
    /// The faces in a picture, surest first, down to about a tenth of its shorter side.
    pub fn detect_faces(&self, frame: &Frame) -> Vec<FaceBox> {
        if !frame.is_readable() {
            return Vec::new();
        }
        let found = self.detect(frame, &windows(frame), SURE_SCORE);
        let face_box = |face: Detection| FaceBox {
            left: face.centre.x - face.side / 2.0,
            top: face.centre.y - face.side / 2.0,
            width: face.side,
            height: face.side,
            score: face.score,
        };
        found.into_iter().map(face_box).collect()
    }

    pub(crate) fn detect(&self, frame: &Frame, windows: &[Crop], min_score: f32) -> Vec<Detection> {
        let mut found = Vec::new();
        for window in windows {
            let Some(outputs) = self.detector.run(frame, &[*window]) else { continue };
            let scale = window.side_px() / DETECTOR.side as f32;
            for (map, side) in MAP_SIDES.into_iter().enumerate() {
                let cells = side * side;
                for (index, &logit) in outputs[MAP_SIDES.len() + map].iter().enumerate() {
                    let (anchor, cell, score) = (index / cells, index % cells, sigmoid(logit));
                    let number =
                        |at| outputs[map][(anchor * NUMBERS_PER_ANCHOR + at) * cells + cell];
                    let pair = |at| Point::new(number(at), number(at + 1)) * scale;
                    let middle = |at: usize| (at as f32 + 0.5) / side as f32;
                    if score >= min_score && number(2) > 1.0 {
                        let place =
                            window.image_from_crop(middle(cell % side), middle(cell / side));
                        let (centre, eye_line) = (place + pair(0), pair(6) - pair(4));
                        found.push(Detection { centre, side: number(2) * scale, eye_line, score });
                    }
                }
            }
        }
        merge(found)
    }
}

/// Upright squares to search: the whole frame, then a closer look at each end of a long one.
pub(crate) fn windows(frame: &Frame) -> Vec<Crop> {
    let size = frame.size();
    let (long, short) = (size.max(), size.min());
    let square = |centre, side| Crop::new(centre, Point::new(side, 0.0));
    let mut windows = vec![square(size / 2.0, long)];
    if long > 1.2 * short {
        let side = short.max(0.55 * long);
        let inset = size.map(|length| length.min(side) / 2.0);
        windows.extend([square(inset, side), square(size - inset, side)]);
    }
    windows
}

/// Averages the boxes of each face by their scores.
fn merge(mut boxes: Vec<Detection>) -> Vec<Detection> {
    let mut faces = Vec::new();
    while let Some(&best) = boxes.iter().max_by(|a, b| a.score.total_cmp(&b.score)) {
        let (mut face, mut total) = (best, 0.0);
        boxes.retain(|other| {
            if best.overlap(other) < SAME_FACE_OVERLAP {
                return true;
            }
            total += other.score;
            let share = other.score / total;
            face.centre = face.centre.lerp(&other.centre, share);
            face.eye_line = face.eye_line.lerp(&other.eye_line, share);
            face.side += (other.side - face.side) * share;
            false
        });
        faces.push(face);
    }
    faces
}

impl Detection {
    fn overlap(&self, other: &Self) -> f32 {
        let (reach, smaller) = ((self.side + other.side) / 2.0, self.side.min(other.side));
        let shared = (self.centre - other.centre).map(|gap| (reach - gap.abs()) / smaller);
        shared.map(|share| share.clamp(0.0, 1.0)).product()
    }
}
