//! Observations as rows of words, which copy, hash and compare without knowing their space.

use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::ArrayViewD;

use crate::{DType, Element, EnvError, Field, ObservationSpace, Space};

/// One observation, borrowed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation<'a> {
    space: &'a ObservationSpace,
    words: &'a [u64],
}

impl<'a> Observation<'a> {
    /// Reads a caller's buffer. `None` unless it has [`ObservationSpace::words`] words.
    #[inline]
    pub fn new(space: &'a ObservationSpace, words: &'a [u64]) -> Option<Self> {
        (words.len() == space.words()).then_some(Self { space, words })
    }

    /// Its space.
    #[inline]
    pub fn space(&self) -> &'a ObservationSpace {
        self.space
    }

    /// The whole row.
    #[inline]
    pub fn words(&self) -> &'a [u64] {
        self.words
    }

    /// The bytes of one of its space's fields.
    #[inline]
    pub fn bytes(&self, field: &Field) -> &'a [u8] {
        &cast_slice(self.words)[field.bytes()]
    }

    /// Element `index` of one of its space's fields, whatever its type.
    #[inline]
    pub fn element(&self, field: &Field, index: usize) -> f64 {
        let bytes = self.bytes(field);
        match field.space().dtype() {
            DType::U8 => f64::from(bytes[index]),
            DType::I64 => cast_slice::<u8, i64>(bytes)[index] as f64,
            DType::F32 => f64::from(cast_slice::<u8, f32>(bytes)[index]),
            DType::F64 => cast_slice::<u8, f64>(bytes)[index],
        }
    }

    /// The field of this name as an array.
    pub fn array<T: Element>(&self, name: &str) -> Result<ArrayViewD<'a, T>, EnvError> {
        let field = typed_field::<T>(self.space, name)?;
        ArrayViewD::from_shape(field.space().shape(), cast_slice(self.bytes(field)))
            .map_err(|error| EnvError::InvalidSpace(error.to_string()))
    }

    /// The named component, or the field of this name if it holds one value.
    pub fn number(&self, name: &str) -> Result<f64, EnvError> {
        let (field, index) = self.space.entry(name)?;
        Ok(self.element(field, index))
    }

    /// The label of a discrete field's value, or the sentence in a text field.
    pub fn label(&self, name: &str) -> Result<&'a str, EnvError> {
        let label = self.space.field(name).and_then(|field| match field.space() {
            Space::Discrete(values) | Space::Text(values) => {
                values.labels().get(self.element(field, 0) as usize)
            }
            _ => None,
        });
        label.map(String::as_str).ok_or_else(|| self.space.missing(format!("label for `{name}`")))
    }
}

fn typed_field<'a, T: Element>(space: &'a ObservationSpace, name: &str) -> Result<&'a Field, EnvError> {
    let field = space.field(name).filter(|field| field.space().dtype() == T::DTYPE);
    field.ok_or_else(|| space.missing(format!("{} field named `{name}`", T::DTYPE)))
}

/// A place to write one observation.
#[derive(Debug)]
pub struct ObservationMut<'a> {
    space: &'a ObservationSpace,
    words: &'a mut [u64],
}

impl<'a> ObservationMut<'a> {
    /// Writes into a caller's buffer. `None` unless it has [`ObservationSpace::words`] words.
    #[inline]
    pub fn new(space: &'a ObservationSpace, words: &'a mut [u64]) -> Option<Self> {
        (words.len() == space.words()).then_some(Self { space, words })
    }

    /// For a row that was cut to length.
    #[inline]
    pub(crate) fn from_row(space: &'a ObservationSpace, words: &'a mut [u64]) -> Self {
        Self { space, words }
    }

    /// The whole row, laid out as [`Field::bytes`] says. The bytes between fields must stay zero.
    #[inline]
    pub fn words(&mut self) -> &mut [u64] {
        self.words
    }

    /// The elements of the field of this name, in row-major order.
    pub fn values<T: Element>(&mut self, name: &str) -> Result<&mut [T], EnvError> {
        let field = typed_field::<T>(self.space, name)?;
        Ok(cast_slice_mut(&mut cast_slice_mut::<u64, u8>(self.words)[field.bytes()]))
    }

    /// Sets the named component, or the field of this name if it holds one value.
    pub fn set(&mut self, name: &str, value: impl Into<f64>) -> Result<(), EnvError> {
        let (field, index) = self.space.entry(name)?;
        self.set_element(field, index, value.into());
        Ok(())
    }

    /// Sets element `index` of one of its space's fields, whatever its type. Like a slice, it panics past the end.
    pub fn set_element(&mut self, field: &Field, index: usize, value: f64) {
        let bytes = &mut cast_slice_mut::<u64, u8>(self.words)[field.bytes()];
        match field.space().dtype() {
            DType::U8 => bytes[index] = value as u8,
            DType::I64 => cast_slice_mut::<u8, i64>(bytes)[index] = value as i64,
            DType::F32 => cast_slice_mut::<u8, f32>(bytes)[index] = value as f32,
            DType::F64 => cast_slice_mut::<u8, f64>(bytes)[index] = value,
        }
    }
}

/// Observations of one space, stored end to end: a batch, or the course of an episode.
#[derive(Clone, Debug, PartialEq)]
pub struct Observations {
    space: ObservationSpace,
    words: Vec<u64>,
}

impl Observations {
    /// An empty list.
    pub fn new(space: &ObservationSpace) -> Self {
        Self { space: space.clone(), words: Vec::new() }
    }

    /// The space of every observation in it.
    pub fn space(&self) -> &ObservationSpace {
        &self.space
    }

    /// The number of observations.
    #[inline]
    pub fn len(&self) -> usize {
        self.words.len() / self.space.words()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Drops observations from the end, or adds zeroed ones, to leave `len`.
    pub fn resize(&mut self, len: usize) {
        self.words.resize(len * self.space.words(), 0);
    }

    /// Adds a zeroed observation at the end, to be written.
    #[inline]
    pub fn push_blank(&mut self) -> ObservationMut<'_> {
        let start = self.words.len();
        self.words.resize(start + self.space.words(), 0);
        ObservationMut { space: &self.space, words: &mut self.words[start..] }
    }

    /// Adds a copy of an observation of the same space at the end.
    #[inline]
    pub fn push(&mut self, observation: Observation<'_>) {
        self.words.extend_from_slice(observation.words);
    }

    /// The observation at `index`. Like a slice, it panics past the end.
    #[inline]
    pub fn at(&self, index: usize) -> Observation<'_> {
        let width = self.space.words();
        Observation { space: &self.space, words: &self.words[index * width..][..width] }
    }

    /// The observation at `index`, to be written. Like a slice, it panics past the end.
    #[inline]
    pub fn at_mut(&mut self, index: usize) -> ObservationMut<'_> {
        let width = self.space.words();
        ObservationMut { space: &self.space, words: &mut self.words[index * width..][..width] }
    }

    /// Every row, end to end, as a [`VectorEnv`](crate::VectorEnv) writes them.
    pub fn as_words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    /// The observations, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Observation<'_>> {
        self.words.chunks_exact(self.space.words()).map(|words| Observation { space: &self.space, words })
    }
}
