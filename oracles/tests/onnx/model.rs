//! Small ONNX graphs, written in a line or two.

use std::fs;

use prost::Message;
use retort_envs::Spaces;
use retort_oracles::{OnnxOracle, OracleError};
use tract_onnx::pb::attribute_proto::AttributeType;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::tensor_shape_proto::{Dimension, dimension};
use tract_onnx::pb::{self, AttributeProto, GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto};

use crate::support::describe;

#[derive(Clone)]
pub struct Model(pub GraphProto);

impl Model {
    /// `inputs` and `outputs` read like `"image uint8 N,5,5,3; direction int64 N"`, and `nodes` like
    /// `"x = Cast image to=1; y = Relu x"`. An attribute with a comma is a list, and `_` is an input
    /// left out.
    pub fn new(inputs: &str, nodes: &str, outputs: &str) -> Self {
        let (input, output) = (inputs.split(';').map(port).collect(), outputs.split(';').map(port).collect());
        Self(GraphProto {
            input,
            output,
            node: nodes.split(';').map(node).collect(),
            ..GraphProto::default()
        })
    }

    /// A model whose Q-values are its inputs, flattened and joined, which shows what it was fed.
    pub fn echo(inputs: &str, width: usize) -> Self {
        let names: Vec<String> = inputs.split(';').map(|input| port(input).name).collect();
        let flatten = |name: &String| format!("{name}_f = Cast {name} to=1; {name}_r = Flatten {name}_f;");
        let joined: String = names.iter().map(|name| format!("{name}_r ")).collect();
        let nodes = format!("{} q = Concat {joined} axis=1", names.iter().map(flatten).collect::<String>());
        Self::new(inputs, &nodes, &format!("q float N,{width}"))
    }

    pub fn weights(mut self, name: &str, dims: &[i64], values: &[f32]) -> Self {
        let (name, dims, float_data) = (name.into(), dims.into(), values.into());
        self.0.initializer.push(TensorProto {
            name,
            dims,
            data_type: 1,
            float_data,
            ..TensorProto::default()
        });
        self
    }

    pub fn integers(mut self, name: &str, values: &[i64]) -> Self {
        let (name, dims, int64_data) = (name.into(), vec![values.len() as i64], values.into());
        self.0.initializer.push(TensorProto {
            name,
            dims,
            data_type: 7,
            int64_data,
            ..TensorProto::default()
        });
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let opset_import = vec![pb::OperatorSetIdProto { domain: String::new(), version: 17 }];
        ModelProto { ir_version: 8, opset_import, graph: Some(self.0.clone()), ..ModelProto::default() }
            .encode_to_vec()
    }

    /// Loads it as `agent.onnx`, through a description with these lines unless there are none.
    pub fn load(&self, spaces: &Spaces, description: &str) -> Result<OnnxOracle, OracleError> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("agent.onnx");
        fs::write(&path, self.bytes()).unwrap();
        if description.is_empty() {
            OnnxOracle::load(&path, spaces)
        } else {
            describe(&path, description, spaces)
        }
    }
}

fn port(text: &str) -> ValueInfoProto {
    let mut words = text.split_whitespace();
    let (name, element) = (words.next().unwrap().into(), words.next().unwrap().to_uppercase());
    let elem_type = (0..20).find(|&code| DataType::try_from(code).unwrap().as_str_name() == element).unwrap();
    let dim = |word: &str| Dimension {
        value: Some(word.parse().map_or(dimension::Value::DimParam(word.into()), dimension::Value::DimValue)),
        ..Dimension::default()
    };
    let shape = Some(pb::TensorShapeProto { dim: words.flat_map(|dims| dims.split(',')).map(dim).collect() });
    let value = Some(pb::type_proto::Value::TensorType(pb::type_proto::Tensor { elem_type, shape }));
    ValueInfoProto { name, r#type: Some(pb::TypeProto { value, ..Default::default() }), ..Default::default() }
}

fn node(text: &str) -> NodeProto {
    let (outputs, call) = text.split_once(" = ").unwrap();
    let mut words = call.split_whitespace();
    let output = outputs.split_whitespace().map(String::from).collect();
    let mut node = NodeProto { op_type: words.next().unwrap().into(), output, ..NodeProto::default() };
    for word in words {
        let Some((name, value)) = word.split_once('=') else {
            node.input.push(if word == "_" { String::new() } else { word.into() });
            continue;
        };
        let ints: Vec<i64> = value.split_terminator(',').map(|number| number.parse().unwrap()).collect();
        let attribute = if value.contains(',') {
            AttributeProto { r#type: AttributeType::Ints as i32, ints, ..AttributeProto::default() }
        } else {
            AttributeProto { r#type: AttributeType::Int as i32, i: ints[0], ..AttributeProto::default() }
        };
        node.attribute.push(AttributeProto { name: name.into(), ..attribute });
    }
    node
}
