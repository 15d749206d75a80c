//! Rows of numbers, each XORed with the row before. Each byte of an element goes to a stream of its own, so the
//! signs and exponents, which seldom change, are compressed apart from the noisy digits.

use crate::dataset::wire::{Malformed, Stream};

/// Where the byte of this significance lies in an element in memory.
fn position(plane: usize, size: usize) -> usize {
    if cfg!(target_endian = "little") { plane } else { size - 1 - plane }
}

pub fn encode<'a>(rows: impl Iterator<Item = &'a [u8]>, planes: &mut [Stream]) {
    let size = planes.len();
    let mut previous: Option<&[u8]> = None;
    for row in rows {
        for (plane, Stream { bytes, .. }) in planes.iter_mut().enumerate() {
            let (at, elements) = (position(plane, size), row.chunks_exact(size));
            match previous {
                None => bytes.extend(elements.map(|element| element[at])),
                // Images are the only large rows, and this form is vectorised.
                Some(old) if size == 1 => bytes.extend(row.iter().zip(old).map(|(new, old)| new ^ old)),
                Some(old) => {
                    bytes.extend(elements.zip(old.chunks_exact(size)).map(|(new, old)| new[at] ^ old[at]))
                }
            }
        }
        previous = Some(row);
    }
}

pub fn decode<'a>(rows: impl Iterator<Item = &'a mut [u8]>, planes: &mut [Stream]) -> Result<(), Malformed> {
    let size = planes.len();
    let mut previous: &[u8] = &[];
    for row in rows {
        let elements = row.len() / size;
        if let [only] = planes {
            row.copy_from_slice(only.take(elements)?);
        } else {
            for (plane, stream) in planes.iter_mut().enumerate() {
                let pairs = row.chunks_exact_mut(size).zip(stream.take(elements)?);
                pairs.for_each(|(element, &byte)| element[position(plane, size)] = byte);
            }
        }
        row.iter_mut().zip(previous).for_each(|(new, old)| *new ^= old);
        previous = row;
    }
    Ok(())
}
