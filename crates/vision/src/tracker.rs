//! Follows one face from frame to frame.

use tacit_gaze::framing::Framing;
use tacit_gaze::sample::{Gap, Reading, WebcamFeatures};
use tacit_gaze::statistics::mean;

use crate::blink::Blinks;
use crate::crop::Crop;
use crate::detect::{Detection, windows};
use crate::keyframe::{Carried, CarriedEyes, Keyframes};
use crate::landmarks::Mesh;
use crate::{
    EyeLandmarks, EyeModel, EyeView, Frame, Landmarks, Networks, Side, features, framing, pose,
};

/// Low, because the mesh checks each detection.
const MIN_DETECTION_SCORE: f32 = 0.25;
const MAX_CANDIDATES: usize = 2;
const MIN_PRESENCE: f32 = 0.5;
/// The mesh is run again when the face is this far from where its crop expected it, in crop sides.
const MAX_CROP_ERROR: f32 = 0.05;
/// After a jump the mesh takes some frames to settle. Until it is this near, nothing is carried.
const SETTLED_CROP_ERROR: f32 = 0.02;

const DARK: f32 = 0.03;
const MIN_EYE_WIDTH_PX: f32 = 9.0;
/// From this width on, more pixels no longer add confidence.
const AMPLE_EYE_WIDTH_PX: f32 = 28.0;
/// Past this turn from the camera, the nose hides the far eye.
const MAX_TURN_RAD: f32 = 0.9;

pub struct Tracker {
    networks: Networks,
    /// Where the face was last seen.
    last_crop: Option<Crop>,
    keyframes: Keyframes,
    landmarks: Option<Landmarks>,
    framing: Framing,
    blinks: Blinks,
    /// Counts the frames that were searched, which take the detector's closer windows in turn.
    searches: usize,
}

impl Tracker {
    pub fn new(networks: &Networks) -> Self {
        Self {
            networks: networks.clone(),
            last_crop: None,
            keyframes: Keyframes::default(),
            landmarks: None,
            framing: Framing::default(),
            blinks: Blinks::default(),
            searches: 0,
        }
    }

    /// Reads the next frame of a video. Earlier frames say where to look, what to follow and how
    /// open the eyes usually are. The eyes are measured in this frame, so they do not lag.
    pub fn track(&mut self, frame: &Frame, time_ms: f64) -> Reading {
        self.read(frame, time_ms, false).unwrap_or_else(Reading::Gap)
    }

    /// Reads a picture that has nothing to do with those before it.
    pub fn track_still(&mut self, frame: &Frame) -> Reading {
        (self.last_crop, self.landmarks, self.blinks) = (None, None, Blinks::default());
        self.read(frame, 0.0, true).unwrap_or_else(Reading::Gap)
    }

    /// The landmarks of the last frame.
    pub fn landmarks(&self) -> Option<&Landmarks> {
        self.landmarks.as_ref()
    }

    /// How the face was placed and lit in the last frame.
    pub fn framing(&self) -> Framing {
        self.framing
    }

    fn read(&mut self, frame: &Frame, time_ms: f64, still: bool) -> Result<Reading, Gap> {
        let followed = self.landmarks.take().and(self.last_crop);
        if !frame.is_readable() {
            return Err(Gap::Unreadable);
        }
        if followed.is_none() {
            self.keyframes.clear();
        }
        let (mesh, mut eyes) = self.face(frame, time_ms, followed, still);
        let crop = mesh.as_ref().map(Mesh::crop);
        self.framing = framing::measure(frame, crop);
        let is_dark =
            self.framing.face.map_or(self.framing.brightness, |face| face.brightness) < DARK;
        let mesh = mesh.ok_or(if is_dark { Gap::TooDark } else { Gap::NoFace })?;
        self.last_crop = crop;
        let [left, right] =
            [0, 1].map(|eye| self.eye(frame, time_ms, &mesh, eye, eyes[eye].take()));
        let eyes = left.zip(right).ok_or(Gap::Unreadable)?.into();
        let landmarks = Landmarks { mesh: mesh.points, presence: mesh.presence, eyes };
        let landmarks = self.landmarks.insert(landmarks);
        if is_dark {
            return Err(Gap::TooDark);
        }
        let features = describe(frame, landmarks, &self.networks.eye_model)?;
        let openness = (features.eyes[0].openness + features.eyes[1].openness) / 2.0;
        if self.blinks.is_blink(openness, time_ms) {
            return Err(Gap::Blink);
        }
        Ok(Reading::Webcam(Box::new(features)))
    }

