use std::fmt;

use retort_envs::DType;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::tensor_shape_proto::dimension::Value;
use tract_onnx::pb::{ValueInfoProto, type_proto};

/// The length of one axis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dim {
    Fixed(usize),
    /// Left to the caller, under this name.
    Free(String),
}

/// An input or output of a graph.
#[derive(Clone, Debug)]
pub struct Port {
    pub name: String,
    pub element: DataType,
    /// `None` if the file does not even give the rank.
    pub shape: Option<Vec<Dim>>,
}

impl Port {
    pub fn new(info: &ValueInfoProto) -> Self {
        let tensor = info.r#type.as_ref().and_then(|kind| kind.value.as_ref());
        let tensor = tensor.map(|type_proto::Value::TensorType(tensor)| tensor);
        let dim = |value: &Option<Value>| match value {
            Some(Value::DimValue(len)) if *len >= 0 => {
                Dim::Fixed(usize::try_from(*len).unwrap_or(usize::MAX))
            }
            Some(Value::DimParam(name)) => Dim::Free(name.clone()),
            _ => Dim::Free("?".into()),
        };
        Self {
            name: info.name.clone(),
            element: tensor.and_then(|tensor| tensor.elem_type.try_into().ok()).unwrap_or_default(),
            shape: tensor
                .and_then(|tensor| tensor.shape.as_ref())
                .map(|shape| shape.dim.iter().map(|axis| dim(&axis.value)).collect()),
        }
    }

    pub fn dims(&self) -> &[Dim] {
        self.shape.as_deref().unwrap_or_default()
    }

    /// The type in which it is fed. The graph is given a cast from that to any other.
    pub fn dtype(&self) -> Option<DType> {
        use DataType::*;
        match self.element {
            Uint8 | Bool => Some(DType::U8),
            Int8 | Int16 | Int32 | Int64 | Uint16 | Uint32 | Uint64 => Some(DType::I64),
            Float | Float16 | Bfloat16 => Some(DType::F32),
            Double => Some(DType::F64),
            _ => None,
        }
    }

    pub fn is_float(&self) -> bool {
        matches!(self.dtype(), Some(DType::F32 | DType::F64))
    }

    /// The axes that could hold the batch, in a model whose batch is free or fixed at `batch`.
    pub fn batch_axes(&self, batch: usize) -> Vec<usize> {
        let axes = |wanted: &dyn Fn(&Dim) -> bool| -> Vec<usize> {
            (0..self.dims().len()).filter(|&axis| wanted(&self.dims()[axis])).collect()
        };
        let free = axes(&|dim| matches!(dim, Dim::Free(_)));
        if free.is_empty() && batch > 1 { axes(&|dim| *dim == Dim::Fixed(batch)) } else { free }
    }

    /// Its shape with `rows` on the batch axis. Any other free axis is time, of which there is one step.
    pub fn shape_with(&self, batch_axis: Option<usize>, rows: usize) -> Vec<usize> {
        let len = |(axis, dim): (usize, &Dim)| match dim {
            _ if Some(axis) == batch_axis => rows,
            Dim::Fixed(len) => *len,
            Dim::Free(_) => 1,
        };
        self.dims().iter().enumerate().map(len).collect()
    }

    /// The shape of one episode's share, without axes of length 1.
    pub fn row_shape(&self, batch: usize) -> Vec<usize> {
        let mut shape = self.shape_with(self.batch_axes(batch).first().copied(), 1);
        shape.retain(|&len| len != 1);
        shape
    }

    /// The number of elements in one episode's share.
    pub fn width(&self, batch: usize) -> usize {
        self.row_shape(batch).into_iter().fold(1, usize::saturating_mul)
    }

    /// Its first axis that is not 1, if that is fixed.
    pub fn leading_len(&self) -> Option<usize> {
        match self.dims().iter().find(|dim| **dim != Dim::Fixed(1))? {
            Dim::Fixed(len) => Some(*len),
            Dim::Free(_) => None,
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = match self.element {
            DataType::Float => "float32".into(),
            DataType::Double => "float64".into(),
            other => other.as_str_name().to_lowercase(),
        };
        let dim = |dim: &Dim| match dim {
            Dim::Fixed(len) => len.to_string(),
            Dim::Free(name) => name.clone(),
        };
        match &self.shape {
            Some(dims) => write!(
                f,
                "`{}` {element} [{}]",
                self.name,
                dims.iter().map(dim).collect::<Vec<_>>().join(", ")
            ),
            None => write!(f, "`{}` {element} of unknown shape", self.name),
        }
    }
}
