//! Grid views, predicted from a map of the episode so far. A cell is stored once, when it is first seen.
//!
//! Two shortcuts save most of the work, and change no byte. A view from the same pose is the last one again.
//! After a step ahead with nothing hidden, it is the last one moved by a row, and only its front is looked up.

use retort_envs::{ActionSpace, ViewSpace};

use super::map::{Map, Move};
use super::symbols::{HIDDEN, Symbols};
use super::window::{CHANNELS, Cell};
use crate::dataset::wire::{Malformed, Stream, require};

const MAX_CELLS: usize = ViewSpace::MAX_SIZE.pow(2);

// What the map did not predict at a step.
const BLOCKED: u8 = 1;
const NEW_MASK: u8 = 2;
const CHANGES: u8 = 4;

#[derive(Clone)]
pub struct ViewCoder {
    size: usize,
    map: Map,
    symbols: Symbols,
    moves: Vec<Move>,
    /// Whether each kind can be walked onto. A wrong guess costs bytes, and loses nothing.
    passable: Vec<bool>,
    /// The set of cells that a step ahead does not carry over: the farthest row, and the agent's own.
    front: Vec<u64>,
    /// For each byte of a view, all ones unless it is of the front.
    carried: Vec<u8>,
}

impl ViewCoder {
    pub const STREAMS: usize = 4;

    /// `None` if the view does not say how it moves, or if its cells do not fit in a byte.
    pub fn new(view: &ViewSpace, actions: &ActionSpace) -> Option<Self> {
        let (size, motion, symbols) = (view.size, view.motion.as_ref()?, Symbols::new(view)?);
        let move_of = |label: &String| match label {
            _ if *label == motion.left => Move { turns: 3, advances: false },
            _ if *label == motion.right => Move { turns: 1, advances: false },
            _ => Move { turns: 0, advances: *label == motion.forward },
        };
        let is_front =
            Vec::from_iter((0..size * size).map(|cell| cell % size == 0 || cell == own_cell(size)));
        let word = |flags: &[bool]| flags.iter().rfold(0, |word, &flag| word << 1 | u64::from(flag));
        Some(Self {
            size,
            map: Map::new(size),
            symbols,
            moves: actions.labels().iter().map(move_of).collect(),
            passable: view.channels[0].words.iter().map(|kind| motion.passable.contains(kind)).collect(),
            front: is_front.chunks(64).map(word).collect(),
            carried: is_front.iter().flat_map(|&flag| [if flag { 0 } else { u8::MAX }; CHANNELS]).collect(),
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
        let (cells, ahead) = (self.size * self.size, (own_cell(self.size) - 1) * CHANNELS);
        let (mut symbols, mut visible) = ([HIDDEN; MAX_CELLS], [0; MAX_CELLS.div_ceil(64)]);
        let (symbols, visible) = (&mut symbols[..cells], &mut visible[..cells.div_ceil(64)]);
        let mut used = fresh.bytes.len();
        let (mut changed, mut previous): (Vec<usize>, &[u8]) = (Vec::new(), &[]);
        self.map.restart();
        for (view, step) in views.zip(steps(&self.moves, actions)) {
            let is_stuck = step.turns == 0 && !(step.advances && self.passable[usize::from(previous[ahead])]);
            if is_stuck && view == previous {
                surprises.bytes.push(BLOCKED * u8::from(step.advances));
                continue;
            }
            let (seen, saw_all, mut surprise) = (view.as_chunks().0, self.map.sees_all(), 0);
            self.map.go(step, false);
            let is_shifted = (step.advances && saw_all && self.map.sees_all())
                && is_carried_over(previous, view, &self.carried)
                && self.symbols.spell_only(&self.front, seen, symbols);
            if !is_shifted {
                self.symbols.spell(seen, symbols, visible)?;
                if !visible.iter().eq(self.map.mask()) {
                    surprise |= NEW_MASK;
                    let start = masks.bytes.len();
                    visible.iter().for_each(|word| masks.put(&word.to_le_bytes()));
                    masks.bytes.truncate(start + cells.div_ceil(8));
                    self.map.set_mask(&masks.bytes[start..]);
                }
            }
            if fresh.bytes.len() < used + cells {
                fresh.bytes.resize(used + 8 * cells, HIDDEN);
            }
            let (only, room) = (is_shifted.then_some(&self.front[..]), &mut fresh.bytes[used..]);
            used += self.map.look(only, |window| window.learn(symbols, room, &mut changed));
            if !changed.is_empty() {
                surprise |= CHANGES;
                changes.put_varint(changed.len() as u64);
                changes.put_all_below(changed.drain(..), cells);
            }
            surprises.bytes.push(surprise);
            previous = view;
        }
        fresh.bytes.truncate(used);
        Some(())
    }

    /// Each view arrives zeroed.
    pub fn decode<'a>(
        &mut self,
        views: impl Iterator<Item = &'a mut [u8]>,
        actions: &[usize],
        streams: &mut [Stream],
    ) -> Result<(), Malformed> {
        let [surprises, masks, changes, fresh] = streams else { return Err(Malformed) };
        let (cells, surprises) = (self.size * self.size, surprises.take(actions.len() + 1)?);
        let (symbols, mut used) = (fresh.rest(), 0);
        let (mut previous, mut unknown): (&[Cell], _) = (&[], [0; MAX_CELLS.div_ceil(64)]);
        self.map.restart();
        for ((view, step), &surprise) in views.zip(steps(&self.moves, actions)).zip(surprises) {
            let (view, saw_all) = (view.as_chunks_mut().0, self.map.sees_all());
            let has_moved = self.map.go(step, surprise & BLOCKED != 0);
            if !has_moved && surprise <= BLOCKED && !previous.is_empty() {
                view.copy_from_slice(previous);
                continue;
            }
            let only = if surprise != 0 || !self.map.sees_all() {
                None
            } else if step.advances && saw_all {
                view[1..].copy_from_slice(&previous[..cells - 1]);
                Some(&self.front[..])
            } else {
                self.map.look(None, |window| window.recall(&self.symbols.cells, view, &mut unknown));
                Some(&unknown[..self.front.len()])
            };
            require(surprise <= BLOCKED | NEW_MASK | CHANGES)?;
            if surprise & NEW_MASK != 0 {
                self.map.set_mask(masks.take(cells.div_ceil(8))?);
            }
            used += self.map.look(only, |mut window| {
                if surprise & CHANGES != 0 {
                    for _ in 0..changes.below(cells + 1)? {
                        window.forget(changes.below(cells)?);
                    }
                }
                Ok(window.paint(symbols.get(used..).ok_or(Malformed)?, &self.symbols.cells, view))
            })?;
            previous = view;
        }
        require(usize::from(fresh.take(used)?.iter().copied().fold(HIDDEN, u8::max)) < self.symbols.count)
    }
}

/// The agent's cell, in the middle of the nearest row.
fn own_cell(size: usize) -> usize {
    size / 2 * size + size - 1
}

/// Whether a view, but for its front, is the previous one moved by a row.
#[inline]
fn is_carried_over(previous: &[u8], view: &[u8], carried: &[u8]) -> bool {
    let bytes = view[CHANNELS..].iter().zip(previous).zip(&carried[CHANNELS..]);
    bytes.fold(0, |differences, ((new, old), mask)| differences | (new ^ old) & mask) == 0
}

/// The move that leads to each observation.
fn steps<'a>(moves: &'a [Move], actions: &'a [usize]) -> impl Iterator<Item = Move> + 'a {
    std::iter::once(Move::default()).chain(actions.iter().map(|&action| moves[action]))
}
