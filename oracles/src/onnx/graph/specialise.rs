//! Cuts a graph down to the outputs in use and fixes every shape, which both backends run faster.

use prost::Message;
use retort_envs::DType;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::{GraphProto, ModelProto};

use super::editor::Editor;
use super::embedded::{Lookup, Tuning};
use super::{Graph, Port};
use crate::onnx::tensor::Tensor;

/// A serialised model with the inputs and outputs asked for, in that order, then one output for each lookup.
pub struct Specialised {
    pub bytes: Vec<u8>,
    pub lookups: Vec<Lookup>,
}

impl Graph {
    /// Inputs take the shapes of their tensors. Outputs become `float32`, or `float64` if that could round.
    pub fn specialise<'a>(
        &self,
        tuning: Tuning,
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
        for (port, tensor) in inputs {
            let fed = match port.dtype() {
                Some(DType::U8) => DataType::Uint8,
                Some(DType::I64) => DataType::Int64,
                Some(DType::F64) => DataType::Double,
                _ => DataType::Float,
            };
            let name = if fed == port.element { port.name.clone() } else { editor.fresh_name() };
            let name = editor.input(name, fed, &tensor.shape);
            if fed != port.element {
                editor.cast(&name, port.element);
                editor.rename_last(&port.name);
            }
        }
        let mut lookups = Vec::new();
        for node in needs.nodes {
            lookups.extend(self.write_tuned(node.clone(), tuning, &mut editor)?);
        }
        for port in outputs {
            editor.output(
                &port.name,
                if port.dtype() == Some(DType::F32) { DataType::Float } else { DataType::Double },
            );
        }
        for lookup in &lookups {
            editor.output(&lookup.indices, DataType::Float);
        }
        let model = ModelProto { graph: Some(editor.0), ..self.header.clone() };
        Ok(Specialised { bytes: model.encode_to_vec(), lookups })
    }
}
