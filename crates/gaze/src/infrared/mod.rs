//! Input from a rig with one camera and two or more infrared lights.

mod optics;

pub use optics::OpticalAxis;
use serde::{Deserialize, Serialize};

use crate::geometry::{ImagePx, ScreenMm};

/// Where the camera and the lights are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct InfraredRig {
    pub camera: InfraredCamera,
    pub lights: Vec<ScreenMm>,
}

/// An upright pinhole camera whose image is neither mirrored nor distorted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct InfraredCamera {
    /// The nodal point.
    pub position: ScreenMm,
    /// Any point on the optical axis in front of the camera.
    pub looks_at: ScreenMm,
    pub focal_length_px: f64,
    pub principal_point: ImagePx,
}

/// One eye in one infrared frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct InfraredFeatures {
    pub pupil: ImagePx,
    /// One for each of the rig's lights, in their order.
    pub glints: Vec<ImagePx>,
}

impl InfraredFeatures {
    pub fn is_finite(&self) -> bool {
        self.pupil.is_finite() && self.glints.iter().all(|glint| glint.is_finite())
    }
}
