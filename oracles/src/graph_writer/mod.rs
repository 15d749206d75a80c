//! Writing ONNX graphs. It needs no runtime, so exporters can use it without the `onnx` feature.

mod messages;

use messages::{Attribute, Entry, Graph, Model, Node, OperatorSet, Tensor, ValueInfo};
pub use messages::{Axis, Element};
use prost::Message;
use retort_envs::DType;

/// The key of a model's metadata under which it may carry the `[inputs]` of its own description.
pub const DESCRIPTION_KEY: &str = "retort.description";

/// A graph being written. Each method that adds a value returns its name.
pub struct GraphWriter {
    graph: Graph,
    /// The newest node, whose outputs can still be renamed.
    last: Option<Node>,
    names_made: usize,
}

impl From<DType> for Element {
    fn from(dtype: DType) -> Self {
        match dtype {
            DType::U8 => Self::Uint8,
            DType::I64 => Self::Int64,
            DType::F32 => Self::Float,
            DType::F64 => Self::Double,
        }
    }
}

impl GraphWriter {
    /// Starts a graph. Its name begins those of its values, which keeps them apart from another graph's.
    pub fn new(name: &str) -> Self {
        Self { graph: Graph { name: name.into(), ..Graph::default() }, last: None, names_made: 0 }
    }

    /// Adds an input. An axis of `None` is the batch.
    pub fn input(&mut self, name: &str, element: Element, shape: &[Option<usize>]) -> String {
        self.input_along(name, element, &Vec::from_iter(shape.iter().copied().map(Axis::from)))
    }

    /// Adds an input that may have several free axes.
    pub fn input_along(&mut self, name: &str, element: Element, shape: &[Axis]) -> String {
        self.graph.input.push(ValueInfo::new(name, element.into(), Some(shape)));
        name.into()
    }

    /// Adds a value to the outputs, under this name and cast to this type. An axis of `None` is the batch.
    pub fn output(&mut self, value: &str, name: &str, element: Element, shape: Option<&[Option<usize>]>) {
        self.cast(value, element);
        self.rename_last(&[name]);
        self.graph.output.push(ValueInfo::new(name, element.into(), shape));
    }

    /// Makes the result of the node just written an output of this name, without a cast.
    pub fn output_last(&mut self, name: &str, element: Element) {
        self.rename_last(&[name]);
        self.graph.output.push(ValueInfo::new(name, element.into(), None::<&[Axis]>));
    }

    /// Moves the newest output ahead of the others.
    pub fn put_last_output_first(&mut self) {
        let newest = self.graph.output.pop();
        self.graph.output.splice(..0, newest);
    }

    /// Adds a node with one output and integer attributes.
    pub fn node(&mut self, operator: &str, inputs: &[&str], attributes: &[(&str, i64)]) -> String {
        let output = self.fresh_name();
        self.settle_last();
        self.last = Some(Node {
            op_type: operator.into(),
            input: inputs.iter().copied().map(String::from).collect(),
            output: vec![output.clone()],
            attribute: attributes.iter().map(|&(name, value)| Attribute::integer(name, value)).collect(),
        });
        output
    }

    /// Gives the node just written an attribute that is a list.
    pub fn list_on_last(&mut self, name: &str, values: &[i64]) {
        self.last.iter_mut().for_each(|node| node.attribute.push(Attribute::integers(name, values)));
    }

    /// Names the outputs of the node just written.
    pub fn rename_last(&mut self, names: &[&str]) {
        if let Some(node) = &mut self.last {
            node.output = names.iter().copied().map(String::from).collect();
        }
    }

    /// Adds a `NodeProto` of another graph, as it is.
    pub fn copy_node(&mut self, node: &impl Message) {
        self.settle_last();
        self.graph.node.push(node.encode_to_vec());
    }

    fn settle_last(&mut self) {
        self.graph.node.extend(self.last.take().map(|node| node.encode_to_vec()));
    }

    /// Converts a value to an [`Element`], or to the type with this number in `onnx.proto`.
    pub fn cast(&mut self, value: &str, to: impl Into<i32>) -> String {
        self.node("Cast", &[value], &[("to", to.into().into())])
    }

