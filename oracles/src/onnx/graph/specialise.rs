//! Cuts a graph down to the outputs in use and fixes every shape, which both backends run faster.

use prost::Message;
use retort_envs::DType;
use tract_onnx::pb::attribute_proto::AttributeType;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::tensor_shape_proto::{Dimension, dimension};
use tract_onnx::pb::{
    AttributeProto, GraphProto, ModelProto, NodeProto, TensorProto, TensorShapeProto, TypeProto,
    ValueInfoProto, type_proto,
};

use super::{Graph, Port};
use crate::onnx::Runtime;
use crate::onnx::tensor::Tensor;

/// A serialised model with the inputs and outputs asked for, in that order, then one output for each lookup.
pub struct Specialised {
    pub bytes: Vec<u8>,
    pub lookups: Vec<Lookup>,
}

/// An embedding whose indices are clamped in the graph and must be checked by the caller.
pub struct Lookup {
    pub table: String,
    pub len: i64,
}

impl Graph {
    /// Inputs take the shapes of the tensors beside them. Outputs become `float32` or, if that could round, `float64`.
    pub fn specialise<'a>(
        &self,
        runtime: &Runtime,
        inputs: impl Iterator<Item = (&'a Port, &'a Tensor)>,
        outputs: &[&Port],
    ) -> Result<Specialised, String> {
        let needs = self.needs(outputs.iter().copied());
        let weights =
            self.body.initializer.iter().filter(|weight| needs.values.contains(weight.name.as_str()));
        let mut editor = Editor(GraphProto {
            name: "agent".into(),
            initializer: weights.cloned().collect(),
            sparse_initializer: self.body.sparse_initializer.clone(),
            ..GraphProto::default()
        });
        inputs.for_each(|(port, tensor)| editor.input(port, &tensor.shape));
        for port in outputs {
            let element = if port.dtype() == Some(DType::F32) { DataType::Float } else { DataType::Double };
            editor.0.output.push(value_info(&format!("{}:retort-output", port.name), element, None));
        }
        let mut lookups = Vec::new();
        for mut node in needs.nodes.into_iter().cloned() {
            if runtime.is_embedded() {
                check_embedded_support(&node)?;
                lookups
                    .extend(self.lookup(&node).inspect(|lookup| editor.clamp_indices(&mut node, lookup.len)));
            }
            editor.0.node.push(node);
        }
        for (index, port) in outputs.iter().enumerate() {
            let cast = Port::new(&editor.0.output[index]);
            editor.cast(&port.name, cast.element, cast.name);
        }
        let model = ModelProto { graph: Some(editor.0), ..self.header.clone() };
        Ok(Specialised { bytes: model.encode_to_vec(), lookups })
    }

    /// The constant table that a node indexes with computed values. tract panics on an index past its end.
    fn lookup(&self, node: &NodeProto) -> Option<Lookup> {
        let ("Gather", [table, indices]) = (node.op_type.as_str(), &node.input[..]) else { return None };
        let dims = &self.constant(table).filter(|_| self.constant(indices).is_none())?.dims;
        let axis = node.attribute.iter().find(|attribute| attribute.name == "axis").map_or(0, |axis| axis.i);
        let len = *dims.get(usize::try_from(axis.checked_rem_euclid(dims.len() as i64)?).ok()?)?;
        // Beyond this, float32 cannot hold an index.
        (len <= 1 << 24).then(|| Lookup { table: table.clone(), len })
    }
}

/// tract ignores these attributes of recurrent layers, and would give wrong answers without a word.
fn check_embedded_support(node: &NodeProto) -> Result<(), String> {
    let usual: &[&str] = match node.op_type.as_str() {
        "LSTM" => &["Sigmoid", "Tanh", "Tanh"],
        "GRU" => &["Sigmoid", "Tanh"],
        "RNN" => &["Tanh"],
        _ => return Ok(()),
    };
    let is_ignored = |attribute: &&AttributeProto| match attribute.name.as_str() {
        "activations" => {
            attribute.strings.iter().zip(usual.iter().cycle()).any(|(own, usual)| own != usual.as_bytes())
        }
        "input_forget" => attribute.i != 0,
        name => name == "clip",
    };
    node.attribute.iter().find(is_ignored).map_or(Ok(()), |attribute| {
        Err(format!(
            "its {} sets `{}`, which the embedded backend lacks: set ORT_DYLIB_PATH to ONNX Runtime's library",
            node.op_type, attribute.name
        ))
    })
}

struct Editor(GraphProto);

impl Editor {
    fn input(&mut self, port: &Port, shape: &[usize]) {
        let fed = match port.dtype() {
            Some(DType::U8) => DataType::Uint8,
            Some(DType::I64) => DataType::Int64,
            Some(DType::F64) => DataType::Double,
            _ => DataType::Float,
        };
        let name =
            if fed == port.element { port.name.clone() } else { format!("{}:retort-input", port.name) };
        self.0.input.push(value_info(&name, fed, Some(shape)));
        if fed != port.element {
            self.cast(&name, port.element, port.name.clone());
        }
    }

    /// Keeps a `Gather`'s indices inside its table, and adds them as they were to the outputs.
    fn clamp_indices(&mut self, gather: &mut NodeProto, len: i64) {
        let stem = format!("retort-lookup-{}", self.0.output.len());
        let asked = self.cast(&gather.input[1], DataType::Float, format!("{stem}-asked"));
        self.0.output.push(value_info(&asked, DataType::Float, None));
        let mut clamped = asked;
        for (operator, limit) in [("Max", -len), ("Min", len - 1)] {
            let name = format!("{stem}-{operator}-limit");
            self.0.initializer.push(TensorProto {
                name: name.clone(),
                data_type: DataType::Float as i32,
                float_data: vec![limit as f32],
                ..TensorProto::default()
            });
            clamped = self.node(operator, vec![clamped, name], Vec::new(), format!("{stem}-{operator}"));
        }
        gather.input[1] = self.cast(&clamped, DataType::Int32, format!("{stem}-safe"));
    }

    fn cast(&mut self, input: &str, to: DataType, output: String) -> String {
        let r#type = AttributeType::Int as i32;
        let to = AttributeProto { name: "to".into(), r#type, i: to as i64, ..AttributeProto::default() };
        self.node("Cast", vec![input.into()], vec![to], output)
    }

    fn node(
        &mut self,
        operator: &str,
        input: Vec<String>,
        attribute: Vec<AttributeProto>,
        output: String,
    ) -> String {
        self.0.node.push(NodeProto {
            name: format!("{output}:retort-node"),
            op_type: operator.into(),
            input,
            output: vec![output.clone()],
            attribute,
            ..NodeProto::default()
        });
        output
    }
}

fn value_info(name: &str, element: DataType, shape: Option<&[usize]>) -> ValueInfoProto {
    let dim = |&len: &usize| Dimension {
        value: Some(dimension::Value::DimValue(len as i64)),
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
