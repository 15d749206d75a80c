//! Reading, writing and decompressing stretches of a file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use crate::dataset::wire::{Malformed, require};

/// Reads `count` bytes, or as many as there are.
pub(super) fn read_at(mut file: &File, offset: u64, count: usize) -> io::Result<Vec<u8>> {
    // A count comes from the file, so a large one is believed only as its bytes arrive.
    let mut bytes = Vec::with_capacity(count.min(1 << 20));
    file.seek(SeekFrom::Start(offset))?;
    file.take(count as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn write_at(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}

/// Decompresses a zstd frame that states a size of at most `limit`.
pub(super) fn inflate(
    zstd: &mut zstd::bulk::Decompressor<'_>,
    frame: &[u8],
    limit: usize,
) -> Result<Vec<u8>, Malformed> {
    let size =
        zstd::zstd_safe::get_frame_content_size(frame).ok().flatten().filter(|&size| size <= limit as u64);
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size.ok_or(Malformed)? as usize).map_err(|_| Malformed)?;
    zstd.decompress_to_buffer(frame, &mut bytes).map_err(|_| Malformed)?;
    require(size == Some(bytes.len() as u64)).map(|()| bytes)
}
