//! A 3x3 filter on each channel alone.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

use super::{BLOCK, Block, Map, Value, blocks};

const TAPS: usize = 9;

pub struct Packed {
    weights: Vec<[Block; TAPS]>,
    bias: Vec<Block>,
}

impl Packed {
    pub(super) fn new(weights: &[f32], bias: &[f32], output: Value) -> Option<Self> {
        if weights.len() != TAPS * output.channels || bias.len() != output.channels {
            return None;
        }
        let taps: Vec<_> = weights.chunks(output.channels).map(blocks).collect();
        let filters = |block| std::array::from_fn(|tap| taps[tap][block]);
        Some(Self { weights: (0..output.pitch / BLOCK).map(filters).collect(), bias: blocks(bias) })
    }
}

pub(super) struct Run<'a> {
    pub packed: &'a Packed,
    pub input: Map<'a>,
    pub side: usize,
    pub output: &'a mut [f32],
}

impl SimdOp for Run<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        if self.side == self.input.side { self.rows::<I, 1>(isa) } else { self.rows::<I, 2>(isa) }
    }
}

impl Run<'_> {
    #[inline(always)]
    fn rows<I: Isa, const STRIDE: usize>(self, isa: I) {
        let Self { packed, input, side, output } = self;
        let ops = isa.f32();
        let width = packed.bias.len();
        let length = input.side * width;
        let (data, _) = input.data.as_chunks::<BLOCK>();
        let row = |y: usize| &data[y * length..][..length];
        for (y, output) in output.as_chunks_mut().0.chunks_exact_mut(side * width).enumerate() {
            // With a stride of two, the filter is centred on odd rows and columns.
            let centre = y * STRIDE + STRIDE - 1;
            let (has_above, has_below) = (centre > 0, centre + 1 < input.side);
            let above = row(centre - usize::from(has_above));
            let middle = row(centre);
            let below = row(centre + usize::from(has_below));
            for block in 0..width {
                for part in 0..BLOCK / ops.len() {
                    let start = part * ops.len();
                    // Past the map's top or bottom a real row is read, with weights of zero.
                    let mut taps = [[ops.zero(); 3]; 3];
                    for (row, exists) in [has_above, true, has_below].into_iter().enumerate() {
                        for column in 0..if exists { 3 } else { 0 } {
                            let weights = &packed.weights[block][3 * row + column];
                            taps[column][row] = ops.load(&weights[start..]);
                        }
                    }
                    let [left, own, right] = taps;
                    let bias = ops.load(&packed.bias[block][start..]);
                    // Each column is read once, and adds to the sums centred on it and beside it.
                    let (mut previous, mut current) = (bias, bias);
                    let (mut x, mut from, mut to) = (0, block, block);
                    while from < length {
                        let column = [
                            ops.load(&above[from][start..]),
                            ops.load(&middle[from][start..]),
                            ops.load(&below[from][start..]),
                        ];
                        if x > 0 && x % STRIDE == 0 {
                            let result: &mut Block = &mut output[to];
                            ops.store(add_dot(isa, previous, column, right), &mut result[start..]);
                            to += width;
                        }
                        previous = add_dot(isa, current, column, own);
                        current = add_dot(isa, bias, column, left);
                        x += 1;
                        from += width;
                    }
                    ops.store(previous, &mut output[to][start..]);
                }
            }
        }
    }
}

#[inline(always)]
fn add_dot<I: Isa>(isa: I, sum: I::F32, a: [I::F32; 3], b: [I::F32; 3]) -> I::F32 {
    let ops = isa.f32();
    ops.mul_add(a[2], b[2], ops.mul_add(a[1], b[1], ops.mul_add(a[0], b[0], sum)))
}
