//! One network on rten, from crops of a frame to numbers.

use std::sync::Arc;

use rten::{Model, ModelOptions, RunOptions, ShapeInferenceMode, ThreadPool, op_registry};
use rten_tensor::{NdTensor, Tensor};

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

pub struct Network {
    model: Model,
    shape: Shape,
}

thread_local! {
    /// The layers are too small to gain from threads; callers run frames side by side instead.
    static ONE_THREAD: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

impl Network {
    pub fn load(onnx: &[u8], shape: Shape) -> Option<Self> {
        // Each operator that is not named here stays out of the browser's download.
        let operators = op_registry!(Add, Conv, DequantizeLinear, MaxPool, PRelu, Pad, Relu);
        let mut options = ModelOptions::with_ops(operators);
        let model = options.shape_inference(ShapeInferenceMode::Off).load(onnx.to_vec()).ok()?;
        let fits = model.input_ids().len() == 1 && model.output_ids().len() == shape.outputs.len();
        fits.then_some(Self { model, shape })
    }

    /// Each output, for one crop after the other.
    pub fn run(&self, frame: &Frame, crops: &[Crop]) -> Option<Vec<Vec<f32>>> {
        let Shape { side, black, outputs: lengths } = self.shape;
        let mut pixels = vec![0.0; crops.len() * 3 * side * side];
        for (crop, planes) in crops.iter().zip(pixels.chunks_mut(3 * side * side)) {
            crop.cut(frame, side, black, planes);
        }
        let input = NdTensor::from_data([crops.len(), 3, side, side], pixels);
        let inputs = vec![(self.model.input_ids()[0], input.into())];
        let options = RunOptions::default().with_thread_pool(Some(ONE_THREAD.with(Arc::clone)));
        let outputs = self.model.run(inputs, self.model.output_ids(), Some(options)).ok()?;
        let numbers = |(output, length)| {
            let numbers = Tensor::<f32>::try_from(output).ok()?.into_data();
            (numbers.len() == length * crops.len()).then_some(numbers)
        };
        outputs.into_iter().zip(lengths.iter().copied()).map(numbers).collect()
    }
}
