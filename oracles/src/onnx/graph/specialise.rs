//! Cuts a graph down to the outputs in use and fixes every shape, which both backends run faster.

use prost::Message;
use retort_envs::DType;
use tract_onnx::pb::{GraphProto, ModelProto};

use super::embedded::{Lookup, Tuning};
use super::{Dim, Graph, Port};
use crate::graph_writer::{Element, GraphWriter};
use crate::onnx::Runtime;
use crate::onnx::model::Model;
use crate::onnx::tensor::Tensor;

/// A serialised model with the inputs and outputs asked for, in that order, then one output for each lookup.
pub struct Specialised {
    pub bytes: Vec<u8>,
    pub lookups: Vec<Lookup>,
}

impl Graph {
    /// Replaces the outputs' declared shapes with those of a real run: exporters leave them open or stale.
    ///
    /// A run that fails leaves them as declared: the part that failed may not be needed.
    pub fn measure_outputs(&mut self, runtime: &Runtime) {
        let run = || {
            let zeros = |port: &Port| Some(Tensor::zeros(port.dtype()?, port.shape_with(None, 1), None));
            let mut tensors: Vec<Tensor> = self.inputs.iter().map(zeros).collect::<Option<_>>()?;
            let outputs: Vec<&Port> = self.outputs.iter().collect();
            let graph = self
                .specialise(Tuning::plain(runtime), self.inputs.iter().zip(&tensors), &outputs)
                .ok()?
                .bytes;
            Model::new(runtime, graph)
                .run(&mut None, &mut tensors, |outputs, _| {
                    outputs.iter().map(|output| output.shape.to_vec()).collect()
                })
                .ok()
        };
        let shapes: Vec<Vec<i64>> = run().unwrap_or_default();
        for (port, shape) in self.outputs.iter_mut().zip(shapes) {
            let dim = |(axis, &len): (usize, &i64)| match port.dims().get(axis) {
                Some(free @ Dim::Free(_)) if len == 1 => free.clone(),
                _ => Dim::Fixed(len as usize),
            };
            port.shape = Some(shape.iter().enumerate().map(dim).collect());
        }
    }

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
