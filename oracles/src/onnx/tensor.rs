//! Arrays whose element type is known only at run time.

use bytemuck::cast_slice;
use retort_envs::DType;

/// The most elements that one tensor may have, so that an absurd size is refused before it is allocated.
pub(super) const MAX_ELEMENTS: usize = 1 << 26;

/// Owned numbers.
#[derive(Clone, Debug)]
pub(super) enum Buffer {
    U8(Vec<u8>),
    I64(Vec<i64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
}

/// Borrowed numbers.
#[derive(Clone, Copy, Debug)]
pub(super) enum Slice<'a> {
    U8(&'a [u8]),
    I64(&'a [i64]),
    F32(&'a [f32]),
    F64(&'a [f64]),
}

/// Evaluates `$body` with `$values` bound to the contents of a [`Buffer`] or a [`Slice`], of any type.
macro_rules! typed {
    ($kind:ident, $array:expr, $values:ident => $body:expr) => {
        match $array {
            $kind::U8($values) => $body,
            $kind::I64($values) => $body,
            $kind::F32($values) => $body,
            $kind::F64($values) => $body,
        }
    };
}
pub(super) use typed;

impl Buffer {
    pub fn zeros(dtype: DType, len: usize) -> Self {
        match dtype {
            DType::U8 => Self::U8(vec![0; len]),
            DType::I64 => Self::I64(vec![0; len]),
            DType::F32 => Self::F32(vec![0.0; len]),
            DType::F64 => Self::F64(vec![0.0; len]),
        }
    }

    #[inline]
    pub fn as_slice(&self) -> Slice<'_> {
        typed!(Self, self, values => values[..].into())
    }

    /// Overwrites the elements from `start` on, converting `source` to this buffer's type.
    #[inline(always)]
    pub fn write(&mut self, start: usize, source: Slice<'_>) {
        typed!(Self, self, to => typed!(Slice, source, from => {
            for (to, &from) in to[start..][..from.len()].iter_mut().zip(from) {
                *to = from as _;
            }
        }))
    }
}

impl<'a> Slice<'a> {
    /// Views the bytes of an observation's field, which are aligned for its type.
    #[inline]
    pub fn from_bytes(dtype: DType, bytes: &'a [u8]) -> Self {
        match dtype {
            DType::U8 => Self::U8(bytes),
            DType::I64 => Self::I64(cast_slice(bytes)),
            DType::F32 => Self::F32(cast_slice(bytes)),
            DType::F64 => Self::F64(cast_slice(bytes)),
        }
    }

    #[inline]
    pub fn len(self) -> usize {
        typed!(Self, self, values => values.len())
    }

    #[inline]
    pub fn part(self, start: usize, len: usize) -> Self {
        typed!(Self, self, values => values[start..][..len].into())
    }

    #[inline]
    pub fn has_nan(self) -> bool {
        match self {
            // Without an early exit, and in lanes as wide as the floats, this is vectorised.
            Self::F32(values) => {
                values.iter().fold(0, |found, value| found | -i32::from(value.is_nan())) != 0
            }
            Self::F64(values) => values.iter().any(|value| value.is_nan()),
            Self::U8(_) | Self::I64(_) => false,
        }
    }
}

macro_rules! slice_from {
    ($($variant:ident $element:ty),*) => {$(
        impl<'a> From<&'a [$element]> for Slice<'a> {
            #[inline]
            fn from(values: &'a [$element]) -> Self {
                Self::$variant(values)
            }
        }
    )*};
}
slice_from!(U8 u8, I64 i64, F32 f32, F64 f64);

/// Where each episode's row lies in a tensor seen as `[runs, rows, run]`, whichever axis holds the batch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rows {
    runs: usize,
    rows: usize,
    run: usize,
}

impl Rows {
    /// The pieces of a row: where each starts in the tensor, where it starts in the row, and its length.
    #[inline]
    pub fn pieces(self, row: usize) -> impl Iterator<Item = (usize, usize, usize)> {
        (0..self.runs).map(move |piece| ((piece * self.rows + row) * self.run, piece * self.run, self.run))
    }

    /// The spans that hold the first `count` rows: where each starts, and its length.
    pub fn leading(self, count: usize) -> impl Iterator<Item = (usize, usize)> {
        self.pieces(0).map(move |(start, _, len)| (start, len * count))
    }

    pub fn count(self) -> usize {
        self.rows
    }
}

/// One input of a model, for a whole batch.
#[derive(Clone, Debug)]
pub(super) struct Tensor {
    pub shape: Vec<usize>,
    pub rows: Rows,
    pub values: Buffer,
}

impl Tensor {
    /// A tensor of zeros. Without a batch axis it is one row.
    pub fn zeros(dtype: DType, shape: Vec<usize>, batch_axis: Option<usize>) -> Self {
        let len = shape.iter().product();
        let rows = batch_axis.map_or(Rows { runs: 1, rows: 1, run: len }, |axis| Rows {
            runs: shape[..axis].iter().product(),
            rows: shape[axis],
            run: shape[axis + 1..].iter().product(),
        });
        Self { shape, rows, values: Buffer::zeros(dtype, len) }
    }

    #[inline(always)]
    pub fn write_row(&mut self, row: usize, source: Slice<'_>) {
        for (in_tensor, in_row, len) in self.rows.pieces(row) {
            self.values.write(in_tensor, source.part(in_row, len));
        }
    }
}
