//! What the agent sees, in Farama's encoding.

use super::cell::{Cell, Colour, Kind};
use super::world::World;
use crate::ViewSpace;

/// [`Cell::encode`] by [`Cell::bits`]. Entry 0 stands for an unseen cell.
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

/// The agent's field of view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera {
    pub size: usize,
    pub see_through_walls: bool,
}

impl Camera {
    /// The wall that a grid needs around it.
    pub fn margin(self) -> usize {
        self.size - 1
    }

    /// The place shown at `[x][y]` of the image.
    #[inline]
    pub fn place(self, world: &World, x: usize, y: usize) -> usize {
        let (ahead, right) = (world.grid.offset(world.direction), world.grid.offset(world.direction + 1));
        let (across, distance) = (x as isize - (self.size / 2) as isize, (self.size - 1 - y) as isize);
        world.agent.wrapping_add_signed(across * right + distance * ahead)
    }

    /// For each row `y` of the image, the set of `x` that can be seen.
    #[inline]
    pub fn visible(self, world: &World) -> [u32; ViewSpace::MAX_SIZE] {
        let mut visible = [u32::MAX; ViewSpace::MAX_SIZE];
        if !self.see_through_walls {
            let mut entering = 1 << (self.size / 2);
            for y in (0..self.size).rev() {
                let is_clear = |x| !world.grid.at(self.place(world, x, y)).is_opaque();
                let clear = (0..self.size).fold(0, |row, x| row | u32::from(is_clear(x)) << x);
                let leaving = spread(entering, clear);
                visible[y] = entering | leaving;
                entering = leaving;
            }
        }
        visible
    }

    /// Writes the image into the first words of `out`, with zeros to the end of its last word.
    #[inline]
    pub fn shoot(self, world: &World, out: &mut [u64]) {
        let out = &mut out[..(self.size * self.size * 3).div_ceil(8)];
        out[out.len() - 1] = 0;
        let image: &mut [u8] = bytemuck::cast_slice_mut(out);
        let visible = self.visible(world);
        let mut write = |x: usize, y: usize, bits: u8| {
            image[(x * self.size + y) * 3..][..3].copy_from_slice(&ENCODINGS[usize::from(bits)][..3]);
        };
        for x in 0..self.size {
            for (y, row) in visible[..self.size].iter().enumerate() {
                write(x, y, world.grid.at(self.place(world, x, y)).bits() * (row >> x & 1) as u8);
            }
        }
        write(self.size / 2, self.size - 1, world.carrying.bits());
    }
}

/// Farama's rule of sight, for one row. Light runs sideways through `clear` cells from where it is
/// `entering`, and leaves by each of those and its two neighbours.
#[inline]
const fn spread(entering: u32, clear: u32) -> u32 {
    let mut lit = entering & clear;
    loop {
        let wider = lit | lit << 1 | lit >> 1;
        if wider & clear == lit {
            return wider;
        }
        lit = wider & clear;
    }
}
