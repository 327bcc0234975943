//! What a tracker reports for one camera frame.

use serde::{Deserialize, Serialize};

use crate::geometry::{CameraMm, EyePoint};
use crate::grid::Grid;
use crate::infrared::InfraredFeatures;

/// Names the meaning of [`WebcamFeatures`]. Version 2 adds [`WebcamFeatures::estimates`] to version
/// 1, so a calibration applies to samples of its own version and of later ones.
pub const FEATURE_VERSION: u16 = 2;

pub const GRID_ROWS: usize = 8;
pub const GRID_COLUMNS: usize = 14;
/// The width of an eye's grid in corner distances. Its cells are square.
pub const GRID_WIDTH: f32 = 1.3;

/// A coarse grey picture of one eye, row by row, unmirrored, level and centred between its
/// corners. Around each cell its mean is near 128 and its deviation near [`GRID_CONTRAST`].
pub type EyeGrid = [[u8; GRID_COLUMNS]; GRID_ROWS];
pub const GRID_CONTRAST: f32 = 36.0;

/// The grid of an eye whose cells have these brightnesses, in any unit. Evening out brightness
/// and contrast locally, not just overall, keeps a lamp to one side from looking like a glance.
pub fn eye_grid(cells: [[f32; GRID_COLUMNS]; GRID_ROWS]) -> EyeGrid {
    /// A Gaussian with a sigma of two cells.
    const AROUND: [f32; 11] =
        [0.0088, 0.0271, 0.0651, 0.1217, 0.177, 0.2006, 0.177, 0.1217, 0.0651, 0.0271, 0.0088];

    let even = Grid::from_fn(GRID_COLUMNS, GRID_ROWS, |x, y| cells[y][x]).evened_out(&AROUND);
    std::array::from_fn(|y| {
        std::array::from_fn(|x| (128.0 + GRID_CONTRAST * even.at(x, y)).round() as u8)
    })
}

/// One camera frame's outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Sample {
    /// When the frame was captured.
    pub time_ms: f64,
    pub reading: Reading,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    Webcam(Box<WebcamFeatures>),
    Infrared(InfraredFeatures),
    Gap(Gap),
}

/// Why a frame has no features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    NoFace,
    Blink,
    /// The face is there, but its eyes are outside the image, turned away or both covered.
    EyesHidden,
    /// The eyes cover too few pixels.
    TooFar,
    TooDark,
    /// The tracker was still busy with an earlier frame.
    Dropped,
    /// The study's tab was hidden.
    Hidden,
    /// The frame could not be read.
    Unreadable,
    /// The only face in the picture is not the participant's.
    OtherFace,
    /// The camera keeps giving the same picture.
    FrozenCamera,
    /// An eye that the calibration needs is covered.
    EyeCovered,
}

impl Gap {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoFace => "no_face",
            Self::Blink => "blink",
            Self::EyesHidden => "eyes_hidden",
            Self::TooFar => "too_far",
            Self::TooDark => "too_dark",
            Self::Dropped => "dropped",
            Self::Hidden => "hidden",
            Self::Unreadable => "unreadable",
            Self::OtherFace => "other_face",
            Self::FrozenCamera => "frozen_camera",
            Self::EyeCovered => "eye_covered",
        }
    }
}

/// What a webcam frame says about the eyes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct WebcamFeatures {
    pub head: HeadPose,
    /// The eye on the image's left, then the one on its right.
    pub eyes: [Eye; 2],
    /// From 0 to 1.
    pub confidence: f32,
    /// What the eye model makes of each of `eyes`. Samples of feature version 1 have none.
    #[serde(default)]
    pub estimates: Option<[EyeEstimate; 2]>,
}

pub const EMBEDDING: usize = 16;
/// The usual deviation of an embedding's components.
pub const EMBEDDING_SCALE: f32 = 32.0;

/// Where an eye seems to look, before anything is known of the person.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct EyeEstimate {
    /// From the line between the eye and the camera: towards the image's right, then down.
    pub angles_rad: [f32; 2],
    /// The model's own standard deviation for each.
    pub deviation_rad: [f32; 2],
    /// The probability that an open eye is there.
    pub presence: f32,
    /// The model's description of the eye, with which a calibration corrects the angles.
    #[cfg_attr(feature = "schema", schema(value_type = Vec<i8>))]
    pub embedding: [i8; EMBEDDING],
}

/// The head against the camera's axes. With all angles 0 it is upright and faces along -z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct HeadPose {
    /// The point midway between the eyes.
    pub position: CameraMm,
    /// Positive with the nose to the image's right.
    pub yaw_rad: f32,
    /// Positive with the nose down.
    pub pitch_rad: f32,
    /// Positive clockwise in the image.
    pub roll_rad: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Eye {
    pub iris: EyePoint,
    /// Three points of the upper lid, then three of the lower, each from the image's left.
    pub lids: [EyePoint; 6],
    /// The gap between the lids, in corner distances.
    pub openness: f32,
    /// A coarse grey picture of the eye, row by row.
    #[cfg_attr(feature = "schema", schema(value_type = Vec<Vec<u8>>))]
    pub grid: EyeGrid,
}

impl Sample {
    pub fn webcam(&self) -> Option<&WebcamFeatures> {
        match &self.reading {
            Reading::Webcam(features) => Some(features),
            _ => None,
        }
    }

    /// Whether it holds no NaN and no infinity.
    pub fn is_finite(&self) -> bool {
        self.time_ms.is_finite()
            && match &self.reading {
                Reading::Webcam(features) => features.is_finite(),
                Reading::Infrared(features) => features.is_finite(),
                Reading::Gap(_) => true,
            }
    }
}

impl EyeEstimate {
    /// Whether something hides the eye, or it is shut.
    pub fn is_covered(&self) -> bool {
        self.presence < 0.3
    }

    /// What its angle along an axis weighs against another's. The bounds keep that finite and
    /// above 0, whatever a client sends.
    pub fn precision(&self, axis: usize) -> f32 {
        self.presence.clamp(0.01, 1.0) / self.deviation_rad[axis].clamp(0.001, 1.0).powi(2)
    }

    fn is_finite(&self) -> bool {
        self.angles_rad
            .iter()
            .chain(&self.deviation_rad)
            .chain([&self.presence])
            .all(|value| value.is_finite())
    }
}

impl WebcamFeatures {
    /// The earliest feature version that has all of this.
    pub fn version(&self) -> u16 {
        if self.estimates.is_some() { 2 } else { 1 }
    }

    /// What the eye model expects of both eyes' estimates together, summed over the axes.
    pub fn variance(&self) -> Option<f64> {
        let [a, b] = self.estimates?;
        Some(
            [0, 1]
                .map(|axis| f64::from(a.precision(axis) + b.precision(axis)).recip())
                .iter()
                .sum(),
        )
    }

    /// For each eye. Samples of feature version 1 cannot tell.
    pub fn covered_eyes(&self) -> [bool; 2] {
        self.estimates.map_or([false; 2], |eyes| eyes.map(|eye| eye.is_covered()))
    }

    pub fn is_finite(&self) -> bool {
        let HeadPose { position, yaw_rad, pitch_rad, roll_rad } = self.head;
        position.is_finite()
            && self.estimates.iter().flatten().all(EyeEstimate::is_finite)
            && [yaw_rad, pitch_rad, roll_rad, self.confidence].iter().all(|value| value.is_finite())
            && self.eyes.iter().all(|eye| {
                eye.openness.is_finite()
                    && eye.iris.is_finite()
                    && eye.lids.iter().all(|lid| lid.is_finite())
            })
    }
}
