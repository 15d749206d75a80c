//! Numbers as bytes: little-endian, or as LEB128 varints.

/// Bytes that have the right checksum, yet do not follow the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

#[inline]
pub fn require(condition: bool) -> Result<(), Malformed> {
    if condition { Ok(()) } else { Err(Malformed) }
}

/// Bytes that are added at the end and read from the start.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    pub bytes: Vec<u8>,
    read: usize,
}

impl From<Vec<u8>> for Stream {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, read: 0 }
    }
}

impl Stream {
    pub fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub fn put_varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    /// Adds a varint for each of these numbers, all less than `limit`.
    #[inline]
    pub fn put_all_below(&mut self, numbers: impl Iterator<Item = usize>, limit: usize) {
        match limit {
            ..=0x80 => self.bytes.extend(numbers.map(|number| number as u8)),
            _ => numbers.for_each(|number| self.put_varint(number as u64)),
        }
    }

    /// What has not been read yet.
    #[inline]
    pub fn rest(&self) -> &[u8] {
        &self.bytes[self.read..]
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&[u8], Malformed> {
        let taken = self.bytes[self.read..].get(..count).ok_or(Malformed)?;
        self.read += count;
        Ok(taken)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        self.take(N)?.try_into().map_err(|_| Malformed)
    }

    pub fn u32(&mut self) -> Result<u32, Malformed> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, Malformed> {
        self.array().map(u64::from_le_bytes)
    }

    #[inline]
    pub fn varint(&mut self) -> Result<u64, Malformed> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = *self.bytes.get(self.read).ok_or(Malformed)?;
            self.read += 1;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Malformed)
    }

    /// A varint that must be less than `limit`.
    #[inline]
    pub fn below(&mut self, limit: usize) -> Result<usize, Malformed> {
        let number = self.varint()?;
        require(number < limit as u64).map(|()| number as usize)
    }

    /// `count` varints, each less than `limit`.
    pub fn all_below(&mut self, count: usize, limit: usize) -> Result<Vec<usize>, Malformed> {
        let highest = self.rest().get(..count).ok_or(Malformed)?.iter().copied().fold(0, u8::max);
        if usize::from(highest) < limit.min(0x80) {
            return Ok(self.take(count)?.iter().map(|&byte| byte.into()).collect());
        }
        (0..count).map(|_| self.below(limit)).collect()
    }
}
