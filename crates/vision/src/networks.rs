//! The three networks, ready to run.

use std::sync::Arc;

use crate::bundle::{Bundle, Graph};
use crate::net::Network;
use crate::{detect, landmarks};

#[derive(Debug, thiserror::Error)]
#[error("The tracker's networks are damaged, or belong to another version of Tacit.")]
pub struct InvalidBundle;

/// Cheap to clone, and to share between threads.
#[derive(Clone)]
pub struct Networks {
    pub(crate) detector: Arc<Network>,
    pub(crate) mesh: Arc<Network>,
    pub(crate) eye: Arc<Network>,
}

impl Networks {
    /// Reads a [`Bundle`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, InvalidBundle> {
        let bundle = Bundle::from_bytes(bytes).ok_or(InvalidBundle)?;
        let network = |graph: &Graph, outputs: &[usize]| {
            let network = Network::new(graph).filter(|net| net.output_lengths() == outputs);
            network.map(Arc::new).ok_or(InvalidBundle)
        };
        Ok(Self {
            detector: network(&bundle.detector, &detect::OUTPUTS)?,
            mesh: network(&bundle.mesh, &landmarks::MESH_OUTPUTS)?,
            eye: network(&bundle.eye, &landmarks::EYE_OUTPUTS)?,
        })
    }
}
