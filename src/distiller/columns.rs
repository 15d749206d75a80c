//! Turning rows of steps into a column of bits for each atom.

use retort_policies::{Bits, Condition, Sensor};

use crate::bits::{self, Tile};

/// Some rows, turned so that each of their bits is a column.
pub(super) struct BitColumns {
    by_bit: Vec<u64>,
    words: usize,
}

impl BitColumns {
    /// There must be a multiple of 64 rows.
    pub fn new(sensor: &Sensor, rows: &[&[u64]]) -> Self {
        let words = rows.len() / 64;
        let mut by_bit = vec![0; 64 * sensor.width() * words];
        for (word, rows) in rows.as_chunks::<64>().0.iter().enumerate() {
            for part in 0..sensor.width() {
                let mut tile: Tile = rows.map(|row| row[part]);
                bits::transpose(&mut tile);
                tile.into_iter()
                    .enumerate()
                    .for_each(|(bit, column)| by_bit[(64 * part + bit) * words + word] = column);
            }
        }
        Self { by_bit, words }
    }

    /// For each of these readings of the sensor's, a bit for each row.
    pub fn read(&self, readings: &[Condition<Bits>]) -> Vec<u64> {
        let Self { ref by_bit, words } = *self;
        let mut columns = vec![u64::MAX; readings.len() * words];
        for (column, reading) in columns.chunks_exact_mut(words).zip(readings) {
            keep(column, reading, true, &|set, &Bits { word, flip, mask }, wanted| {
                let mut alike = vec![u64::MAX; words];
                for bit in (0..64).filter(|bit| mask >> bit & 1 == 1) {
                    bits::keep(
                        &mut alike,
                        &by_bit[(64 * word + bit) * words..][..words],
                        flip >> bit & 1 == 1,
                    );
                }
                bits::keep(set, &alike, !wanted);
            });
        }
        columns
    }
}

/// Keeps the steps on which a condition has the wanted value, given how to do so for an atom.
pub(super) fn keep<A>(
    set: &mut [u64],
    condition: &Condition<A>,
    wanted: bool,
    keep_atom: &impl Fn(&mut [u64], &A, bool),
) {
    match (condition, wanted) {
        (Condition::Atom(atom), _) => keep_atom(set, atom, wanted),
        (Condition::Not(inner), _) => keep(set, inner, !wanted, keep_atom),
        (Condition::All(_), false) | (Condition::Any(_), true) => {
            let mut opposite = vec![u64::MAX; set.len()];
            keep(&mut opposite, condition, !wanted, keep_atom);
            bits::keep(set, &opposite, false);
        }
        _ => condition.parts().iter().for_each(|part| keep(set, part, wanted, keep_atom)),
    }
}
