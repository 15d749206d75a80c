//! Reading HDF5 arrays without loss. Sizes are checked before anything is read.

use bytemuck::cast_slice;
use hdf5_pure::{DType as Stored, Group, VlenStringReadOptions};
use retort_envs::DType;

use super::refusal;
use crate::dataset::{Dataset, DatasetError};

pub struct Array<'a> {
    path: &'a str,
    data: hdf5_pure::Dataset,
    shape: Vec<u64>,
}

fn unreadable(path: &str) -> impl Fn(hdf5_pure::Error) -> DatasetError {
    move |error| refusal(format!("cannot read `{path}`: {error}"))
}

pub fn open<'a>(episode: &Group, path: &'a str) -> Result<Array<'a>, DatasetError> {
    let data = episode.dataset(path).map_err(unreadable(path))?;
    let (shape, size) =
        (data.shape().map_err(unreadable(path))?, data.element_size().map_err(unreadable(path))?);
    match shape.iter().copied().fold(size, u64::saturating_mul) <= Dataset::MAX_EPISODE_BYTES as u64 {
        true => Ok(Array { path, data, shape }),
        false => {
            Err(refusal(format!("`{path}` has the shape {shape:?}, and an episode may take at most 1 GiB")))
        }
    }
}

impl Array<'_> {
    pub fn rows(&self) -> usize {
        self.shape.first().map_or(0, |&rows| rows as usize)
    }

    pub fn row_shape(&self) -> Vec<usize> {
        self.shape.iter().skip(1).map(|&axis| axis as usize).collect()
    }

    /// Requires this many rows of this many elements.
    pub fn sized(self, rows: usize, elements: usize) -> Result<Self, DatasetError> {
        match (self.rows(), self.row_shape().into_iter().fold(1, usize::saturating_mul)) == (rows, elements) {
            true => Ok(self),
            false => Err(refusal(format!(
                "`{}` has the shape {:?}, and needs {rows} rows of {elements}",
                self.path, self.shape
            ))),
        }
    }

    /// The type that holds its values exactly. Booleans are stored as an enumeration.
    pub fn dtype(&self) -> Result<DType, DatasetError> {
        match self.data.dtype().map_err(unreadable(self.path))? {
            Stored::U8 => Ok(DType::U8),
            Stored::Enum(names) if names.len() == 2 => Ok(DType::U8),
            Stored::I8 | Stored::I16 | Stored::I32 | Stored::I64 | Stored::U16 | Stored::U32 => {
                Ok(DType::I64)
            }
            Stored::F32 => Ok(DType::F32),
            Stored::F64 => Ok(DType::F64),
            other => Err(refusal(format!("`{}` has the type {other}, which Retort cannot hold", self.path))),
        }
    }

    /// Its elements as the bytes of this type, which must hold them exactly.
    pub fn bytes(&self, dtype: DType) -> Result<Vec<u8>, DatasetError> {
        let own = self.dtype()?;
        if own != dtype && !matches!((own, dtype), (DType::U8, DType::I64) | (_, DType::F64)) {
            return Err(refusal(format!("`{}` has the type {own}, not {dtype}", self.path)));
        }
        let bytes = match dtype {
            DType::U8 => self.data.read_u8(),
            DType::I64 => self.data.read_i64().map(|values| cast_slice(&values).to_vec()),
            DType::F32 => self.data.read_f32().map(|values| cast_slice(&values).to_vec()),
            DType::F64 => self.data.read_f64().map(|values| cast_slice(&values).to_vec()),
        };
        bytes.map_err(unreadable(self.path))
    }

    pub fn values<T: retort_envs::Element>(&self) -> Result<Vec<T>, DatasetError> {
        Ok(self.bytes(T::DTYPE)?.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }

    /// Negative numbers become too large for any space.
    pub fn indices(&self) -> Result<Vec<usize>, DatasetError> {
        Ok(self.values::<i64>()?.into_iter().map(|index| index.try_into().unwrap_or(usize::MAX)).collect())
    }

    pub fn sentences(&self) -> Result<Vec<String>, DatasetError> {
        let options = VlenStringReadOptions::new().with_max_payload_bytes(Dataset::MAX_EPISODE_BYTES);
        self.data.read_vlen_strings(options).map_err(unreadable(self.path))
    }
}
