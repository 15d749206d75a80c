//! Grid views, predicted from a map of the episode so far. A cell is stored once, when it is first seen.

use retort_envs::{ActionSpace, ViewSpace};

use super::map::{Map, Move, UNKNOWN, each_in};
use crate::dataset::wire::{Malformed, Stream, require};

const CHANNELS: usize = 3;
/// The symbol of the cell whose channels are all zero, as they are behind a wall.
const HIDDEN: u8 = 0;

// What the map did not predict at a step.
const BLOCKED: u8 = 1;
const NEW_MASK: u8 = 2;
const CHANGES: u8 = 4;

#[derive(Clone)]
pub struct ViewCoder {
    size: usize,
    map: Map,
    moves: Vec<Move>,
    /// The number of words in each channel.
    radices: [usize; CHANNELS],
    /// The channels of each symbol, padded to a size that moves at once.
    channels: Box<[[u8; 4]; 256]>,
    /// What each value of each channel adds to a symbol. One that is out of range adds 256.
    weights: Box<[[u16; 256]; CHANNELS]>,
    /// Whether each kind can be walked onto. A wrong guess costs bytes, and loses nothing.
    passable: Vec<bool>,
}

impl ViewCoder {
    pub const STREAMS: usize = 4;

    /// `None` if the view does not say how it moves, or if its cells do not fit in a byte.
    pub fn new(view: &ViewSpace, actions: &ActionSpace) -> Option<Self> {
        let (motion, channels) =
            (view.motion.as_ref()?, <&[_; CHANNELS]>::try_from(&view.channels[..]).ok()?);
        let radices @ [kinds, colours, _] = channels.each_ref().map(|channel| channel.words.len());
        if !(1..=usize::from(UNKNOWN)).contains(&radices.into_iter().fold(1, usize::saturating_mul)) {
            return None;
        }
        let places = [1, kinds, kinds * colours];
        let digit = |symbol: usize, channel: usize| (symbol / places[channel] % radices[channel]) as u8;
        let weight =
            |channel: usize, value| if value < radices[channel] { value * places[channel] } else { 256 };
        let move_of = |label: &String| match label {
            _ if *label == motion.left => Move { turns: 3, advances: false },
            _ if *label == motion.right => Move { turns: 1, advances: false },
            _ => Move { turns: 0, advances: *label == motion.forward },
        };
        Some(Self {
            size: view.size,
            map: Map::new(view.size),
            moves: actions.labels().iter().map(move_of).collect(),
            radices,
            channels: Box::new(std::array::from_fn(|at| [digit(at, 0), digit(at, 1), digit(at, 2), 0])),
            weights: Box::new(std::array::from_fn(|channel| {
                std::array::from_fn(|at| weight(channel, at) as u16)
            })),
            passable: channels[0].words.iter().map(|kind| motion.passable.contains(kind)).collect(),
        })
    }

