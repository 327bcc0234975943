//! From TensorFlow Lite's operators to the tracker's fused layers, with weights in 8 bits.
//!
//! Strides and padding follow from the shapes, and the models are pinned by their hashes, so no
//! operator's options are read.

use std::collections::HashMap;

use tacit_vision::bundle::{Convolution, Graph, Layer, Operation};

use crate::tflite::{Kind, Model, Operator, Tensor};

pub fn graph(model: &Model) -> Option<Graph> {
    let mut builder = Builder {
        model,
        layers: Vec::new(),
        values: HashMap::from([(model.input, vec![0])]),
        open: HashMap::new(),
        aliases: HashMap::new(),
    };
    for operator in &model.operators {
        builder.add(operator)?;
    }
    let outputs = model.outputs.iter().map(|&tensor| builder.values(tensor)).collect::<Option<_>>();
    let input_side = *model.tensors.get(model.input)?.shape.get(1)?;
    Some(Graph { input_side, outputs: outputs?, layers: builder.layers })
}

/// Its maps are keyed by the model's tensors.
struct Builder<'a> {
    model: &'a Model,
    layers: Vec<Layer>,
    values: HashMap<usize, Vec<usize>>,
    /// Layers that nothing has read yet, which can still take in a sum and an activation.
    open: HashMap<usize, Layer>,
    /// Tensors that hold the same numbers as another.
    aliases: HashMap<usize, usize>,
}

impl<'a> Builder<'a> {
    fn add(&mut self, operator: &Operator) -> Option<()> {
        let &Operator { kind, ref inputs, output } = operator;
        let first = *inputs.first()?;
        let constant = |at: usize| self.tensor(*inputs.get(at)?);
        let layer = match kind {
            // Padding only adds channels of zeros, as a residual does by itself.
            Kind::Dequantize | Kind::Pad | Kind::Reshape => {
                self.aliases.insert(output, first);
                return Some(());
            }
            Kind::Concatenate => {
                let parts: Option<Vec<_>> = inputs.iter().map(|&part| self.values(part)).collect();
                self.values.insert(output, parts?.concat());
                return Some(());
            }
            Kind::Convolution => {
                let convolution = quantise(constant(1)?, constant(2)?)?;
                self.layer(operator, Operation::Convolution(convolution))?
            }
            Kind::Depthwise => {
                let (weights, bias) = (constant(1)?.numbers.clone(), constant(2)?.numbers.clone());
                self.layer(operator, Operation::Depthwise { weights, bias })?
            }
            Kind::MaxPool => self.layer(operator, Operation::MaxPool)?,
            Kind::Add => {
                let &[a, b] = inputs.as_slice() else { return None };
                let is_plain = |tensor| matches!(self.open.get(tensor), Some(Layer { operation: Operation::Convolution(open), .. }) if open.slopes.is_none());
                let (sum, other) = if is_plain(&b) { (b, a) } else { (a, b) };
                let residual = *self.values(other)?.first()?;
                self.extend(sum, |convolution| convolution.residual = Some(residual))?
            }
            Kind::ParametricRelu => {
                let slopes = constant(1)?.numbers.clone();
                self.extend(first, |convolution| convolution.slopes = Some(slopes))?
            }
            Kind::Relu => self.extend(first, |convolution| {
                convolution.slopes = Some(vec![0.0; convolution.bias.len()]);
            })?,
        };
        self.open.insert(output, layer);
        Some(())
    }

    fn original(&self, tensor: usize) -> usize {
        self.aliases.get(&tensor).map_or(tensor, |&other| self.original(other))
    }

    fn tensor(&self, tensor: usize) -> Option<&'a Tensor> {
        self.model.tensors.get(self.original(tensor))
    }

    /// The values that make up a tensor. Reading it closes its layer.
    fn values(&mut self, tensor: usize) -> Option<Vec<usize>> {
        let tensor = self.original(tensor);
        if let Some(layer) = self.open.remove(&tensor) {
            self.layers.push(layer);
            self.values.insert(tensor, vec![self.layers.len()]);
        }
        self.values.get(&tensor).cloned()
    }

    fn layer(&mut self, operator: &Operator, operation: Operation) -> Option<Layer> {
        let &[1, side, _, channels] = self.tensor(operator.output)?.shape.as_slice() else {
            return None;
        };
        let input = *self.values(*operator.inputs.first()?)?.first()?;
        Some(Layer { input, side, channels, operation })
    }

    /// Takes an open convolution that has no activation yet, to add to it.
    fn extend(&mut self, tensor: usize, change: impl FnOnce(&mut Convolution)) -> Option<Layer> {
        let mut layer = self.open.remove(&tensor)?;
        match &mut layer.operation {
            Operation::Convolution(convolution) if convolution.slopes.is_none() => {
                change(convolution)
            }
            _ => return None,
        }
        Some(layer)
    }
}

/// Each output channel gets its own scale.
fn quantise(filters: &Tensor, bias: &Tensor) -> Option<Convolution> {
    let &[_, kernel, _, inputs] = filters.shape.as_slice() else { return None };
    let (mut weights, mut scales) = (Vec::new(), Vec::new());
    for filter in filters.numbers.chunks(kernel * kernel * inputs) {
        let largest = filter.iter().fold(f32::EPSILON, |most, weight| weight.abs().max(most));
        let scale = largest / f32::from(i8::MAX);
        weights.extend(filter.iter().map(|weight| (weight / scale).round() as i8));
        scales.push(scale);
    }
    let bias = bias.numbers.clone();
    Some(Convolution { kernel, weights, scales, bias, residual: None, slopes: None })
}
