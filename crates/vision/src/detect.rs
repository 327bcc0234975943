//! Finds faces with BlazeFace (Bazarevsky et al. 2019).

use crate::crop::Crop;
use crate::net::Workspace;
use crate::{Frame, Networks, Point};

/// The cells along a side of each of the detector's maps, and the anchors in a cell.
const ANCHOR_MAPS: [(usize, usize); 2] = [(16, 2), (8, 6)];
const ANCHORS: usize = 896;
/// A box and six points, of which the first two are the eyes.
const NUMBERS_PER_ANCHOR: usize = 16;
pub(crate) const OUTPUTS: [usize; 2] = [ANCHORS * NUMBERS_PER_ANCHOR, ANCHORS];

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
        let found = self.detect(&mut Workspace::default(), frame, &windows(frame), SURE_SCORE);
        let face_box = |face: Detection| FaceBox {
            left: face.centre.x - face.side / 2.0,
            top: face.centre.y - face.side / 2.0,
            width: face.side,
            height: face.side,
            score: face.score,
        };
        found.into_iter().map(face_box).collect()
    }

    pub(crate) fn detect(
        &self,
        space: &mut Workspace,
        frame: &Frame,
        windows: &[Crop],
        least_score: f32,
    ) -> Vec<Detection> {
        let side = self.detector.input_side();
        let mut found = Vec::new();
        for window in windows {
            let outputs = self.detector.run(space, |input| window.cut(frame, side, -1.0, input));
            let (boxes, _) = outputs[0].as_chunks::<NUMBERS_PER_ANCHOR>();
            let scale = window.side_px() / side as f32;
            for ((anchor, numbers), &logit) in anchors().zip(boxes).zip(&outputs[1]) {
                let (score, pair) = (sigmoid(logit), |at| Point::new(numbers[at], numbers[at + 1]));
                if score >= least_score && numbers[2] > 1.0 {
                    found.push(Detection {
                        centre: window.image_from_crop(anchor.x, anchor.y) + pair(0) * scale,
                        side: numbers[2] * scale,
                        eye_line: (pair(6) - pair(4)) * scale,
                        score,
                    });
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

pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

fn anchors() -> impl Iterator<Item = Point> {
    ANCHOR_MAPS.into_iter().flat_map(|(side, in_cell)| {
        (0..side * side * in_cell).map(move |index| {
            let cell = index / in_cell;
            Point::new((cell % side) as f32 + 0.5, (cell / side) as f32 + 0.5) / side as f32
        })
    })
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