    /// The mesh in this frame, and the eyes that could be carried with it.
    fn face(
        &mut self,
        frame: &Frame,
        time_ms: f64,
        followed: Option<Crop>,
        still: bool,
    ) -> (Option<Mesh>, CarriedEyes) {
        let (carried, eyes) = self.keyframes.carry(frame, time_ms);
        let (expected, tolerance) = match carried {
            Some(Carried { part, is_due: false, .. }) => return (Some(part), eyes),
            Some(Carried { part, .. }) => (Some(part.crop()), MAX_CROP_ERROR),
            None => (followed, SETTLED_CROP_ERROR),
        };
        let mesh = expected.and_then(|crop| self.settle(frame, crop, MAX_CROP_ERROR));
        let mesh = mesh.or_else(|| self.search(frame, still));
        match (mesh, expected) {
            (Some(mesh), Some(crop)) if mesh.crop_error(crop) < tolerance => {
                self.keyframes.hold_face(frame, time_ms, mesh.clone());
                (Some(mesh), eyes)
            }
            (mesh, _) => {
                self.keyframes.clear();
                (mesh, CarriedEyes::default())
            }
        }
    }

    fn eye(
        &mut self,
        frame: &Frame,
        time_ms: f64,
        mesh: &Mesh,
        eye: usize,
        carried: Option<Carried<EyeLandmarks>>,
    ) -> Option<EyeLandmarks> {
        let found = match carried {
            Some(Carried { part, is_due: false, .. }) => return Some(part),
            Some(carried) => carried.steady(self.networks.eye(frame, mesh, eye)?),
            None => self.networks.eye(frame, mesh, eye)?,
        };
        self.keyframes.hold_eye(frame, time_ms, eye, found.clone());
        Some(found)
    }

    /// The mesh of the face in `crop`, from a second and better crop if that one was off.
    fn settle(&self, frame: &Frame, crop: Crop, tolerance: f32) -> Option<Mesh> {
        let mut mesh = self.networks.mesh(frame, crop)?;
        if mesh.crop_error(crop) > tolerance {
            mesh = self.networks.mesh(frame, mesh.crop())?;
        }
        (mesh.presence >= MIN_PRESENCE).then_some(mesh)
    }

    fn search(&mut self, frame: &Frame, everywhere: bool) -> Option<Mesh> {
        let windows = windows(frame);
        let (whole, closer) = windows.split_at(1);
        self.searches = self.searches.wrapping_add(1);
        let one_closer = closer.chunks(1).cycle().nth(self.searches % 2).unwrap_or_default();
        let closer = if everywhere { closer } else { one_closer };
        [whole, closer].into_iter().find_map(|windows| {
            let mut faces = self.networks.detect(frame, windows, MIN_DETECTION_SCORE);
            faces.sort_by(|a, b| self.preference(b).total_cmp(&self.preference(a)));
            faces.iter().take(MAX_CANDIDATES).find_map(|face| self.settle(frame, face.crop(), 0.0))
        })
    }

    /// The participant's is the large face, near where it last was.
    fn preference(&self, face: &Detection) -> f32 {
        let moved = |last: Crop| (face.centre - last.centre).norm() / last.side_px();
        face.score * face.side / (1.0 + self.last_crop.map_or(0.0, moved))
    }
}

fn describe(frame: &Frame, landmarks: &Landmarks, model: &EyeModel) -> Result<WebcamFeatures, Gap> {
    let corners = [0, 1].map(|eye| landmarks.corners(eye));
    let head = pose::head_pose(landmarks, frame.size());
    let facing = head.yaw_rad.cos() * head.pitch_rad.cos();
    if facing < MAX_TURN_RAD.cos() || !corners.as_flattened().iter().all(|&at| frame.contains(at)) {
        return Err(Gap::EyesHidden);
    }
    let width_px = mean(corners.iter().map(|[left, right]| (right - left).norm()));
    if width_px < MIN_EYE_WIDTH_PX {
        return Err(Gap::TooFar);
    }
    let views = [EyeView::new(corners[0], Side::Left), EyeView::new(corners[1], Side::Right)];
    let estimates = model.estimate(frame, views, pose::nose_from_sight_rad(&head));
    let features = WebcamFeatures {
        head,
        eyes: [0, 1].map(|eye| features::eye(frame, landmarks, eye)),
        confidence: landmarks.presence * facing * (width_px / AMPLE_EYE_WIDTH_PX).min(1.0).sqrt(),
        estimates: Some(estimates.ok_or(Gap::Unreadable)?),
    };
    if features.is_finite() { Ok(features) } else { Err(Gap::EyesHidden) }
}
