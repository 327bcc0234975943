//! The head's place and turn in millimetres and radians, from the mesh.

use nalgebra::{Matrix3, Rotation3, Vector3};
use tacit_gaze::geometry::CameraMm;
use tacit_gaze::sample::HeadPose;
use tacit_gaze::statistics::mean;

use crate::{Landmarks, Point};

/// A webcam's focal length over its image's shorter side: 66 degrees across at 16:9. Cameras
/// make 4:3 by cutting off the sides.
const FOCAL_LENGTH: f32 = 1.36;

/// Mirrored points from the image's left and right that speech, smiles and blinks leave in
/// place: eye corners, eye sockets, temples, forehead and cheekbones.
const PAIRS: [(usize, usize); 10] = [
    (33, 263),
    (133, 362),
    (226, 446),
    (35, 265),
    (143, 372),
    (127, 356),
    (21, 251),
    (54, 284),
    (116, 345),
    (117, 346),
];
/// Their mean distance on an average adult.
const PAIR_DISTANCE_MM: f32 = 109.0;
const FOREHEAD: [usize; 5] = [10, 151, 109, 338, 9];
/// Around the base of the nose, straight below the forehead on an upright head.
const BELOW_NOSE: [usize; 5] = [2, 98, 327, 203, 423];

fn middle(landmarks: &Landmarks, indices: &[usize]) -> Vector3<f32> {
    mean(indices.iter().map(|&index| landmarks.mesh[index]))
}

/// From one side of the face to the other, in pixels. Its length stays as the head turns.
pub fn across(landmarks: &Landmarks) -> Vector3<f32> {
    middle(landmarks, &PAIRS.map(|pair| pair.1)) - middle(landmarks, &PAIRS.map(|pair| pair.0))
}

/// `zoom` is the focal length over the usual one.
pub fn head_pose(landmarks: &Landmarks, image_size: Point, zoom: f32) -> HeadPose {
    let (across, middle) = (across(landmarks), |indices: &[usize]| middle(landmarks, indices));
    let right = across.normalize();
    let back = right.cross(&(middle(&BELOW_NOSE) - middle(&FOREHEAD))).normalize();
    let sight_from_head = Matrix3::from_columns(&[right, back.cross(&right), back]);

    let focal_px = zoom * FOCAL_LENGTH * image_size.min();
    let between_eyes = mean([0, 1].iter().flat_map(|&eye| landmarks.corners(eye)));
    let ray = ((between_eyes - image_size / 2.0) / focal_px).push(1.0);
    let position = ray * focal_px * PAIR_DISTANCE_MM / across.norm();

    // The mesh shows the head as seen along the line of sight, which is not the camera's axis.
    let camera_from_sight = Rotation3::rotation_between(&Vector3::z(), &ray).unwrap_or_default();
    let camera_from_head = camera_from_sight * sight_from_head;
    let nose = -camera_from_head.column(2);
    HeadPose {
        position: CameraMm::new(position.x, position.y, position.z),
        yaw_rad: nose.x.atan2(-nose.z),
        pitch_rad: nose.y.clamp(-1.0, 1.0).asin(),
        roll_rad: camera_from_head[(1, 0)].atan2(camera_from_head[(1, 1)]),
    }
}

/// Where the nose points, from the line to the camera: towards the image's right, then down.
pub fn nose_from_sight_rad(head: &HeadPose) -> Point {
    let CameraMm { x, y, z, .. } = head.position;
    Point::new(head.yaw_rad + x.atan2(z), head.pitch_rad + y.atan2(x.hypot(z)))
}
