//! An ONNX file as a graph that can be inspected and cut down.

mod embedded;
mod port;
mod specialise;
mod weights;

use std::collections::HashSet;
use std::path::Path;

pub(super) use embedded::{Lookup, Tuning};
pub(super) use port::{Dim, Port};
use prost::Message;
pub(super) use specialise::Specialised;
use tract_onnx::pb::{GraphProto, ModelProto, NodeProto, TensorProto};
pub(super) use weights::MAX_MODEL_BYTES;

use super::tensor::MAX_ELEMENTS;
use crate::graph_writer::DESCRIPTION_KEY;

/// Operators that change where numbers are, or their type, and nothing else.
const MOVING: [&str; 7] = ["Cast", "Transpose", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Identity"];

/// A model whose weights are all in memory and whose nodes are in order.
pub(super) struct Graph {
    /// The model, without its graph.
    header: ModelProto,
    body: GraphProto,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub weight_bytes: u64,
}

/// What must be run to get some outputs.
pub(super) struct Needs<'a> {
    pub nodes: Vec<&'a NodeProto>,
    pub values: HashSet<&'a str>,
}

impl Needs<'_> {
    /// The first of its operators that is one of these.
    pub fn operator_among(&self, operators: &[&str]) -> Option<&str> {
        self.nodes.iter().map(|node| node.op_type.as_str()).find(|operator| operators.contains(operator))
    }
}

impl Graph {
    /// Reads a model, and any weights that it keeps in `folder`.
    pub fn decode(bytes: &[u8], folder: &Path) -> Result<Self, String> {
        if bytes.is_empty() {
            return Err("the file is empty".into());
        }
        let damaged = |cause: String| match bytes {
            [b'P', b'K', 3, 4, ..] => {
                "it is a zip archive, such as a checkpoint: export the agent to ONNX".into()
            }
            _ if bytes.starts_with(b"version https://git-lfs") => {
                "it is a Git LFS pointer: run `git lfs pull`".into()
            }
            _ => format!("it is truncated or not an ONNX model ({cause})"),
        };
        let mut header = ModelProto::decode(bytes).map_err(|error| damaged(error.to_string()))?;
        let mut body = header.graph.take().ok_or_else(|| damaged("it has no graph".into()))?;
        if header.opset_import.is_empty() {
            return Err(damaged("it names no operator set".into()));
        }
        let mut weight_bytes = 0;
        weights::gather(&mut body, folder, &mut weight_bytes)?;
        // Older exporters list the weights among the inputs, which versions from 4 on need not do.
        header.ir_version = header.ir_version.max(4);
        let is_weight = |port: &Port| body.initializer.iter().any(|weight| weight.name == port.name);
        let inputs = body.input.iter().map(Port::new).filter(|port| !is_weight(port)).collect();
        let outputs = body.output.iter().map(Port::new).collect();
        let mut graph = Self { header, body, inputs, outputs, weight_bytes };
        graph.put_in_order()?;
        graph.inputs.iter().try_for_each(check_size)?;
        Ok(graph)
    }

    /// The description that the model carries, if any.
    pub fn own_description(&self) -> Option<&str> {
        let entry = self.header.metadata_props.iter().find(|entry| entry.key == DESCRIPTION_KEY)?;
        Some(&entry.value)
    }

    /// Sorts the nodes so that each follows those it reads, and checks that every value has a source.
    fn put_in_order(&mut self) -> Result<(), String> {
        let body = &mut self.body;
        let sparse = body.sparse_initializer.iter().filter_map(|weight| weight.values.as_ref());
        let weights = body.initializer.iter().chain(sparse).map(|weight| weight.name.clone());
        let mut known: HashSet<String> =
            weights.chain(self.inputs.iter().map(|port| port.name.clone())).collect();
        let mut waiting = std::mem::take(&mut body.node);
        loop {
            let placed = body.node.len();
            body.node.extend(waiting.extract_if(.., |node| {
                let is_ready = reads(node).iter().all(|name| known.contains(*name));
                known.extend(node.output.iter().filter(|_| is_ready).cloned());
                is_ready
            }));
            if body.node.len() == placed {
                break;
            }
        }
        let mut wanted =
            waiting.iter().flat_map(reads).chain(self.outputs.iter().map(|port| port.name.as_str()));
        match wanted.find(|name| !known.contains(*name)) {
            Some(name) => Err(format!("its graph is damaged: nothing computes `{name}`")),
            None => Ok(()),
        }
    }