    /// `None` if a cell has a value for which its channel has no word.
    pub fn encode<'a>(
        &mut self,
        views: impl Iterator<Item = &'a [u8]>,
        actions: &[usize],
        streams: &mut [Stream],
    ) -> Option<()> {
        let [surprises, masks, changes, fresh] = streams else { return None };
        let cells = self.size * self.size;
        let ahead = (self.size / 2 * self.size + self.size - 2) * CHANNELS;
        let (mut symbols, mut visible) = ([HIDDEN; ViewSpace::MAX_SIZE.pow(2)], [0; 16]);
        let (symbols, visible) = (&mut symbols[..cells], &mut visible[..cells.div_ceil(64)]);
        let (mut changed, mut previous): (Vec<usize>, &[u8]) = (Vec::new(), &[]);
        self.map.restart();
        for (view, step) in views.zip(steps(&self.moves, actions)) {
            let is_same = view == previous;
            previous = view;
            let is_blocked = step.advances && is_same && !self.passable[usize::from(view[ahead])];
            let mut surprise = BLOCKED * u8::from(is_blocked);
            if self.map.go(step, is_blocked) || !is_same {
                self.spell(view, symbols, visible)?;
                if !visible.iter().eq(self.map.mask()) {
                    surprise |= NEW_MASK;
                    let start = masks.bytes.len();
                    visible.iter().for_each(|word| masks.put(&word.to_le_bytes()));
                    masks.bytes.truncate(start + cells.div_ceil(8));
                    self.map.set_mask(&masks.bytes[start..]);
                }
                self.map.look(|mut window, mask| {
                    each_in(mask, |cell| {
                        let known = std::mem::replace(window.cell(cell), symbols[cell]);
                        if known != symbols[cell] {
                            fresh.bytes.push(symbols[cell]);
                            changed.extend((known != UNKNOWN).then_some(cell));
                        }
                    });
                });
                if !changed.is_empty() {
                    surprise |= CHANGES;
                    changes.put_varint(changed.len() as u64);
                    changed.drain(..).for_each(|cell| changes.put_varint(cell as u64));
                }
            }
            surprises.bytes.push(surprise);
        }
        Some(())
    }

    /// Finds the symbol of each cell, and the set of those that are not hidden.
    #[inline]
    fn spell(&self, view: &[u8], symbols: &mut [u8], visible: &mut [u64]) -> Option<()> {
        let ([kinds, colours, states], mut all) = (&*self.weights, 0);
        let cells = view.as_chunks::<CHANNELS>().0.chunks(64);
        for ((cells, symbols), visible) in cells.zip(symbols.chunks_mut(64)).zip(visible) {
            *visible = cells.iter().zip(symbols).rfold(0, |mask, (&[kind, colour, state], symbol)| {
                let sum =
                    kinds[usize::from(kind)] + colours[usize::from(colour)] + states[usize::from(state)];
                (*symbol, all) = (sum as u8, all | sum);
                mask << 1 | u64::from(*symbol != HIDDEN)
            });
        }
        (all < 256).then_some(())
    }

    /// Each view arrives zeroed, with the padding that follows it.
    pub fn decode<'a>(
        &mut self,
        views: impl Iterator<Item = &'a mut [u8]>,
        actions: &[usize],
        streams: &mut [Stream],
    ) -> Result<(), Malformed> {
        let [surprises, masks, changes, fresh] = streams else { return Err(Malformed) };
        let (cells, surprises) = (self.size * self.size, surprises.take(actions.len() + 1)?);
        let (symbols, mut used) = (fresh.rest(), 0);
        let mut previous: &[u8] = &[];
        self.map.restart();
        for ((view, step), &surprise) in views.zip(steps(&self.moves, actions)).zip(surprises) {
            let has_moved = self.map.go(step, surprise & BLOCKED != 0);
            if !has_moved && surprise <= BLOCKED && !previous.is_empty() {
                view.copy_from_slice(previous);
                continue;
            }
            require(surprise <= BLOCKED | NEW_MASK | CHANGES)?;
            if surprise & NEW_MASK != 0 {
                self.map.set_mask(masks.take(cells.div_ceil(8))?);
            }
            self.map.look(|mut window, mask| {
                if surprise & CHANGES != 0 {
                    for _ in 0..changes.below(cells + 1)? {
                        *window.cell(changes.below(cells)?) = UNKNOWN;
                    }
                }
                each_in(mask, |cell| {
                    let (known, next) = (window.cell(cell), symbols.get(used).copied().unwrap_or(HIDDEN));
                    let is_new = *known == UNKNOWN;
                    *known = std::hint::select_unpredictable(is_new, next, *known);
                    used += usize::from(is_new);
                    // The next cell overwrites the fourth byte. An odd size leaves padding for the last one.
                    view[cell * CHANNELS..][..4].copy_from_slice(&self.channels[usize::from(*known)]);
                });
                Ok(())
            })?;
            previous = view;
        }
        let highest = fresh.take(used)?.iter().copied().max().unwrap_or(HIDDEN);
        require(usize::from(highest) < self.radices.iter().product())
    }
}

/// The move that leads to each observation.
fn steps<'a>(moves: &'a [Move], actions: &'a [usize]) -> impl Iterator<Item = Move> + 'a {
    std::iter::once(Move::default()).chain(actions.iter().map(|&action| moves[action]))
}
