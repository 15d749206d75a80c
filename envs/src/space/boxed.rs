use super::DType;

/// An array of numbers: Gymnasium's `Box`.
#[derive(Clone, Debug, PartialEq)]
pub struct BoxSpace {
    /// The type of the elements.
    pub dtype: DType,
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// The lowest and highest value of each element, or empty if they are unbounded.
    pub bounds: Vec<(f64, f64)>,
    /// A name for each element, or empty if they have none.
    pub names: Vec<String>,
}

impl BoxSpace {
    /// An unbounded array with unnamed elements.
    pub fn new(dtype: DType, shape: &[usize]) -> Self {
        Self { dtype, shape: shape.to_vec(), bounds: Vec::new(), names: Vec::new() }
    }

    /// An unbounded `f32` vector with one component for each name.
    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        Self { dtype: DType::F32, shape: vec![names.len()], bounds: Vec::new(), names }
    }
}
