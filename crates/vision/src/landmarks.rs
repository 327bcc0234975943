//! The face mesh (Kartynnik et al. 2019), and lids and irises (Ablavatski et al. 2020).

use nalgebra::Vector3;

use crate::crop::Crop;
use crate::detect::Detection;
use crate::network::{Shape, sigmoid};
use crate::networks::{EYE, MESH, Networks};
use crate::{Frame, Point};

/// The margins that the networks were trained with: around a face's box, and in corner distances.
const FACE_CROP_SCALE: f32 = 1.5;
const EYE_CROP_SCALE: f32 = 2.3;

/// The mesh's points on the lids of the eye on the image's left and of the other, in the eye
/// network's order: the lower lid from the outer corner to the inner, then the upper.
const MESH_LIDS: [[usize; 16]; 2] = [
    [33, 7, 163, 144, 145, 153, 154, 155, 133, 246, 161, 160, 159, 158, 157, 173],
    [263, 249, 390, 373, 374, 380, 381, 382, 362, 466, 388, 387, 386, 385, 384, 398],
];
/// Places in that order of each eye's corners, from the image's left.
const CORNERS: [[usize; 2]; 2] = [[0, 8], [8, 0]];

/// All that the networks found in a frame.
#[derive(Clone, Debug)]
pub struct Landmarks {
    /// MediaPipe's 468 points in image pixels, with their depth to the same scale.
    pub mesh: Vec<Vector3<f32>>,
    /// How sure the mesh is that it lies on a face, from 0 to 1.
    pub presence: f32,
    /// The eye on the image's left, then the other.
    pub eyes: [EyeLandmarks; 2],
}

#[derive(Clone, Debug)]
pub struct EyeLandmarks {
    /// MediaPipe's 71 points: 16 on the lids, then rings around them and the brow.
    pub contour: Vec<Point>,
    /// The iris's centre, then four points on its edge.
    pub iris: Vec<Point>,
}

#[derive(Clone)]
pub(crate) struct Mesh {
    pub points: Vec<Vector3<f32>>,
    pub presence: f32,
}

impl Networks {
    pub(crate) fn mesh(&self, frame: &Frame, crop: Crop) -> Option<Mesh> {
        let outputs = self.mesh.run(frame, &[crop])?;
        Some(Mesh { points: points(&MESH, &outputs[0], crop), presence: sigmoid(outputs[1][0]) })
    }

    /// The eye on the image's left for 0, else the other.
    pub(crate) fn eye(&self, frame: &Frame, mesh: &Mesh, eye: usize) -> Option<EyeLandmarks> {
        let [left, right] = mesh_corners(&mesh.points, eye);
        let crop = Crop::new((left + right) / 2.0, (right - left) * EYE_CROP_SCALE);
        // The network knows only the eye on the image's left.
        let crop = if eye == 0 { crop } else { crop.mirrored() };
        let outputs = self.eye.run(frame, &[crop])?;
        let found =
            |output: usize| points(&EYE, &outputs[output], crop).iter().map(Vector3::xy).collect();
        Some(EyeLandmarks { contour: found(0), iris: found(1) })
    }
}

fn points(network: &Shape, numbers: &[f32], crop: Crop) -> Vec<Vector3<f32>> {
    let side = network.side as f32;
    let point = |&[x, y, z]: &[f32; 3]| {
        crop.image_from_crop(x / side, y / side).push(z / side * crop.side_px())
    };
    numbers.as_chunks().0.iter().map(point).collect()
}

fn mesh_corners(mesh: &[Vector3<f32>], eye: usize) -> [Point; 2] {
    CORNERS[eye].map(|corner| mesh[MESH_LIDS[eye][corner]].xy())
}

impl Detection {
    pub(crate) fn crop(&self) -> Crop {
        Crop::new(self.centre, direction(self.eye_line) * self.side * FACE_CROP_SCALE)
    }
}

impl Mesh {
    pub fn eye_centres(&self) -> [Point; 2] {
        [0, 1].map(|eye| mesh_corners(&self.points, eye).iter().sum::<Point>() / 2.0)
    }

    /// How far the face is from where a crop expects it, in that crop's sides.
    pub fn crop_error(&self, used: Crop) -> f32 {
        let better = self.crop();
        ((better.centre - used.centre).norm() + (better.across - used.across).norm() / 2.0)
            / used.side_px()
    }

    /// The crop that the mesh network would like for this face: level, with its usual margin.
    pub fn crop(&self) -> Crop {
        let [left, right] = MESH_LIDS.map(|lids| self.points[lids[0]].xy());
        let level = Crop::new(Point::zeros(), direction(right - left));
        let (mut low, mut high) = (Point::repeat(f32::MAX), Point::repeat(f32::MIN));
        for point in &self.points {
            let point = Point::new(point.xy().dot(&level.across), point.xy().dot(&level.down));
            (low, high) = (low.inf(&point), high.sup(&point));
        }
        let middle = (low + high) / 2.0;
        let centre = level.across * middle.x + level.down * middle.y;
        Crop::new(centre, level.across * (high - low).max() * FACE_CROP_SCALE)
    }
}

fn direction(line: Point) -> Point {
    line.try_normalize(f32::EPSILON).unwrap_or_else(Point::x)
}

impl Landmarks {
    /// An eye's corners from the image's left. The two networks err independently, so the mean
    /// of theirs is steadier than either.
    pub fn corners(&self, eye: usize) -> [Point; 2] {
        let by_mesh = mesh_corners(&self.mesh, eye);
        [0, 1].map(|end| (by_mesh[end] + self.eyes[eye].contour[CORNERS[eye][end]]) / 2.0)
    }
}
