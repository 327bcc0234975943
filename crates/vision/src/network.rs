//! One network on rten, from crops of a frame to numbers.

use std::sync::Arc;

use rten::{Model, ModelOptions, RunOptions, ShapeInferenceMode, ThreadPool, op_registry};
use rten_tensor::{Layout, NdTensor, Tensor};

use crate::Frame;
use crate::crop::Crop;

/// What a network takes and gives for each crop.
pub struct Shape {
    pub side: usize,
    /// White is 1.
    pub black: f32,
    /// How many numbers each output has.
    pub outputs: &'static [usize],
}

/// A model that takes batches of maps, and gives a fixed count of numbers for each of the batch.
pub struct Graph {
    model: Model,
    outputs: &'static [usize],
}

thread_local! {
    /// The layers are too small to gain from threads; callers run frames side by side instead.
    static ONE_THREAD: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

impl Graph {
    /// `outputs` says how many numbers each output has.
    pub fn load(onnx: &[u8], inputs: usize, outputs: &'static [usize]) -> Option<Self> {
        // Each operator that is not named here stays out of the browser's download.
        let operators = op_registry!(Add, Conv, DequantizeLinear, MaxPool, PRelu, Pad, Relu);
        let mut options = ModelOptions::with_ops(operators);
        let model = options.shape_inference(ShapeInferenceMode::Off).load(onnx.to_vec()).ok()?;
        let fits = model.input_ids().len() == inputs && model.output_ids().len() == outputs.len();
        fits.then_some(Self { model, outputs })
    }

    /// Each output, for one of the batch after the other.
    pub fn run(&self, inputs: Vec<NdTensor<f32, 4>>) -> Option<Vec<Vec<f32>>> {
        let batch = inputs.first()?.size(0);
        let inputs = self.model.input_ids().iter().copied().zip(inputs.into_iter().map(Into::into));
        let options = RunOptions::default().with_thread_pool(Some(ONE_THREAD.with(Arc::clone)));
        let outputs =
            self.model.run(inputs.collect(), self.model.output_ids(), Some(options)).ok()?;
        let numbers = |(output, length)| {
            let numbers = Tensor::<f32>::try_from(output).ok()?.into_data();
            (numbers.len() == length * batch).then_some(numbers)
        };
        outputs.into_iter().zip(self.outputs.iter().copied()).map(numbers).collect()
    }
}

/// A graph that takes square crops in colour.
pub struct Network {
    graph: Graph,
    shape: Shape,
}

impl Network {
    pub fn load(onnx: &[u8], shape: Shape) -> Option<Self> {
        Some(Self { graph: Graph::load(onnx, 1, shape.outputs)?, shape })
    }

    /// Each output, for one crop after the other.
    pub fn run(&self, frame: &Frame, crops: &[Crop]) -> Option<Vec<Vec<f32>>> {
        let Shape { side, black, .. } = self.shape;
        let mut pixels = vec![0.0; crops.len() * 3 * side * side];
        for (crop, planes) in crops.iter().zip(pixels.chunks_mut(3 * side * side)) {
            crop.cut(frame, side, black, planes);
        }
        self.graph.run(vec![NdTensor::from_data([crops.len(), 3, side, side], pixels)])
    }
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
