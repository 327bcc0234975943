//! From TensorFlow Lite, whose maps are channels-last, to ONNX, whose maps are channels-first.
//!
//! Strides and padding follow from the shapes, and the models are pinned by their hashes, so no
//! operator's options are read. The closing reshapes and joins are left out: each map that they
//! would take is an output.

use std::collections::HashMap;

use crate::onnx::{Graph, Value, int, ints};
use crate::tflite::{Kind, Model, Operator, Tensor};

pub fn to_onnx(model: &Model) -> Option<Vec<u8>> {
    let mut graph = Graph::default();
    let values = HashMap::from([(model.input, vec![graph.input()])]);
    let mut converter = Converter { model, graph, values };
    for operator in &model.operators {
        let values = converter.convert(operator)?;
        converter.values.insert(operator.output, values);
    }
    let outputs = converter.joined(&model.outputs)?;
    converter.graph.finish(&outputs)
}

struct Converter<'a> {
    model: &'a Model,
    graph: Graph,
    /// What each of the model's tensors became.
    values: HashMap<usize, Vec<Value>>,
}

impl<'a> Converter<'a> {
    fn convert(&mut self, operator: &Operator) -> Option<Vec<Value>> {
        let inputs = &operator.inputs;
        let input = self.values.get(inputs.first()?).and_then(|values| values.first().copied());
        let value = match operator.kind {
            Kind::Dequantize => return Some(Vec::new()),
            Kind::Reshape => input?,
            Kind::Concatenate => return self.joined(inputs),
            Kind::Convolution | Kind::Depthwise => self.convolution(operator, input?)?,
            Kind::Add => self.graph.node("Add", &self.joined(inputs)?, Vec::new()),
            Kind::Relu => self.graph.node("Relu", &[input?], Vec::new()),
            Kind::ParametricRelu => {
                let slopes = &self.constant(*inputs.get(1)?)?.numbers;
                let slopes = self.graph.floats(&[slopes.len(), 1, 1], slopes);
                self.graph.node("PRelu", &[input?, slopes], Vec::new())
            }
            Kind::MaxPool => {
                let attributes = vec![ints("kernel_shape", &[2, 2]), ints("strides", &[2, 2])];
                self.graph.node("MaxPool", &[input?], attributes)
            }
            Kind::Pad => {
                let added = self.map(operator.output)?.1.checked_sub(self.map(inputs[0])?.1)?;
                let pads = self.graph.integers(&[0, 0, 0, 0, 0, added, 0, 0]);
                self.graph.node("Pad", &[input?, pads], Vec::new())
            }
        };
        Some(vec![value])
    }

    fn convolution(&mut self, operator: &Operator, input: Value) -> Option<Value> {
        let &[from, filters, bias] = operator.inputs.as_slice() else { return None };
        let (filters, bias) = (self.constant(filters)?, self.constant(bias)?);
        let &[count, kernel, _, depth] = filters.shape.as_slice() else { return None };
        let taps = kernel * kernel;
        let by_channel = |filter: &'a [f32]| {
            (0..depth).flat_map(move |channel| filter[channel..].iter().step_by(depth))
        };
        let weights: Vec<f32> =
            filters.numbers.chunks(taps * depth).flat_map(by_channel).copied().collect();
        // Depthwise filters are too few to be worth rounding.
        let (groups, weights) = match operator.kind {
            Kind::Depthwise => (depth, self.graph.floats(&[depth, 1, kernel, kernel], &weights)),
            _ => (1, self.graph.quantised(&[count, depth, kernel, kernel], &weights)),
        };
        let bias = self.graph.floats(&bias.shape, &bias.numbers);
        let stride = self.map(from)?.0 / self.map(operator.output)?.0;
        let padding = kernel.saturating_sub(stride);
        let (before, after) = (padding / 2, padding.div_ceil(2));
        let attributes = vec![
            int("group", groups),
            ints("kernel_shape", &[kernel, kernel]),
            ints("strides", &[stride, stride]),
            ints("pads", &[before, before, after, after]),
        ];
        Some(self.graph.node("Conv", &[input, weights, bias], attributes))
    }

    fn joined(&self, tensors: &[usize]) -> Option<Vec<Value>> {
        let parts = tensors.iter().map(|tensor| self.values.get(tensor).cloned());
        Some(parts.collect::<Option<Vec<_>>>()?.concat())
    }

    /// A constant that is stored as half floats reaches its user through a `Dequantize`.
    fn constant(&self, tensor: usize) -> Option<&'a Tensor> {
        let source = self.model.operators.iter().find(|operator| operator.output == tensor);
        self.model.tensors.get(source.map_or(tensor, |operator| operator.inputs[0]))
    }

    /// A map's side and channels.
    fn map(&self, tensor: usize) -> Option<(usize, usize)> {
        let &[1, side, _, channels] = self.model.tensors.get(tensor)?.shape.as_slice() else {
            return None;
        };
        Some((side, channels))
    }
}
