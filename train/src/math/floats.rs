use std::ops::{Deref, DerefMut};

/// Numbers that start on a cache line, so that no vector load has to straddle two.
#[derive(Debug, Default)]
pub(crate) struct Floats {
    storage: Vec<f32>,
    start: usize,
}

impl Floats {
    /// The numbers in a cache line.
    pub const LINE: usize = 16;

    pub fn zeros(len: usize) -> Self {
        let mut storage = vec![0.0; len + Self::LINE];
        let start = storage.as_ptr().align_offset(Self::LINE * size_of::<f32>()).min(Self::LINE);
        storage.truncate(start + len);
        Self { storage, start }
    }

    /// Makes it `len` long, to be overwritten. It allocates only if the length changes.
    pub fn sized(&mut self, len: usize) -> &mut [f32] {
        if self.len() != len {
            *self = Self::zeros(len);
        }
        self
    }

    /// Makes it `len` zeros. It allocates only if it has never been so long.
    pub fn recycled(mut self, len: usize) -> Self {
        if self.start + len > self.storage.capacity() {
            return Self::zeros(len);
        }
        self.storage.clear();
        self.storage.resize(self.start + len, 0.0);
        self
    }

    /// Makes it `len` zeros.
    pub fn zeroed(&mut self, len: usize) -> &mut [f32] {
        self.sized(len).fill(0.0);
        self
    }
}

impl From<&[f32]> for Floats {
    fn from(values: &[f32]) -> Self {
        let mut floats = Self::zeros(values.len());
        floats.copy_from_slice(values);
        floats
    }
}

impl Clone for Floats {
    fn clone(&self) -> Self {
        Self::from(&**self)
    }
}

impl Deref for Floats {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.storage[self.start..]
    }
}

impl DerefMut for Floats {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.storage[self.start..]
    }
}
