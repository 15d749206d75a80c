//! The fields of `onnx.proto` that are written, under its numbers.

use prost::{Enumeration, Message};

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
#[repr(i32)]
pub enum Element {
    /// `float32`
    Float = 1,
    /// `uint8`
    Uint8 = 2,
    /// `int32`
    Int32 = 6,
    /// `int64`
    Int64 = 7,
    /// `float64`
    Double = 11,
}

#[derive(Message)]
pub struct Model {
    #[prost(int64, tag = "1")]
    pub ir_version: i64,
    #[prost(string, tag = "2")]
    pub producer_name: String,
    /// An encoded [`Graph`].
    #[prost(bytes = "vec", tag = "7")]
    pub graph: Vec<u8>,
    #[prost(message, repeated, tag = "8")]
    pub opset_import: Vec<OperatorSet>,
    #[prost(message, repeated, tag = "14")]
    pub metadata_props: Vec<Entry>,
}

/// Without a domain, it is ONNX's own.
#[derive(Message)]
pub struct OperatorSet {
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Message)]
pub struct Entry {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub struct Graph {
    /// Each is an encoded node, so that one copied from a file keeps the fields that [`Node`] lacks.
    #[prost(bytes = "vec", repeated, tag = "1")]
    pub node: Vec<Vec<u8>>,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(message, repeated, tag = "5")]
    pub initializer: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub input: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    pub output: Vec<ValueInfo>,
}

#[derive(Message)]
pub struct Node {
    #[prost(string, repeated, tag = "1")]
    pub input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub output: Vec<String>,
    #[prost(string, tag = "4")]
    pub op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub attribute: Vec<Attribute>,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(int64, optional, tag = "3")]
    pub i: Option<i64>,
    #[prost(int64, repeated, tag = "8")]
    pub ints: Vec<i64>,
    #[prost(int32, tag = "20")]
    pub kind: i32,
}

impl Attribute {
    pub fn integer(name: &str, value: i64) -> Self {
        const INT: i32 = 2;
        Self { name: name.into(), i: Some(value), ints: Vec::new(), kind: INT }
    }

    pub fn integers(name: &str, values: &[i64]) -> Self {
        const INTS: i32 = 7;
        Self { name: name.into(), i: None, ints: values.into(), kind: INTS }
    }
}

#[derive(Message)]
pub struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    pub dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    pub data_type: i32,
    #[prost(float, repeated, tag = "4")]
    pub float_data: Vec<f32>,
    #[prost(int64, repeated, tag = "7")]
    pub int64_data: Vec<i64>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(double, repeated, tag = "10")]
    pub double_data: Vec<f64>,
}

#[derive(Message)]
pub struct ValueInfo {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, optional, tag = "2")]
    kind: Option<Type>,
}

/// The length of one axis of an input or an output.
#[derive(Clone, Copy, Debug)]
pub enum Axis {
    /// Always this long.
    Fixed(usize),
    /// As long as every other axis of this name.
    Free(&'static str),
}

impl From<Option<usize>> for Axis {
    /// `None` is the batch.
    fn from(len: Option<usize>) -> Self {
        len.map_or(Self::Free("N"), Self::Fixed)
    }
}

impl ValueInfo {
    pub fn new(name: &str, elem_type: i32, shape: Option<&[impl Into<Axis> + Copy]>) -> Self {
        let dimension = |axis| match axis {
            Axis::Fixed(len) => Dimension { dim_value: Some(len as i64), dim_param: None },
            Axis::Free(name) => Dimension { dim_value: None, dim_param: Some(name.into()) },
        };
        let shape =
            shape.map(|shape| Shape { dim: shape.iter().map(|&axis| dimension(axis.into())).collect() });
        Self { name: name.into(), kind: Some(Type { tensor_type: Some(TensorType { elem_type, shape }) }) }
    }
}

#[derive(Message)]
struct Type {
    #[prost(message, optional, tag = "1")]
    tensor_type: Option<TensorType>,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    elem_type: i32,
    #[prost(message, optional, tag = "2")]
    shape: Option<Shape>,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    dim: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, optional, tag = "1")]
    dim_value: Option<i64>,
    #[prost(string, optional, tag = "2")]
    dim_param: Option<String>,
}
