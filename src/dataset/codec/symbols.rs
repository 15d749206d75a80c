//! A cell's three channels as one byte, in mixed radix.

use retort_envs::ViewSpace;

use super::window::{CHANNELS, Cell, UNKNOWN, each_in};

/// The symbol of the cell whose channels are all zero, as they are behind a wall.
pub const HIDDEN: u8 = 0;
/// What a value adds to a symbol if its channel has no word for it.
const INVALID: u16 = 256;

#[derive(Clone)]
pub struct Symbols {
    pub count: usize,
    /// The cell of each symbol.
    pub cells: [Cell; 256],
    /// What each value of each channel adds to a symbol.
    weights: [[u16; 256]; CHANNELS],
}

impl Symbols {
    /// `None` if the view's cells do not fit in a byte.
    pub fn new(view: &ViewSpace) -> Option<Self> {
        let channels = <&[_; CHANNELS]>::try_from(&view.channels[..]).ok()?;
        let radices @ [kinds, colours, _] = channels.each_ref().map(|channel| channel.words.len());
        let count = radices.into_iter().fold(1, usize::saturating_mul);
        let places = (1..=usize::from(UNKNOWN)).contains(&count).then(|| [1, kinds, kinds * colours])?;
        let digit = |symbol: usize, channel: usize| (symbol / places[channel] % radices[channel]) as u8;
        let weight = |channel: usize, value| {
            if value < radices[channel] { (value * places[channel]) as u16 } else { INVALID }
        };
        Some(Self {
            count,
            cells: std::array::from_fn(|symbol| std::array::from_fn(|channel| digit(symbol, channel))),
            weights: std::array::from_fn(|channel| std::array::from_fn(|value| weight(channel, value))),
        })
    }

    #[inline(always)]
    fn sum(&self, [kind, colour, state]: Cell) -> u16 {
        let [kinds, colours, states] = &self.weights;
        kinds[usize::from(kind)] + colours[usize::from(colour)] + states[usize::from(state)]
    }

    /// Finds the symbol of each cell, and the set of those that are not hidden. `None` if one has no symbol.
    #[inline]
    pub fn spell(&self, view: &[Cell], symbols: &mut [u8], visible: &mut [u64]) -> Option<()> {
        let mut all = 0;
        for ((cells, symbols), visible) in view.chunks(64).zip(symbols.chunks_mut(64)).zip(visible) {
            *visible = cells.iter().zip(symbols).rfold(0, |mask, (&cell, symbol)| {
                let sum = self.sum(cell);
                (*symbol, all) = (sum as u8, all | sum);
                mask << 1 | u64::from(*symbol != HIDDEN)
            });
        }
        (all < INVALID).then_some(())
    }

    /// Finds the symbols of a set of cells, and says whether each has one and is not hidden.
    #[inline]
    pub fn spell_only(&self, cells: &[u64], view: &[Cell], symbols: &mut [u8]) -> bool {
        let mut are_plain = true;
        each_in(cells, |cell| {
            let sum = self.sum(view[cell]);
            symbols[cell] = sum as u8;
            are_plain &= (1..INVALID).contains(&sum);
        });
        are_plain
    }
}
