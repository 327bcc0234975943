//! Follows one face from frame to frame.

use tacit_gaze::framing::Framing;
use tacit_gaze::sample::{Gap, Reading, WebcamFeatures};
use tacit_gaze::statistics::mean;

use crate::blink::Blinks;
use crate::covers::Cover;
use crate::crop::Crop;
use crate::frozen::Frozen;
use crate::keyframe::{Carried, CarriedEyes, Keyframes};
use crate::landmarks::Mesh;
use crate::sitter::Sitter;
use crate::zoom::Zoom;
use crate::{
    EyeLandmarks, EyeModel, EyeView, Frame, Landmarks, Networks, Side, features, framing, pose,
};

/// The mesh is run again when the face is this far from where its crop expected it, in crop sides.
const MAX_CROP_ERROR: f32 = 0.05;
/// After a jump the mesh takes some frames to settle. Until it is this near, nothing is carried.
const SETTLED_CROP_ERROR: f32 = 0.02;
/// Until a face is found, every so many frames are also tried the other ways up.
const TURNING_EVERY: usize = 8;

const DARK: f32 = 0.03;
const MIN_EYE_WIDTH_PX: f32 = 9.0;
/// From this width on, more pixels no longer add confidence.
const AMPLE_EYE_WIDTH_PX: f32 = 28.0;
/// Past this turn from the camera, the nose hides the far eye.
const MAX_TURN_RAD: f32 = 0.9;

pub struct Tracker {
    networks: Networks,
    /// The first face that was found. No other is read.
    sitter: Option<Sitter>,
    /// Those that make the camera's picture upright.
    turns: u8,
    keyframes: Keyframes,
    landmarks: Option<Landmarks>,
    framing: Framing,
    blinks: Blinks,
    covers: [Cover; 2],
    frozen: Frozen,
    zoom: Zoom,
    /// Counts the frames that were searched, which take the detector's closer windows in turn.
    searches: usize,
}

impl Tracker {
    pub fn new(networks: &Networks) -> Self {
        Self {
            networks: networks.clone(),
            sitter: None,
            turns: 0,
            keyframes: Keyframes::default(),
            landmarks: None,
            framing: Framing::default(),
            blinks: Blinks::default(),
            covers: Default::default(),
            frozen: Frozen::default(),
            zoom: Zoom::default(),
            searches: 0,
        }
    }

    /// Reads the next frame of a video. Earlier frames say where to look, what to follow and how
    /// open the eyes usually are. The eyes are measured in this frame, so they do not lag.
    pub fn track(&mut self, frame: &Frame, time_ms: f64) -> Reading {
        self.read(frame, time_ms, false).unwrap_or_else(Reading::Gap)
    }

    /// Takes the largest face in the next frames for the participant's, whoever it was before.
    pub fn meet(&mut self) {
        (self.sitter, self.landmarks) = (None, None);
    }

    /// Reads a picture that has nothing to do with those before it.
    pub fn track_still(&mut self, frame: &Frame) -> Reading {
        *self = Self::new(&self.networks);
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
        if !frame.is_readable() {
            self.landmarks = None;
            return Err(Gap::Unreadable);
        }
        let last = self.sitter.as_ref().map(|sitter| sitter.crop);
        let followed = last.filter(|_| self.landmarks.is_some());
        if self.frozen.is_frozen(&frame.turned(self.turns), time_ms, followed) {
            return Err(Gap::FrozenCamera);
        }
        if self.landmarks.take().is_none() {
            self.keyframes.clear();
        }
        let face = self.face(frame, time_ms, followed, still);
        let frame = &frame.turned(self.turns);
        self.framing = framing::measure(frame, face.as_ref().ok().map(|(mesh, _)| mesh.crop()));
        let is_dark =
            self.framing.face.map_or(self.framing.brightness, |face| face.brightness) < DARK;
        let (mesh, mut eyes) = face.map_err(|gap| if is_dark { Gap::TooDark } else { gap })?;
        let crop = mesh.crop();
        let [left, right] =
            [0, 1].map(|eye| self.eye(frame, time_ms, &mesh, eye, eyes[eye].take()));
        let eyes = left.zip(right).ok_or(Gap::Unreadable)?.into();
        let landmarks = Landmarks { mesh: mesh.points, presence: mesh.presence, eyes };
        let landmarks = self.landmarks.insert(landmarks);
        let size = pose::across(landmarks).norm() / frame.size().min();
        let zoom = if still { 1.0 } else { self.zoom.follow(frame, time_ms, crop, size) };
        let features = match is_dark {
            true => Err(Gap::TooDark),
            false => describe(frame, landmarks, zoom, &self.networks.eye_model),
        };
        let features = features.and_then(|features| self.with_open_eyes(features, time_ms));
        let is_whole = features.as_ref().is_ok_and(|seen| seen.covered_eyes() == [false; 2]);
        match &mut self.sitter {
            Some(sitter) => sitter.see(frame, time_ms, crop, is_whole),
            None if still => {}
            None => self.sitter = Some(Sitter::new(frame, time_ms, crop)),
        }
        Ok(Reading::Webcam(Box::new(features?)))
    }

