//! Runs a [`Graph`] on rten's portable SIMD.
//!
//! These networks are long chains of small layers, where a general runtime spends half its time
//! between the convolutions. Here maps are channels-last, weights are packed once, and the sum
//! and activation after a convolution happen in its registers.

mod convolution;
mod depthwise;
#[cfg(test)]
mod tests;

use rten_simd::SimdOp;

use crate::bundle::{Graph, Layer, Operation};

/// Channels are padded to whole blocks, which every instruction set's vectors divide.
const BLOCK: usize = 16;
type Block = [f32; BLOCK];

/// Larger sides and channel counts than this mean a damaged bundle.
const MOST: usize = 2048;

/// Where a value is kept, and its shape.
#[derive(Clone, Copy)]
struct Value {
    buffer: usize,
    side: usize,
    channels: usize,
    /// Floats from one pixel to the next.
    pitch: usize,
}

impl Value {
    fn len(self) -> usize {
        self.side * self.side * self.pitch
    }
}

/// A value with its numbers.
#[derive(Clone, Copy)]
struct Map<'a> {
    side: usize,
    pitch: usize,
    data: &'a [f32],
}

enum Kernel {
    Convolution(convolution::Packed, Option<Value>),
    Depthwise(depthwise::Packed),
    MaxPool,
}

struct Step {
    kernel: Kernel,
    input: Value,
    output: Value,
}

pub struct Network {
    input: Value,
    steps: Vec<Step>,
    outputs: Vec<Vec<Value>>,
    buffer_count: usize,
}

/// The memory that networks run in. Keeping it spares each run its allocations.
#[derive(Default)]
pub struct Workspace {
    buffers: Vec<Vec<f32>>,
    scratch: Vec<f32>,
}

impl Network {
    /// Gives `None` for a graph whose parts do not fit together.
    pub fn new(graph: &Graph) -> Option<Self> {
        let input = Value { buffer: 0, side: graph.input_side, channels: 3, pitch: 3 };
        let last_uses = last_uses(graph)?;
        let mut values = vec![input];
        // The last layer that reads what each buffer holds.
        let mut busy_until = vec![last_uses[0]];
        let mut steps = Vec::new();
        for (index, layer) in graph.layers.iter().enumerate() {
            if ![layer.side, layer.channels].iter().all(|size| (1..=MOST).contains(size)) {
                return None;
            }
            let buffer = busy_until.iter().position(|&last| last < index).unwrap_or_else(|| {
                busy_until.push(0);
                busy_until.len() - 1
            });
            busy_until[buffer] = last_uses[index + 1];
            let pitch = layer.channels.next_multiple_of(BLOCK);
            let output = Value { buffer, side: layer.side, channels: layer.channels, pitch };
            steps.push(Step::new(layer, &values, output)?);
            values.push(output);
        }
        let outputs =
            graph.outputs.iter().map(|parts| parts.iter().map(|&part| values[part]).collect());
        Some(Self { input, steps, outputs: outputs.collect(), buffer_count: busy_until.len() })
    }

    pub fn input_side(&self) -> usize {
        self.input.side
    }

    pub fn output_lengths(&self) -> Vec<usize> {
        let length = |value: &Value| value.side * value.side * value.channels;
        self.outputs.iter().map(|parts| parts.iter().map(length).sum()).collect()
    }

    /// Runs on the RGB pixels that `fill` writes, row by row.
    pub fn run(&self, space: &mut Workspace, fill: impl FnOnce(&mut [[f32; 3]])) -> Vec<Vec<f32>> {
        let Workspace { buffers, scratch } = space;
        buffers.resize_with(self.buffer_count.max(buffers.len()), Vec::new);
        fill(room(&mut buffers[0], self.input.len()).as_chunks_mut().0);
        for step in &self.steps {
            step.run(buffers, scratch);
        }
        let numbers = |value: &Value| {
            let channels = value.channels;
            let pixels = buffers[value.buffer][..value.len()].chunks(value.pitch);
            pixels.flat_map(move |pixel| &pixel[..channels]).copied()
        };
        self.outputs.iter().map(|parts| parts.iter().flat_map(numbers).collect()).collect()
    }
}

