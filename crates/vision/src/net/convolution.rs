//! A convolution as a matrix product of pixels and weights, with its residual and activation.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

use super::{BLOCK, Block, Map, Value, blocks, room};
use crate::bundle::Convolution;

const LARGEST_KERNEL: usize = 7;

pub struct Packed {
    kernel: usize,
    /// How many inputs each result sums.
    depth: usize,
    /// For each block of output channels, its weights on each of those inputs.
    weights: Vec<Block>,
    bias: Vec<Block>,
    slopes: Vec<Block>,
}

impl Packed {
    pub(super) fn new(stored: &Convolution, input: Value, output: Value) -> Option<Self> {
        let kernel = Some(stored.kernel).filter(|side| (1..=LARGEST_KERNEL).contains(side))?;
        let filter_length = kernel * kernel * input.channels;
        let slopes = stored.slopes.clone().unwrap_or_else(|| vec![1.0; output.channels]);
        if stored.weights.len() != filter_length * output.channels
            || [&stored.scales, &stored.bias, &slopes].iter().any(|v| v.len() != output.channels)
        {
            return None;
        }
        let depth = kernel * kernel * input.pitch;
        let mut weights = vec![[0.0; BLOCK]; output.pitch / BLOCK * depth];
        for (channel, filter) in stored.weights.chunks(filter_length).enumerate() {
            for (index, &weight) in filter.iter().enumerate() {
                let row = index / input.channels * input.pitch + index % input.channels;
                weights[channel / BLOCK * depth + row][channel % BLOCK] =
                    f32::from(weight) * stored.scales[channel];
            }
        }
        Some(Self { kernel, depth, weights, bias: blocks(&stored.bias), slopes: blocks(&slopes) })
    }
}

pub(super) struct Run<'a> {
    pub packed: &'a Packed,
    pub input: Map<'a>,
    pub residual: Option<Map<'a>>,
    pub side: usize,
    pub output: &'a mut [f32],
    pub scratch: &'a mut Vec<f32>,
}

impl SimdOp for Run<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { packed, input, residual, side, output, scratch } = self;
        let patches = if packed.kernel == 1 && side == input.side {
            input.data
        } else {
            let patches = room(scratch, side * side * packed.depth);
            gather_patches(input, packed.kernel, side, patches);
            patches
        };
        let residual = residual.unwrap_or(Map { side, pitch: 0, data: &[] });
        let product = Product { packed, patches, residual };
        // Eight sums hide the latency of an addition, and fit in sixteen registers.
        if isa.f32().len() == BLOCK {
            product.all::<I, 8, 1>(isa, output);
        } else {
            product.all::<I, 4, 2>(isa, output);
        }
    }
}

/// Lays out, for each output pixel, the input pixels under the kernel.
fn gather_patches(input: Map, kernel: usize, side: usize, patches: &mut [f32]) {
    let stride = input.side / side;
    let before = kernel.saturating_sub(stride) / 2;
    let span = kernel * input.pitch;
    let row_length = input.side * input.pitch;
    let mut padded = vec![0.0; row_length + span];
    for (y, patches) in patches.chunks_exact_mut(side * kernel * span).enumerate() {
        for tap in 0..kernel {
            let row = (y * stride + tap).checked_sub(before).filter(|&row| row < input.side);
            let inside = &mut padded[before * input.pitch..][..row_length];
            match row {
                Some(row) => inside.copy_from_slice(&input.data[row * row_length..][..row_length]),
                None => inside.fill(0.0),
            }
            let sources = padded.windows(span).step_by(stride * input.pitch);
            for (patch, source) in patches.chunks_exact_mut(kernel * span).zip(sources) {
                copy(source, &mut patch[tap * span..][..span]);
            }
        }
    }
}

/// In wasm a copy of unknown length is a call into the engine, which costs more than the nine
/// floats of a first layer's row do.
#[inline(always)]
fn copy(source: &[f32], target: &mut [f32]) {
    match (<&[f32; 9]>::try_from(source), <&mut [f32; 9]>::try_from(&mut *target)) {
        (Ok(source), Ok(target)) => *target = *source,
        _ => target.copy_from_slice(source),
    }
}

struct Product<'a> {
    packed: &'a Packed,
    patches: &'a [f32],
    residual: Map<'a>,
}

impl Product<'_> {
    #[inline(always)]
    fn all<I: Isa, const PIXELS: usize, const VECTORS: usize>(&self, isa: I, output: &mut [f32]) {
        let (output, _) = output.as_chunks_mut::<BLOCK>();
        let width = self.packed.bias.len();
        let mut groups = output.chunks_exact_mut(PIXELS * width);
        let mut first = 0;
        for group in &mut groups {
            self.pixels::<I, PIXELS, VECTORS>(isa, first, group);
            first += PIXELS;
        }
        for (index, pixel) in groups.into_remainder().chunks_exact_mut(width).enumerate() {
            self.pixels::<I, 1, VECTORS>(isa, first + index, pixel);
        }
    }

    /// All channels of `PIXELS` neighbouring pixels.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "loops of constant length become registers")]
    fn pixels<I: Isa, const PIXELS: usize, const VECTORS: usize>(
        &self,
        isa: I,
        first: usize,
        output: &mut [Block],
    ) {
        let ops = isa.f32();
        let lanes = ops.len();
        let Packed { depth, ref weights, ref bias, ref slopes, .. } = *self.packed;
        let mut patches = [&self.patches[..depth]; PIXELS];
        for pixel in 0..PIXELS {
            patches[pixel] = &self.patches[(first + pixel) * depth..][..depth];
        }
        let (residual, _) = self.residual.data.as_chunks::<BLOCK>();
        let residual_width = self.residual.pitch / BLOCK;
        for block in 0..bias.len() {
            let weights = &weights[block * depth..][..depth];
            for part in 0..BLOCK / (VECTORS * lanes) {
                let start = part * VECTORS * lanes;
                let mut sums = [ops.load_many::<VECTORS>(&bias[block][start..]); PIXELS];
                for index in 0..depth {
                    let weights = ops.load_many::<VECTORS>(&weights[index][start..]);
                    for pixel in 0..PIXELS {
                        let input = ops.splat(patches[pixel][index]);
                        for v in 0..VECTORS {
                            sums[pixel][v] = ops.mul_add(input, weights[v], sums[pixel][v]);
                        }
                    }
                }
                if block < residual_width {
                    for pixel in 0..PIXELS {
                        let earlier = &residual[(first + pixel) * residual_width + block];
                        let earlier = ops.load_many::<VECTORS>(&earlier[start..]);
                        for v in 0..VECTORS {
                            sums[pixel][v] = ops.add(sums[pixel][v], earlier[v]);
                        }
                    }
                }
                let slopes = ops.load_many::<VECTORS>(&slopes[block][start..]);
                for pixel in 0..PIXELS {
                    let output = &mut output[pixel * bias.len() + block];
                    for v in 0..VECTORS {
                        let sum = sums[pixel][v];
                        let result =
                            ops.select(ops.mul(sum, slopes[v]), sum, ops.lt(sum, ops.zero()));
                        ops.store(result, &mut output[start + v * lanes..]);
                    }
                }
            }
        }
    }
}
