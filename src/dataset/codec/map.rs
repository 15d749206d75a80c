//! What an agent has seen of its level, placed by dead reckoning. Writer and reader build the same map.

const SIDE: usize = 64;
/// The map is a ring of places, so a walk never leaves it. A clash in a huge level costs only a correction.
const PLACES: usize = SIDE * SIDE;
/// The step to the next place in each heading, clockwise.
const STRIDES: [usize; 4] = [1, SIDE, PLACES - 1, PLACES - SIDE];

/// The symbol of a place that has not been seen.
pub const UNKNOWN: u8 = u8::MAX;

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

/// The symbols of the cells in view.
pub struct Window<'a> {
    symbols: &'a mut [u8; PLACES],
    offsets: &'a [u16],
    place: usize,
}

impl Window<'_> {
    #[inline]
    pub fn cell(&mut self, cell: usize) -> &mut u8 {
        &mut self.symbols[(self.place + usize::from(self.offsets[cell])) % PLACES]
    }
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

    /// Lends the cells in view and the set of those that are visible.
    #[inline(always)]
    pub fn look<T>(&mut self, visit: impl FnOnce(Window<'_>, &[u64]) -> T) -> T {
        let (place, mask) = (self.place, self.mask_at[self.pose()] as usize);
        std::mem::swap(&mut self.hand, &mut self.symbols[place]);
        let window = Window { symbols: &mut self.symbols, offsets: &self.offsets[self.heading], place };
        let result = visit(window, &self.masks[mask..][..self.mask_words]);
        std::mem::swap(&mut self.hand, &mut self.symbols[place]);
        result
    }
}
