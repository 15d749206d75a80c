//! Writing ONNX nodes and tensors.

use tract_onnx::pb::attribute_proto::AttributeType;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::tensor_shape_proto::{Dimension, dimension};
use tract_onnx::pb::{
    AttributeProto, GraphProto, NodeProto, TensorProto, TensorShapeProto, TypeProto, ValueInfoProto,
    type_proto,
};

/// A graph being written. Each method that adds a value returns its name.
#[doc(hidden)]
pub struct Editor(pub GraphProto);

impl Editor {
    pub fn input(&mut self, name: String, element: DataType, shape: &[usize]) -> String {
        self.batched_input(&name, element, &shape.iter().copied().map(Some).collect::<Vec<_>>())
    }

    /// Adds an input. An axis of `None` is the batch.
    pub fn batched_input(&mut self, name: &str, element: DataType, shape: &[Option<usize>]) -> String {
        self.0.input.push(value_info(name, element, Some(shape)));
        name.into()
    }

    /// Adds a float value to the outputs, under this name. An axis of `None` is the batch.
    pub fn batched_output(&mut self, value: &str, name: &str, shape: &[Option<usize>]) {
        self.node("Identity", &[value], &[]);
        self.rename_last(name);
        self.0.output.push(value_info(name, DataType::Float, Some(shape)));
    }

    /// Adds a value to the outputs, cast to this type.
    pub fn output(&mut self, value: &str, element: DataType) -> String {
        let name = self.cast(value, element);
        self.0.output.push(value_info(&name, element, None));
        name
    }

    pub fn floats(&mut self, dims: &[usize], float_data: Vec<f32>) -> String {
        self.constant(
            dims,
            TensorProto { data_type: DataType::Float as i32, float_data, ..TensorProto::default() },
        )
    }

    pub fn cast(&mut self, value: &str, to: DataType) -> String {
        self.node("Cast", &[value], &[("to", to as i64)])
    }

    pub fn reshape(&mut self, value: &str, shape: &[i64]) -> String {
        let shape = self.integers(&[shape.len()], shape.into());
        self.node("Reshape", &[value, &shape], &[])
    }

    /// `value[index]`.
    pub fn pick(&mut self, value: &str, index: i64) -> String {
        let index = self.integers(&[], vec![index]);
        self.node("Gather", &[value, &index], &[])
    }

    pub fn node(&mut self, operator: &str, inputs: &[&str], attributes: &[(&str, i64)]) -> String {
        let output = self.fresh_name();
        self.0.node.push(NodeProto {
            op_type: operator.into(),
            input: inputs.iter().copied().map(String::from).collect(),
            output: vec![output.clone()],
            attribute: attributes.iter().map(|&(name, value)| integer(name, value)).collect(),
            ..NodeProto::default()
        });
        output
    }

    /// Gives the output of the node just added the name that the rest of the graph knows it by.
    pub fn rename_last(&mut self, name: &str) {
        self.0.node.last_mut().into_iter().for_each(|node| node.output = vec![name.into()]);
    }

    pub fn integers(&mut self, dims: &[usize], int64_data: Vec<i64>) -> String {
        self.constant(
            dims,
            TensorProto { data_type: DataType::Int64 as i32, int64_data, ..TensorProto::default() },
        )
    }

    fn constant(&mut self, dims: &[usize], tensor: TensorProto) -> String {
        let (name, dims) = (self.fresh_name(), dims.iter().map(|&len| len as i64).collect());
        self.0.initializer.push(TensorProto { name: name.clone(), dims, ..tensor });
        name
    }

    pub fn fresh_name(&self) -> String {
        format!("retort:{}", self.0.input.len() + self.0.node.len() + self.0.initializer.len())
    }
}

fn integer(name: &str, i: i64) -> AttributeProto {
    AttributeProto { name: name.into(), r#type: AttributeType::Int as i32, i, ..AttributeProto::default() }
}

fn value_info(name: &str, element: DataType, shape: Option<&[Option<usize>]>) -> ValueInfoProto {
    let dim = |len: &Option<usize>| Dimension {
        value: Some(
            len.map_or(dimension::Value::DimParam("N".into()), |len| dimension::Value::DimValue(len as i64)),
        ),
        ..Dimension::default()
    };
    let shape = shape.map(|shape| TensorShapeProto { dim: shape.iter().map(dim).collect() });
    let value = Some(type_proto::Value::TensorType(type_proto::Tensor { elem_type: element as i32, shape }));
    ValueInfoProto {
        name: name.into(),
        r#type: Some(TypeProto { value, ..TypeProto::default() }),
        ..ValueInfoProto::default()
    }
}
