//! Views of any size on any processor, one cell at a time.

use crate::ViewSpace;
use crate::level::{Cell, Colour, Kind};
use crate::minigrid::world::World;

/// [`Cell::encode`] by [`Cell::bits`], padded to a size that moves at once. Entry 0 is an unseen cell.
static ENCODINGS: [[u8; 4]; 256] = {
    let mut table = [[0; 4]; 256];
    let mut at = 0;
    while at < Kind::ALL.len() * Colour::ALL.len() {
        let cell = Cell::new(Kind::ALL[at / Colour::ALL.len()], Colour::ALL[at % Colour::ALL.len()]);
        let [kind, colour, state] = cell.encode();
        table[cell.bits() as usize] = [kind, colour, state, 0];
        at += 1;
    }
    table
};

/// The square of a grid that the image shows.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    size: usize,
    world: &'a World,
    ahead: isize,
    right: isize,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub fn new(size: usize, world: &'a World) -> Self {
        let (ahead, right) = (world.grid.offset(world.direction), world.grid.offset(world.direction + 1));
        Self { size, world, ahead, right }
    }

    /// The place shown at `[x][y]`.
    #[inline(always)]
    pub fn place(self, x: usize, y: usize) -> usize {
        let (across, distance) = (x as isize - (self.size / 2) as isize, (self.size - 1 - y) as isize);
        self.world.agent.wrapping_add_signed(across * self.right + distance * self.ahead)
    }

    /// For each row `y`, the set of `x` that can be seen.
    #[inline(always)]
    pub fn visible(self, see_through_walls: bool) -> [u32; ViewSpace::MAX_SIZE] {
        let mut visible = [u32::MAX; ViewSpace::MAX_SIZE];
        if !see_through_walls {
            let mut entering = 1 << (self.size / 2);
            for y in (0..self.size).rev() {
                let is_clear = |x| !self.world.grid.at(self.place(x, y)).is_opaque();
                let clear = (0..self.size).fold(0, |row, x| row | u32::from(is_clear(x)) << x);
                let leaving = spread(entering, clear);
                (visible[y], entering) = (entering | leaving, leaving);
            }
        }
        visible
    }

    #[inline(always)]
    fn shoot(self, see_through_walls: bool, image: &mut [u64]) {
        let Self { size, world, .. } = self;
        let image = &mut image[..(size * size * 3).div_ceil(8)];
        image[image.len() - 1] = 0;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(image);
        let visible = self.visible(see_through_walls);
        for x in 0..size {
            for (y, row) in visible[..size].iter().enumerate() {
                let is_agent = (x, y) == (size / 2, size - 1);
                let cell = if is_agent { world.carrying } else { world.grid.at(self.place(x, y)) };
                let encoding = ENCODINGS[usize::from(cell.bits() * (row >> x & 1) as u8)];
                // The next cell overwrites the fourth byte. An odd size leaves room for the last one.
                bytes[(x * size + y) * 3..][..4].copy_from_slice(&encoding);
            }
        }
    }
}

pub(super) fn shoot(size: usize, see_through_walls: bool, world: &World, image: &mut [u64]) {
    // The two usual views get code of their own, with the loops unrolled.
    match (size, see_through_walls) {
        (5, true) => Frame::new(5, world).shoot(true, image),
        (7, _) => Frame::new(7, world).shoot(see_through_walls, image),
        _ => Frame::new(size, world).shoot(see_through_walls, image),
    }
}

/// Farama's rule of sight, for one row. Light runs sideways through `clear` cells from where it is
/// `entering`, and leaves for the next row by each of those cells and its two neighbours.
#[inline]
pub(super) fn spread(entering: u32, clear: u32) -> u32 {
    // A carry runs up through a stretch of ones, and lands on the cell that stops it.
    let upwards = |lit: u32, clear: u32| (clear.wrapping_add(lit) ^ clear) | lit;
    let lit = entering & clear;
    upwards(lit, clear) | upwards(lit.reverse_bits(), clear.reverse_bits()).reverse_bits()
}