impl Step {
    fn new(layer: &Layer, values: &[Value], output: Value) -> Option<Self> {
        let input = *values.get(layer.input)?;
        let stride = input.side / output.side;
        let by_channel = input.pitch == output.pitch && input.channels == output.channels;
        let kernel = match &layer.operation {
            _ if stride == 0 || stride * output.side != input.side => return None,
            Operation::Convolution(stored) => {
                let residual = match stored.residual {
                    Some(index) => Some(*values.get(index).filter(|v| v.side == output.side)?),
                    None => None,
                };
                Kernel::Convolution(convolution::Packed::new(stored, input, output)?, residual)
            }
            Operation::Depthwise { weights, bias } if by_channel && stride <= 2 => {
                Kernel::Depthwise(depthwise::Packed::new(weights, bias, output)?)
            }
            Operation::MaxPool if by_channel && stride == 2 => Kernel::MaxPool,
            _ => return None,
        };
        Some(Self { kernel, input, output })
    }

    fn run(&self, buffers: &mut [Vec<f32>], scratch: &mut Vec<f32>) {
        let mut target = std::mem::take(&mut buffers[self.output.buffer]);
        let output = room(&mut target, self.output.len());
        let map = |value: Value| Map {
            side: value.side,
            pitch: value.pitch,
            data: &buffers[value.buffer][..value.len()],
        };
        let (input, side) = (map(self.input), self.output.side);
        match &self.kernel {
            Kernel::Convolution(packed, residual) => {
                let residual = residual.map(map);
                convolution::Run { packed, input, residual, side, output, scratch }.dispatch();
            }
            Kernel::Depthwise(packed) => depthwise::Run { packed, input, side, output }.dispatch(),
            Kernel::MaxPool => max_pool(input, output),
        }
        buffers[self.output.buffer] = target;
    }
}

/// For each value, the last layer that needs it.
fn last_uses(graph: &Graph) -> Option<Vec<usize>> {
    let mut last = vec![0; graph.layers.len() + 1];
    for (index, layer) in graph.layers.iter().enumerate() {
        *last.get_mut(layer.input)? = index;
        if let Operation::Convolution(convolution) = &layer.operation
            && let Some(residual) = convolution.residual
        {
            *last.get_mut(residual)? = index;
        }
    }
    for &output in graph.outputs.iter().flatten() {
        *last.get_mut(output)? = usize::MAX;
    }
    Some(last)
}

fn room(buffer: &mut Vec<f32>, length: usize) -> &mut [f32] {
    if buffer.len() < length {
        buffer.resize(length, 0.0);
    }
    &mut buffer[..length]
}

/// One number a channel, in whole blocks.
fn blocks(values: &[f32]) -> Vec<Block> {
    let block = |part: &[f32]| std::array::from_fn(|lane| part.get(lane).copied().unwrap_or(0.0));
    values.chunks(BLOCK).map(block).collect()
}

fn max_pool(input: Map, output: &mut [f32]) {
    // `f32::max` minds NaN, at the cost of several instructions.
    let larger = |a: f32, b: f32| if a < b { b } else { a };
    let (pitch, row) = (input.pitch, input.side * input.pitch);
    for (rows, output) in input.data.chunks_exact(2 * row).zip(output.chunks_exact_mut(row / 2)) {
        let pairs = rows[..row].chunks_exact(2 * pitch).zip(rows[row..].chunks_exact(2 * pitch));
        for ((above, below), pixel) in pairs.zip(output.chunks_exact_mut(pitch)) {
            let above = above.iter().zip(&above[pitch..]);
            let below = below.iter().zip(&below[pitch..]);
            for (result, ((&a, &b), (&c, &d))) in pixel.iter_mut().zip(above.zip(below)) {
                *result = larger(larger(a, b), larger(c, d));
            }
        }
    }
}
