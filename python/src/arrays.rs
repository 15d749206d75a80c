//! Observations, between the library's rows and Gymnasium's arrays, numbers and strings.

use bytemuck::{cast_slice, cast_slice_mut};
use numpy::ndarray::ArrayD;
use numpy::{IntoPyArray, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple};
use retort_rl::envs::{DType, Element, Field, Observation, ObservationSpace, Observations, Space};

use crate::error::refusal;

/// Makes Python's form of observations. It keeps the strings, which would cost more than a step to make.
pub struct Unpacker {
    space: ObservationSpace,
    /// Each field's key, and its sentences if it is text.
    strings: Vec<(Py<PyString>, Vec<Py<PyString>>)>,
}

impl Unpacker {
    pub fn new(py: Python<'_>, space: &ObservationSpace) -> Self {
        let string = |text: &str| PyString::intern(py, text).unbind();
        let strings = space.fields().iter().map(|field| {
            let sentences = if let Space::Text(values) = field.space() { values.labels() } else { &[] };
            (string(field.name()), sentences.iter().map(|sentence| string(sentence)).collect())
        });
        Self { space: space.clone(), strings: strings.collect() }
    }

    /// One observation.
    pub fn one<'py>(&self, py: Python<'py>, seen: Observation<'_>) -> PyResult<Bound<'py, PyAny>> {
        self.assemble(py, |field, sentences| match field.space() {
            Space::Discrete(_) => Ok((seen.element(field, 0) as i64).into_pyobject(py)?.into_any()),
            Space::Text(_) => Ok(sentence(sentences, field, seen)?.bind(py).clone().into_any()),
            space => array(py, field, space.shape(), [seen].into_iter()),
        })
    }

    /// A batch, as a vector environment gives it: arrays with a first axis, and tuples of strings.
    pub fn many<'py>(
        &self,
        py: Python<'py>,
        batch: &Observations,
        count: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let rows = || batch.iter().take(count);
        self.assemble(py, |field, sentences| match field.space() {
            Space::Text(_) => {
                let said =
                    rows().map(|seen| sentence(sentences, field, seen)).collect::<PyResult<Vec<_>>>()?;
                Ok(PyTuple::new(py, said)?.into_any())
            }
            space => array(py, field, [vec![count], space.shape()].concat(), rows()),
        })
    }

    fn assemble<'py>(
        &self,
        py: Python<'py>,
        value: impl Fn(&Field, &[Py<PyString>]) -> PyResult<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if !self.space.is_dict() {
            return value(&self.space.fields()[0], &self.strings[0].1);
        }
        let dict = PyDict::new(py);
        for (field, (key, sentences)) in self.space.fields().iter().zip(&self.strings) {
            dict.set_item(key, value(field, sentences)?)?;
        }
        Ok(dict.into_any())
    }
}

#[inline]
fn sentence<'a>(
    sentences: &'a [Py<PyString>],
    field: &Field,
    seen: Observation<'_>,
) -> PyResult<&'a Py<PyString>> {
    let index = seen.words()[field.bytes().start / 8];
    sentences
        .get(index as usize)
        .ok_or_else(|| refusal(format!("`{}` has no sentence {index}", field.name())))
}

fn array<'py, 'a>(
    py: Python<'py>,
    field: &Field,
    shape: Vec<usize>,
    rows: impl Iterator<Item = Observation<'a>>,
) -> PyResult<Bound<'py, PyAny>> {
    fn typed<'py, 'a, T: Element + numpy::Element>(
        py: Python<'py>,
        shape: Vec<usize>,
        rows: impl Iterator<Item = &'a [u8]>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut values = Vec::<T>::with_capacity(shape.iter().product());
        rows.for_each(|bytes| values.extend_from_slice(cast_slice(bytes)));
        Ok(ArrayD::from_shape_vec(shape, values).map_err(refusal)?.into_pyarray(py).into_any())
    }
    let rows = rows.map(|seen| seen.bytes(field));
    match field.space().dtype() {
        DType::U8 => typed::<u8>(py, shape, rows),
        DType::I64 => typed::<i64>(py, shape, rows),
        DType::F32 => typed::<f32>(py, shape, rows),
        DType::F64 => typed::<f64>(py, shape, rows),
    }
}

/// The words of one observation whose fields have exactly their space's types and shapes. `None` for any other.
pub fn pack_exact(space: &ObservationSpace, observation: &Bound<'_, PyAny>) -> Option<Vec<u64>> {
    fn copy<T: Element + numpy::Element>(
        value: &Bound<'_, PyAny>,
        field: &Field,
        out: &mut [u8],
    ) -> Option<()> {
        let array: PyReadonlyArrayDyn<'_, T> = value.extract().ok()?;
        let array = array.as_array();
        let values = array.as_slice().filter(|_| array.shape() == field.space().shape())?;
        out.copy_from_slice(cast_slice(values));
        Some(())
    }
    let (mut words, dict) = (vec![0; space.words()], observation.cast::<PyDict>().ok());
    for field in space.fields() {
        let value = dict.map_or(Some(observation.clone()), |dict| dict.get_item(field.name()).ok()?)?;
        let out = &mut cast_slice_mut::<u64, u8>(&mut words)[field.bytes()];
        match (field.space(), field.space().dtype()) {
            (Space::Discrete(values), _) => {
                let index = value.extract::<u64>().ok().filter(|&index| index < values.count() as u64)?;
                out.copy_from_slice(&index.to_ne_bytes());
            }
            (Space::Text(sentences), _) => {
                let said = value.cast::<PyString>().ok()?.to_str().ok()?;
                let index = sentences.labels().iter().position(|sentence| sentence == said)?;
                out.copy_from_slice(&(index as u64).to_ne_bytes());
            }
            (_, DType::U8) => copy::<u8>(&value, field, out)?,
            (_, DType::I64) => copy::<i64>(&value, field, out)?,
            (_, DType::F32) => copy::<f32>(&value, field, out)?,
            (_, DType::F64) => copy::<f64>(&value, field, out)?,
        }
    }
    Some(words)
}

/// Fills every row of `batch` from each field's bytes, which hold that field of all the rows.
pub fn pack(fields: &[Bound<'_, PyBytes>], batch: &mut Observations) -> PyResult<()> {
    let (space, count) = (batch.space().clone(), batch.len());
    let rows: &mut [u8] = cast_slice_mut(batch.as_words_mut());
    for (index, field) in space.fields().iter().enumerate() {
        let given = fields
            .get(index)
            .map(PyBytesMethods::as_bytes)
            .filter(|given| given.len() == count * field.bytes().len());
        let given = given
            .ok_or_else(|| refusal(format!("an observation does not fit its space, which has {field}")))?;
        for (row, bytes) in
            rows.chunks_exact_mut(space.words() * 8).zip(given.chunks_exact(field.bytes().len()))
        {
            row[field.bytes()].copy_from_slice(bytes);
            if let Space::Discrete(values) | Space::Text(values) = field.space() {
                let value: i64 = bytemuck::pod_read_unaligned(bytes);
                if !(0..values.count() as i64).contains(&value) {
                    return Err(refusal(format!(
                        "`{}` is {value}, which its space does not hold",
                        field.name()
                    )));
                }
            }
        }
    }
    Ok(())
}
