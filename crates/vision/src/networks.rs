//! The networks, as they are stored and ready to run.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::eye_model::EyeModel;
use crate::network::{Network, Shape};

/// A box and six points, of which the first two are the eyes.
pub(crate) const NUMBERS_PER_ANCHOR: usize = 16;
/// The detector's outputs are the boxes of each of its two maps, then the scores of each.
pub(crate) const DETECTOR: Shape = Shape {
    side: 128,
    black: -1.0,
    outputs: &[512 * NUMBERS_PER_ANCHOR, 384 * NUMBERS_PER_ANCHOR, 512, 384],
};
pub(crate) const MESH: Shape = Shape { side: 192, black: 0.0, outputs: &[468 * 3, 1] };
pub(crate) const EYE: Shape = Shape { side: 64, black: 0.0, outputs: &[71 * 3, 5 * 3] };

/// Starts every bundle, and names the version of what follows.
const MAGIC: &[u8] = b"tacit onnx networks 1\n";

/// MediaPipe's three ONNX models in one file.
#[derive(Serialize, Deserialize)]
pub struct Bundle<'a> {
    pub detector: &'a [u8],
    pub mesh: &'a [u8],
    pub eye: &'a [u8],
}

impl Bundle<'_> {
    pub fn to_bytes(&self) -> Result<Vec<u8>, postcard::Error> {
        postcard::to_extend(self, MAGIC.to_vec())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("The tracker's networks are damaged, or belong to another version of Tacit.")]
pub struct InvalidBundle;

/// Cheap to clone, and to share between threads.
#[derive(Clone)]
pub struct Networks {
    pub(crate) detector: Arc<Network>,
    pub(crate) mesh: Arc<Network>,
    pub(crate) eye: Arc<Network>,
    pub(crate) eye_model: EyeModel,
}

impl Networks {
    /// Reads a [`Bundle`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, InvalidBundle> {
        let bytes = bytes.strip_prefix(MAGIC).ok_or(InvalidBundle)?;
        let bundle: Bundle = postcard::from_bytes(bytes).map_err(|_| InvalidBundle)?;
        let load = |onnx, shape| Network::load(onnx, shape).map(Arc::new).ok_or(InvalidBundle);
        Ok(Self {
            detector: load(bundle.detector, DETECTOR)?,
            mesh: load(bundle.mesh, MESH)?,
            eye: load(bundle.eye, EYE)?,
            eye_model: EyeModel::load().ok_or(InvalidBundle)?,
        })
    }
}
