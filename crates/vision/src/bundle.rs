//! The networks as they are stored and downloaded.

use serde::{Deserialize, Serialize};

/// Starts every bundle, and names the version of what follows.
pub const MAGIC: &[u8] = b"tacit networks 1\n";

#[derive(Serialize, Deserialize)]
pub struct Bundle {
    pub detector: Graph,
    pub mesh: Graph,
    pub eye: Graph,
}

/// A network. Value 0 is its square RGB input, and value `n + 1` is the result of layer `n`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Graph {
    pub input_side: usize,
    pub layers: Vec<Layer>,
    /// Each output is these values, flattened and joined.
    pub outputs: Vec<Vec<usize>>,
}

/// One step, from a square map to another. The two sides give its stride, and it pads with
/// zeros as TensorFlow's `SAME` does.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layer {
    pub input: usize,
    pub side: usize,
    pub channels: usize,
    pub operation: Operation,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Operation {
    Convolution(Convolution),
    /// A 3x3 filter for each channel, stored by row, column and channel.
    Depthwise {
        weights: Vec<f32>,
        bias: Vec<f32>,
    },
    /// The largest of each 2x2 block.
    MaxPool,
}

/// A convolution, then the sum with an earlier value, then a parametric ReLU.
#[derive(Clone, Serialize, Deserialize)]
pub struct Convolution {
    pub kernel: usize,
    /// By output channel, row, column and input channel, in units of that output's scale.
    pub weights: Vec<i8>,
    pub scales: Vec<f32>,
    pub bias: Vec<f32>,
    /// It may have fewer channels; the rest count as zero.
    pub residual: Option<usize>,
    /// What multiplies each channel's negative results.
    pub slopes: Option<Vec<f32>>,
}

impl Bundle {
    pub fn to_bytes(&self) -> Result<Vec<u8>, postcard::Error> {
        postcard::to_extend(self, MAGIC.to_vec())
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes.strip_prefix(MAGIC)?).ok()
    }
}
