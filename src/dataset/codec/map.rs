//! What an agent has seen of its level, placed by dead reckoning. Writer and reader build the same map.

use super::window::{PLACES, UNKNOWN, Window};

const SIDE: usize = PLACES.isqrt();
/// The step to the next place in each heading, clockwise.
const STRIDES: [usize; 4] = [1, SIDE, PLACES - 1, PLACES - SIDE];

/// How an action changes the pose.
#[derive(Clone, Copy, Default)]
pub struct Move {
    /// Quarter turns to the right.
    pub turns: u8,
    pub advances: bool,
}

#[derive(Clone)]
pub struct Map {
    symbols: Box<[u8; PLACES]>,
    /// The symbol in the agent's own cell of the view, which shows what it carries and not the ground.
    hand: u8,
    place: usize,
    heading: usize,
    /// For each heading, where each cell of the view lies from the agent.
    offsets: [Vec<u16>; 4],
    /// Sets of visible cells, end to end. The first has every cell.
    masks: Vec<u64>,
    mask_words: usize,
    /// For each pose, where its latest set starts in `masks`.
    mask_at: Vec<u32>,
    masked_poses: Vec<usize>,
}

impl Map {
    pub fn new(size: usize) -> Self {
        let cells = size * size;
        let offsets = std::array::from_fn(|heading| {
            let (ahead, right) = (STRIDES[heading], STRIDES[(heading + 1) % 4]);
            let offset = |cell| (PLACES + cell / size - size / 2) * right + (size - 1 - cell % size) * ahead;
            (0..cells).map(|cell| (offset(cell) % PLACES) as u16).collect()
        });
        let masks: Vec<u64> =
            (0..cells).step_by(64).map(|first| u64::MAX >> (first + 64).saturating_sub(cells)).collect();
        Self {
            symbols: Box::new([UNKNOWN; PLACES]),
            hand: UNKNOWN,
            place: 0,
            heading: 0,
            offsets,
            mask_words: masks.len(),
            masks,
            mask_at: vec![0; PLACES * 4],
            masked_poses: Vec::new(),
        }
    }

    pub fn restart(&mut self) {
        self.symbols.fill(UNKNOWN);
        (self.hand, self.place, self.heading) = (UNKNOWN, 0, 0);
        self.masks.truncate(self.mask_words);
        self.masked_poses.drain(..).for_each(|pose| self.mask_at[pose] = 0);
    }

    /// Returns whether the pose has changed.
    #[inline]
    pub fn go(&mut self, Move { turns, advances }: Move, is_blocked: bool) -> bool {
        let advances = advances & !is_blocked;
        self.heading = (self.heading + usize::from(turns)) % 4;
        self.place = (self.place + STRIDES[self.heading] * usize::from(advances)) % PLACES;
        advances | (turns != 0)
    }

    #[inline]
    fn pose(&self) -> usize {
        self.place * 4 + self.heading
    }

    /// Whether nothing has been hidden in this pose.
    #[inline]
    pub fn sees_all(&self) -> bool {
        self.mask_at[self.pose()] == 0
    }

    /// The cells that were visible the last time in this pose.
    #[inline]
    pub fn mask(&self) -> &[u64] {
        &self.masks[self.mask_at[self.pose()] as usize..][..self.mask_words]
    }

    /// Takes a bit for each cell, lowest first. Bits past the last cell are dropped.
    pub fn set_mask(&mut self, bytes: &[u8]) {
        let pose = self.pose();
        if self.mask_at[pose] == 0 {
            self.mask_at[pose] = self.masks.len() as u32;
            self.masks.resize(self.masks.len() + self.mask_words, 0);
            self.masked_poses.push(pose);
        }
        for (index, bytes) in bytes.chunks(8).enumerate() {
            let word = bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
            self.masks[self.mask_at[pose] as usize + index] = word & self.masks[index];
        }
    }

    /// Lends the part of the map that is in view: these cells of it, or else the visible ones.
    #[inline(always)]
    pub fn look<T>(&mut self, only: Option<&[u64]>, visit: impl FnOnce(Window<'_>) -> T) -> T {
        let place = self.place;
        let mask = only.unwrap_or(&self.masks[self.mask_at[self.pose()] as usize..][..self.mask_words]);
        std::mem::swap(&mut self.hand, &mut self.symbols[place]);
        let result =
            visit(Window { symbols: &mut self.symbols, offsets: &self.offsets[self.heading], mask, place });
        std::mem::swap(&mut self.hand, &mut self.symbols[place]);
        result
    }
}
