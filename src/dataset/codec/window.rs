//! The loops over the cells of one view, which take most of the time of writing and reading.
//!
//! Whether a cell is new cannot be foreseen by the processor, so they do not branch on it.

use std::hint::select_unpredictable;

/// The map is a ring of places, so a walk never leaves it. A clash in a huge level costs only a correction.
pub const PLACES: usize = 4096;
/// The symbol of a place that has not been seen.
pub const UNKNOWN: u8 = u8::MAX;

pub const CHANNELS: usize = 3;
pub type Cell = [u8; CHANNELS];

/// The part of a map that is in view.
pub struct Window<'a> {
    pub symbols: &'a mut [u8; PLACES],
    /// Where each cell lies from the agent's place.
    pub offsets: &'a [u16],
    /// The set of cells to visit.
    pub mask: &'a [u64],
    pub place: usize,
}

/// Calls `visit` with each member of a set of cells, in order.
#[inline(always)]
pub fn each_in(mask: &[u64], mut visit: impl FnMut(usize)) {
    for (index, &word) in mask.iter().enumerate() {
        let mut rest = word;
        while rest != 0 {
            visit(index * 64 + rest.trailing_zeros() as usize);
            rest &= rest - 1;
        }
    }
}

#[inline(always)]
fn place_at(place: usize, offset: u16) -> usize {
    (place + usize::from(offset)) % PLACES
}

impl Window<'_> {
    pub fn forget(&mut self, cell: usize) {
        self.symbols[place_at(self.place, self.offsets[cell])] = UNKNOWN;
    }

    /// Puts these cells of a view on the map. Those that differ from it go to `fresh`, and their number
    /// is returned. Those that the map had as something else are also listed in `changed`.
    #[inline(never)]
    pub fn learn(self, seen: &[u8], fresh: &mut [u8], changed: &mut Vec<usize>) -> usize {
        let Self { symbols, offsets, mask, place } = self;
        let (seen, mut count) = (&seen[..offsets.len()], 0);
        each_in(mask, |cell| {
            let symbol = seen[cell];
            let known = std::mem::replace(&mut symbols[place_at(place, offsets[cell])], symbol);
            fresh[count] = symbol;
            count += usize::from(known != symbol);
            if select_unpredictable(known == UNKNOWN, symbol, known) != symbol {
                changed.push(cell);
            }
        });
        count
    }

    /// Writes every cell of a view as the map has it, and finds the set of those that it lacks.
    #[inline(never)]
    pub fn recall(self, cells: &[Cell; 256], view: &mut [Cell], unknown: &mut [u64]) {
        let Self { symbols, offsets, place, .. } = self;
        for ((view, offsets), unknown) in view.chunks_mut(64).zip(offsets.chunks(64)).zip(unknown) {
            *unknown = view.iter_mut().zip(offsets).rfold(0, |set, (cell, &offset)| {
                let symbol = symbols[place_at(place, offset)];
                *cell = cells[usize::from(symbol)];
                2 * set + u64::from(symbol == UNKNOWN)
            });
        }
    }

    /// Writes these cells into a view, taking those that the map lacks from `fresh`. Returns how many
    /// it took, which is more than there are if they ran out.
    #[inline(never)]
    pub fn paint(self, fresh: &[u8], cells: &[Cell; 256], view: &mut [Cell]) -> usize {
        let Self { symbols, offsets, mask, place } = self;
        let fresh = if fresh.is_empty() { &[0] } else { fresh };
        let (view, last, mut used) = (&mut view[..offsets.len()], fresh.len() - 1, 0);
        each_in(mask, |cell| {
            let known = &mut symbols[place_at(place, offsets[cell])];
            let is_new = *known == UNKNOWN;
            let symbol = select_unpredictable(is_new, fresh[used.min(last)], *known);
            (*known, used) = (symbol, used + usize::from(is_new));
            view[cell] = cells[usize::from(symbol)];
        });
        used
    }
}
