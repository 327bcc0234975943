//! What a tracker reports for one camera frame.

use serde::{Deserialize, Serialize};

use crate::geometry::{CameraMm, EyePoint};
use crate::infrared::InfraredFeatures;

/// Names the meaning of [`WebcamFeatures`]. A calibration applies only to samples of its version.
pub const FEATURE_VERSION: u16 = 1;

pub const GRID_ROWS: usize = 6;
pub const GRID_COLUMNS: usize = 10;
/// The width of an eye's grid in corner distances. Its cells are square.
pub const GRID_WIDTH: f32 = 1.2;

/// A coarse grey picture of one eye, row by row, unmirrored, level and centred between its
/// corners. Its mean is 128 and its standard deviation [`GRID_CONTRAST`].
pub type EyeGrid = [[u8; GRID_COLUMNS]; GRID_ROWS];
pub const GRID_CONTRAST: f32 = 36.0;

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
    /// The face is there, but its eyes are outside the image or turned away.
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

impl WebcamFeatures {
    pub fn is_finite(&self) -> bool {
        let HeadPose { position, yaw_rad, pitch_rad, roll_rad } = self.head;
        position.is_finite()
            && [yaw_rad, pitch_rad, roll_rad, self.confidence].iter().all(|value| value.is_finite())
            && self.eyes.iter().all(|eye| {
                eye.openness.is_finite()
                    && eye.iris.is_finite()
                    && eye.lids.iter().all(|lid| lid.is_finite())
            })
    }
}
