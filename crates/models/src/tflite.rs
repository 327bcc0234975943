//! The parts of a TensorFlow Lite model that the three networks use. Numbers of fields and
//! operators are those of its `schema.fbs`.

use half::f16;

use crate::flatbuffer::Table;

pub struct Model {
    pub tensors: Vec<Tensor>,
    pub operators: Vec<Operator>,
    pub input: usize,
    pub outputs: Vec<usize>,
}

pub struct Tensor {
    pub shape: Vec<usize>,
    /// Empty unless it is a constant of floats.
    pub numbers: Vec<f32>,
}

pub struct Operator {
    pub kind: Kind,
    pub inputs: Vec<usize>,
    pub output: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Add,
    Concatenate,
    Convolution,
    Depthwise,
    Dequantize,
    MaxPool,
    Pad,
    ParametricRelu,
    Relu,
    Reshape,
}

pub fn read(bytes: &[u8]) -> Option<Model> {
    let model = Table::root(bytes)?;
    let (codes, graphs, buffers) = (model.tables(1)?, model.tables(2)?, model.tables(4)?);
    let graph = graphs.first()?;
    Some(Model {
        tensors: graph.tables(0)?.iter().map(|&t| tensor(t, &buffers)).collect::<Option<_>>()?,
        operators: graph.tables(3)?.iter().map(|&t| operator(t, &codes)).collect::<Option<_>>()?,
        input: *graph.indices(1)?.first()?,
        outputs: graph.indices(2)?,
    })
}

fn tensor(table: Table, buffers: &[Table]) -> Option<Tensor> {
    const FLOAT32: u8 = 0;
    const FLOAT16: u8 = 1;
    let data = buffers.get(table.index(2))?.bytes(0).unwrap_or_default();
    let numbers = match table.byte(1) {
        FLOAT32 => data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        FLOAT16 => data.as_chunks().0.iter().map(|&b| f16::from_le_bytes(b).to_f32()).collect(),
        _ => Vec::new(),
    };
    Some(Tensor { shape: table.indices(0).unwrap_or_default(), numbers })
}

fn operator(table: Table, codes: &[Table]) -> Option<Operator> {
    let kind = match codes.get(table.index(0))?.byte(0) {
        0 => Kind::Add,
        2 => Kind::Concatenate,
        3 => Kind::Convolution,
        4 => Kind::Depthwise,
        6 => Kind::Dequantize,
        17 => Kind::MaxPool,
        19 => Kind::Relu,
        22 => Kind::Reshape,
        34 => Kind::Pad,
        54 => Kind::ParametricRelu,
        _ => return None,
    };
    Some(Operator { kind, inputs: table.indices(1)?, output: *table.indices(2)?.first()? })
}