    pub fn needs<'a>(&'a self, outputs: impl IntoIterator<Item = &'a Port>) -> Needs<'a> {
        let mut values: HashSet<&str> = outputs.into_iter().map(|port| port.name.as_str()).collect();
        let mut nodes = Vec::new();
        for node in self.body.node.iter().rev() {
            if node.output.iter().any(|name| values.contains(name.as_str())) {
                values.extend(reads(node));
                nodes.push(node);
            }
        }
        nodes.reverse();
        Needs { nodes, values }
    }

    /// The constants that `operator` combines with an input before any layer has seen it.
    pub fn constants_applied(&self, input: &Port, operator: &str) -> Vec<Vec<f32>> {
        let prepares =
            |operator: &str| MOVING.contains(&operator) || ["Sub", "Div", "Mul"].contains(&operator);
        let mut prepared = HashSet::from([&input.name]);
        let mut constants = Vec::new();
        for node in self.body.node.iter().filter(|node| prepares(&node.op_type)) {
            if node.input.first().is_some_and(|name| prepared.contains(name)) {
                prepared.extend(&node.output);
                let operand = node.input.get(1).filter(|_| node.op_type == operator);
                constants.extend(
                    operand.and_then(|name| self.constant(name)).map(|it| weights::floats(it).collect()),
                );
            }
        }
        constants
    }

    /// The values that continue an input, which is only moved, gated or added to, as a cell's memory is.
    pub fn continuations<'a>(&'a self, input: &'a Port) -> HashSet<&'a String> {
        let mut values = HashSet::from([&input.name]);
        for node in &self.body.node {
            let operator = node.op_type.as_str();
            let is_fed = |slot: usize| node.input.get(slot).is_some_and(|name| values.contains(name));
            let outputs = match operator {
                "LSTM" if is_fed(6) => node.output.get(2..),
                "LSTM" | "GRU" | "RNN" if is_fed(5) => node.output.get(1..2),
                "Add" | "Mul" | "Where" | "Concat" if (0..node.input.len()).any(is_fed) => {
                    node.output.get(..)
                }
                "Slice" | "Split" | "Gather" if is_fed(0) => node.output.get(..),
                _ if MOVING.contains(&operator) && is_fed(0) => node.output.get(..),
                _ => None,
            };
            values.extend(outputs.unwrap_or_default().iter().filter(|name| !name.is_empty()));
        }
        values
    }

    fn constant(&self, name: &str) -> Option<&TensorProto> {
        self.body.initializer.iter().find(|weight| weight.name == name).or_else(|| {
            let is_source = |node: &&NodeProto| node.op_type == "Constant" && node.output == [name];
            self.body.node.iter().find(is_source)?.attribute.first()?.t.as_ref()
        })
    }
}

/// Refuses an input too large to allocate.
pub(super) fn check_size(port: &Port) -> Result<(), String> {
    let lens = port.shape_with(None, 1);
    if lens.iter().fold(1, |total: usize, &len| total.saturating_mul(len.max(1))) > MAX_ELEMENTS {
        return Err(format!("input {port} has more than {MAX_ELEMENTS} elements"));
    }
    Ok(())
}

/// The values that a node reads, including those that its branches and loop bodies take from outside.
fn reads(node: &NodeProto) -> Vec<&str> {
    let mut names: Vec<&str> =
        node.input.iter().map(String::as_str).filter(|name| !name.is_empty()).collect();
    for inner in node.attribute.iter().flat_map(|attribute| attribute.g.iter().chain(&attribute.graphs)) {
        let own: HashSet<&str> = (inner.input.iter().map(|input| &input.name))
            .chain(inner.initializer.iter().map(|weight| &weight.name))
            .chain(inner.node.iter().flat_map(|node| &node.output))
            .map(String::as_str)
            .collect();
        let read =
            inner.node.iter().flat_map(reads).chain(inner.output.iter().map(|output| output.name.as_str()));
        names.extend(read.filter(|name| !own.contains(name)));
    }
    names
}
