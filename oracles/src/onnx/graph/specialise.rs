//! Cuts a graph down to the outputs in use and fixes every shape, which both backends run faster.

use prost::Message;
use retort_envs::DType;
use tract_onnx::pb::{GraphProto, ModelProto};

use super::embedded::{Lookup, Tuning};
use super::{Graph, Port};
use crate::graph_writer::{Element, GraphWriter};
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
        let mut writer = GraphWriter::new("specialised");
        for (port, tensor) in inputs {
            let fed = Element::from(port.dtype().unwrap_or(DType::F32));
            let needs_cast = fed as i32 != port.element as i32;
            let name = if needs_cast { writer.fresh_name() } else { port.name.clone() };
            writer.input(&name, fed, &tensor.shape.iter().copied().map(Some).collect::<Vec<_>>());
            if needs_cast {
                writer.cast(&name, port.element);
                writer.rename_last(&[&port.name]);
            }
        }
        let mut lookups = Vec::new();
        for node in needs.nodes {
            lookups.extend(self.write_tuned(node.clone(), tuning, &mut writer)?);
        }
        let element =
            |port: &Port| if port.dtype() == Some(DType::F32) { Element::Float } else { Element::Double };
        let asked = outputs.iter().map(|port| (&port.name, element(port)));
        for (value, element) in asked.chain(lookups.iter().map(|lookup| (&lookup.indices, Element::Float))) {
            let name = writer.fresh_name();
            writer.output(value, &name, element, None);
        }
        let mut graph = GraphProto::decode(&writer.into_graph()[..]).map_err(|error| error.to_string())?;
        let weights =
            self.body.initializer.iter().filter(|weight| needs.values.contains(weight.name.as_str()));
        graph.initializer.extend(weights.cloned());
        graph.sparse_initializer.clone_from(&self.body.sparse_initializer);
        let model = ModelProto { graph: Some(graph), ..self.header.clone() };
        Ok(Specialised { bytes: model.encode_to_vec(), lookups })
    }
}
