use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::Space;
use crate::EnvError;

/// The named fields of an observation, and where each lies in its bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct ObservationSpace {
    fields: Arc<[Field]>,
    is_dict: bool,
    words: usize,
}

/// One entry of an [`ObservationSpace`].
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    name: String,
    space: Space,
    bytes: Range<usize>,
}

impl ObservationSpace {
    /// The name of the only field of an observation that is not a dictionary.
    pub const SINGLE: &str = "obs";

    /// The most bytes that one observation may take.
    pub const MAX_BYTES: usize = 1 << 24;

    /// An observation that is one array or one value.
    pub fn single(space: impl Into<Space>) -> Result<Self, EnvError> {
        Ok(Self { is_dict: false, ..Self::dict([(Self::SINGLE, space.into())])? })
    }

    /// An observation with named fields: Gymnasium's `Dict`.
    pub fn dict(entries: impl IntoIterator<Item = (impl Into<String>, Space)>) -> Result<Self, EnvError> {
        let mut fields: Vec<Field> = Vec::new();
        let mut start = 0;
        for (name, space) in entries {
            let name = name.into();
            let invalid = |fault: &str| EnvError::InvalidSpace(format!("field `{name}` {fault}"));
            if fields.iter().any(|field| field.name == name) {
                return Err(invalid("appears twice"));
            }
            let end = start + byte_length(&space).map_err(invalid)?;
            if end > Self::MAX_BYTES {
                return Err(invalid("takes the observation past 16 MiB"));
            }
            fields.push(Field { name, space, bytes: start..end });
            // Every field starts on a word, so that it can be viewed as its own type.
            start = end.next_multiple_of(8);
        }
        if fields.is_empty() {
            return Err(EnvError::InvalidSpace("an observation needs at least one field".into()));
        }
        Ok(Self { fields: fields.into(), is_dict: true, words: start / 8 })
    }

    /// The fields, in order.
    #[inline]
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Whether Gymnasium would give a dictionary.
    pub fn is_dict(&self) -> bool {
        self.is_dict
    }

    /// The 64-bit words that one observation takes.
    #[inline]
    pub fn words(&self) -> usize {
        self.words
    }

    /// Finds a named component, or a field that holds one value, as a field and an index into it.
    pub(crate) fn entry(&self, name: &str) -> Result<(&Field, usize), EnvError> {
        let found = self.fields.iter().find_map(|field| match &field.space {
            _ if field.name == name && field.elements() == 1 => Some((field, 0)),
            Space::Box(space) => Some((field, space.names.iter().position(|own| own == name)?)),
            _ => None,
        });
        found.ok_or_else(|| self.missing(format!("value named `{name}`")))
    }

    pub(crate) fn missing(&self, wanted: String) -> EnvError {
        EnvError::NoSuchEntry { wanted, space: self.to_string() }
    }
}

fn byte_length(space: &Space) -> Result<usize, &'static str> {
    let elements =
        space.shape().into_iter().fold(1, usize::saturating_mul).min(ObservationSpace::MAX_BYTES + 1);
    let fits = |given: usize| given == 0 || given == elements;
    match space {
        Space::Box(_) if elements == 0 => Err("has no elements"),
        Space::Box(space) if !fits(space.names.len()) => Err("needs one name for each element"),
        Space::Box(space) if !fits(space.bounds.len()) => Err("needs one pair of bounds for each element"),
        Space::Discrete(values) | Space::Text(values) if values.count() == 0 => Err("has no values"),
        Space::View(view) if !view.is_valid() => Err("needs a channel and an odd size from 3 to 31"),
        _ => Ok(elements * space.dtype().size()),
    }
}

impl Field {
    /// Its key in the observation.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values that it can take.
    #[inline]
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// Where it lies in an observation's bytes. The start is a multiple of 8.
    #[inline]
    pub fn bytes(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// The number of elements in it.
    pub fn elements(&self) -> usize {
        self.bytes.len() / self.space.dtype().size()
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {:?}", self.name, self.space.dtype(), self.space.shape())?;
        match &self.space {
            Space::Box(space) if !space.names.is_empty() => write!(f, " ({})", space.names.join(", ")),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for ObservationSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fields.iter().map(Field::to_string).collect::<Vec<_>>().join(", "))
    }
}