    fn with_open_eyes(
        &mut self,
        mut features: WebcamFeatures,
        time_ms: f64,
    ) -> Result<WebcamFeatures, Gap> {
        for (cover, estimate) in self.covers.iter_mut().zip(features.estimates.iter_mut().flatten())
        {
            cover.judge(estimate, time_ms);
        }
        let [left, right] = features.eyes.each_ref().map(|eye| eye.openness);
        let covered = features.covered_eyes();
        let openness = match covered {
            [true, false] => right,
            [false, true] => left,
            _ => left.midpoint(right),
        };
        match covered {
            _ if self.blinks.is_blink(openness, time_ms) => Err(Gap::Blink),
            [true, true] => Err(Gap::EyesHidden),
            _ => Ok(features),
        }
    }

    /// The participant's mesh in this frame, and the eyes that could be carried with it.
    fn face(
        &mut self,
        stored: &Frame,
        time_ms: f64,
        followed: Option<Crop>,
        still: bool,
    ) -> Result<(Mesh, CarriedEyes), Gap> {
        let frame = &stored.turned(self.turns);
        let (carried, eyes) = self.keyframes.carry(frame, time_ms);
        let is_carried = carried.is_some();
        let (expected, tolerance) = match carried {
            Some(Carried { part, is_due: false, .. }) => return Ok((part, eyes)),
            Some(Carried { part, .. }) => (Some(part.crop()), MAX_CROP_ERROR),
            None => (followed, SETTLED_CROP_ERROR),
        };
        // Where the patches are lost, the mesh may settle on whatever is now in the face's place.
        let continues = |mesh: &Mesh| {
            self.sitter.as_ref().is_some_and(|own| {
                own.continues(mesh.crop()) && (is_carried || own.is(frame, time_ms, mesh.crop()))
            })
        };
        let mesh = expected.and_then(|crop| self.networks.settle(frame, crop, MAX_CROP_ERROR));
        match mesh.filter(continues).zip(expected) {
            Some((mesh, crop)) if mesh.crop_error(crop) < tolerance => {
                self.keyframes.hold_face(frame, time_ms, mesh.clone());
                Ok((mesh, eyes))
            }
            near => {
                self.keyframes.clear();
                let mesh =
                    near.map_or_else(|| self.search(stored, time_ms, still), |near| Ok(near.0));
                Ok((mesh?, CarriedEyes::default()))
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

    fn search(&mut self, stored: &Frame, time_ms: f64, everywhere: bool) -> Result<Mesh, Gap> {
        let (count, frame) = (self.searches, &stored.turned(self.turns));
        self.searches = count.wrapping_add(1);
        let (networks, turn) = (&self.networks, (!everywhere).then_some(count));
        if let Some(sitter) = &self.sitter {
            let mut gap = Gap::NoFace;
            let found = networks.search(frame, turn, Some(sitter.crop), |mesh| {
                gap = Gap::OtherFace;
                sitter.is(frame, time_ms, mesh.crop())
            });
            return found.map(|found| found.mesh).ok_or(gap);
        }
        let mut found = networks.search(frame, turn, None, |_| true);
        let is_doubtful = match &found {
            Some(found) => !found.is_surely_upright(),
            None => count.is_multiple_of(TURNING_EVERY),
        };
        if is_doubtful
            && let Some(turns) = networks.better_turns(stored, self.turns)
            && let Some(upright) = networks.search(&stored.turned(turns), turn, None, |_| true)
        {
            (self.turns, found) = (turns, Some(upright));
        }
        found.map(|found| found.mesh).ok_or(Gap::NoFace)
    }
}

fn describe(
    frame: &Frame,
    landmarks: &Landmarks,
    zoom: f32,
    model: &EyeModel,
) -> Result<WebcamFeatures, Gap> {
    let corners = [0, 1].map(|eye| landmarks.corners(eye));
    let head = pose::head_pose(landmarks, frame.size(), zoom);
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
