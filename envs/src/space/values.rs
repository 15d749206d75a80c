use super::{BoxSpace, DType, Discrete, ViewSpace};

/// The values that one field of an observation can take.
#[derive(Clone, Debug, PartialEq)]
pub enum Space {
    /// An array of numbers.
    Box(BoxSpace),
    /// One of several categories, stored as its index.
    Discrete(Discrete),
    /// One of several sentences, such as a mission. It is stored as its index; Gymnasium gives the string.
    Text(Discrete),
    /// The cells of a grid as the agent sees them.
    View(ViewSpace),
}

impl Space {
    /// The type of the stored elements.
    pub fn dtype(&self) -> DType {
        match self {
            Self::Box(space) => space.dtype,
            Self::Discrete(_) | Self::Text(_) => DType::I64,
            Self::View(_) => DType::U8,
        }
    }

    /// The shape of the stored array, empty for a single value.
    pub fn shape(&self) -> Vec<usize> {
        match self {
            Self::Box(space) => space.shape.clone(),
            Self::Discrete(_) | Self::Text(_) => Vec::new(),
            Self::View(view) => vec![view.size, view.size, view.channels.len()],
        }
    }
}

impl From<BoxSpace> for Space {
    fn from(space: BoxSpace) -> Self {
        Self::Box(space)
    }
}

impl From<Discrete> for Space {
    fn from(space: Discrete) -> Self {
        Self::Discrete(space)
    }
}