    /// Reshapes a value. An axis of -1 takes what is left.
    pub fn reshape(&mut self, value: &str, shape: &[i64]) -> String {
        let shape = self.integers(&[shape.len()], shape.into());
        self.node("Reshape", &[value, &shape], &[])
    }

    /// `value[index]`.
    pub fn pick(&mut self, value: &str, index: i64) -> String {
        let index = self.integers(&[], vec![index]);
        self.node("Gather", &[value, &index], &[])
    }

    /// `rows[:, columns]`.
    pub fn columns(&mut self, rows: &str, columns: &[usize]) -> String {
        let columns = self.integers(&[columns.len()], columns.iter().map(|&at| at as i64).collect());
        self.node("Gather", &[rows, &columns], &[("axis", 1)])
    }

    /// Matrices side by side.
    pub fn join(&mut self, parts: &[String]) -> String {
        self.node("Concat", &parts.iter().map(String::as_str).collect::<Vec<_>>(), &[("axis", 1)])
    }

    /// Adds a `float32` constant.
    pub fn floats(&mut self, dims: &[usize], float_data: Vec<f32>) -> String {
        self.constant(dims, Element::Float, Tensor { float_data, ..Tensor::default() })
    }

    /// Adds a `float32` constant that [`stored_floats`] can find by its name.
    pub fn named_floats(&mut self, name: &str, dims: &[usize], values: Vec<f32>) -> String {
        self.floats(dims, values);
        self.graph.initializer.last_mut().into_iter().for_each(|tensor| tensor.name = name.into());
        name.into()
    }

    /// Adds a `float64` constant.
    pub fn doubles(&mut self, dims: &[usize], double_data: Vec<f64>) -> String {
        self.constant(dims, Element::Double, Tensor { double_data, ..Tensor::default() })
    }

    /// Adds an `int64` constant.
    pub fn integers(&mut self, dims: &[usize], int64_data: Vec<i64>) -> String {
        self.constant(dims, Element::Int64, Tensor { int64_data, ..Tensor::default() })
    }

    fn constant(&mut self, dims: &[usize], element: Element, tensor: Tensor) -> String {
        let (name, dims) = (self.fresh_name(), dims.iter().map(|&len| len as i64).collect());
        self.graph.initializer.push(Tensor { name: name.clone(), dims, data_type: element.into(), ..tensor });
        name
    }

    /// A name that it has not given out before.
    pub fn fresh_name(&mut self) -> String {
        self.names_made += 1;
        format!("{}:{}", self.graph.name, self.names_made)
    }

    /// The encoded `GraphProto`.
    pub fn into_graph(mut self) -> Vec<u8> {
        self.settle_last();
        self.graph.encode_to_vec()
    }

    /// The bytes of an `.onnx` file, in this version of the operator set, which is 18 at most.
    pub fn into_model(self, opset: i64, metadata: &[(&str, &str)]) -> Vec<u8> {
        let entry = |&(key, value): &(&str, &str)| Entry { key: key.into(), value: value.into() };
        let model = Model {
            ir_version: 8,
            producer_name: "retort".into(),
            graph: self.into_graph(),
            opset_import: vec![OperatorSet { version: opset }],
            metadata_props: metadata.iter().map(entry).collect(),
        };
        model.encode_to_vec()
    }
}

/// The name and the `float32` values of each constant in a model that a [`GraphWriter`] wrote.
pub fn stored_floats(model: &[u8]) -> Result<Vec<(String, Vec<f32>)>, prost::DecodeError> {
    let graph = Graph::decode(&Model::decode(model)?.graph[..])?;
    Ok(graph.initializer.into_iter().map(|tensor| (tensor.name, tensor.float_data)).collect())
}

/// The entry of a model's metadata under this key.
pub fn stored_metadata(model: &[u8], key: &str) -> Option<String> {
    let entries = Model::decode(model).ok()?.metadata_props;
    entries.into_iter().find(|entry| entry.key == key).map(|entry| entry.value)
}
