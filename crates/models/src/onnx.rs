//! Builds an ONNX graph. Values are named by number, which keeps the file small.

use std::cell::RefCell;

use rten_onnx::onnx::{
    AttributeProto, AttributeType, DataType, GraphProto, ModelProto, NodeProto, OperatorSetIdProto,
    TensorProto, ValueInfoProto,
};

const IR_VERSION: i64 = 8;
const OPSET_VERSION: i64 = 17;

#[derive(Clone, Copy)]
pub struct Value(usize);

#[derive(Default)]
pub struct Graph {
    proto: GraphProto,
    values: usize,
}

impl Value {
    fn name(self) -> String {
        self.0.to_string()
    }

    fn info(self) -> ValueInfoProto {
        ValueInfoProto { name: Some(self.name()), r#type: None }
    }
}

pub fn int(name: &str, value: usize) -> AttributeProto {
    let (name, r#type) = (Some(name.to_owned()), Some(AttributeType::INT));
    AttributeProto { name, r#type, i: Some(value as i64), ..Default::default() }
}

pub fn ints(name: &str, values: &[usize]) -> AttributeProto {
    let (name, r#type) = (Some(name.to_owned()), Some(AttributeType::INTS));
    AttributeProto { name, r#type, ints: signed(values), ..Default::default() }
}

fn signed(values: &[usize]) -> Vec<i64> {
    values.iter().map(|&value| value as i64).collect()
}

impl Graph {
    pub fn input(&mut self) -> Value {
        let value = self.value();
        self.proto.input.push(value.info());
        value
    }

    pub fn node(
        &mut self,
        operator: &str,
        inputs: &[Value],
        attribute: Vec<AttributeProto>,
    ) -> Value {
        let output = self.value();
        self.proto.node.push(NodeProto {
            op_type: Some(operator.to_owned()),
            input: inputs.iter().map(|input| input.name()).collect(),
            output: vec![output.name()],
            attribute,
            ..Default::default()
        });
        output
    }

    pub fn floats(&mut self, shape: &[usize], numbers: &[f32]) -> Value {
        self.constant(
            shape,
            DataType::FLOAT,
            numbers.iter().flat_map(|n| n.to_le_bytes()).collect(),
        )
    }

    pub fn integers(&mut self, numbers: &[usize]) -> Value {
        let bytes = signed(numbers).into_iter().flat_map(i64::to_le_bytes).collect();
        self.constant(&[numbers.len()], DataType::INT64, bytes)
    }

    /// Floats stored in 8 bits, with a scale for each slice of the first axis. They become floats
    /// again when the model is loaded.
    pub fn quantised(&mut self, shape: &[usize], numbers: &[f32]) -> Value {
        let (mut bytes, mut scales) = (Vec::new(), Vec::new());
        for slice in numbers.chunks(shape[1..].iter().product()) {
            let largest = slice.iter().fold(f32::EPSILON, |most, number| number.abs().max(most));
            let scale = largest / f32::from(i8::MAX);
            bytes.extend(
                slice.iter().map(|number| ((number / scale).round() as i8).cast_unsigned()),
            );
            scales.push(scale);
        }
        let inputs =
            [self.constant(shape, DataType::INT8, bytes), self.floats(&shape[..1], &scales)];
        self.node("DequantizeLinear", &inputs, vec![int("axis", 0)])
    }

    pub fn finish(mut self, outputs: &[Value]) -> Option<Vec<u8>> {
        self.proto.output = outputs.iter().map(|output| output.info()).collect();
        let model = ModelProto {
            ir_version: Some(IR_VERSION),
            graph: Some(self.proto),
            opset_import: vec![OperatorSetIdProto { domain: None, version: Some(OPSET_VERSION) }],
            ..Default::default()
        };
        model.write_buf().ok()
    }

    fn value(&mut self) -> Value {
        self.values += 1;
        Value(self.values)
    }

    fn constant(&mut self, shape: &[usize], data_type: DataType, bytes: Vec<u8>) -> Value {
        let value = self.value();
        self.proto.initializer.push(TensorProto {
            name: Some(value.name()),
            dims: signed(shape),
            data_type: Some(data_type),
            raw_data: Some(RefCell::new(bytes)),
            ..Default::default()
        });
        value
    }
}
